---
- name: Read the variables
  ansible.builtin.set_fact:
    _tenant_namespace_task: "{{ lookup('kubeplan.core._role', 'tenant_namespace') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _tenant_namespace_task.problems | join(' ') }}"
  when: _tenant_namespace_task.problems | length > 0

- name: Bring the objects to their state
  ansible.builtin.include_tasks: "{{ _tenant_namespace_task.state }}.yml"
