---
- name: Read the variables
  ansible.builtin.set_fact:
    _cert_manager_issuer_task: "{{ lookup('kubeplan.core._role', 'cert_manager_issuer') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_issuer_task.problems | join(' ') }}"
  when: _cert_manager_issuer_task.problems | length > 0

- name: Bring the objects to their state
  ansible.builtin.include_tasks: "{{ _cert_manager_issuer_task.state }}.yml"
