---
- name: Read the variables
  ansible.builtin.set_fact:
    _automation_account_task: "{{ lookup('kubeplan.core._role', 'automation_account') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _automation_account_task.problems | join(' ') }}"
  when: _automation_account_task.problems | length > 0

- name: Bring the objects to their state
  ansible.builtin.include_tasks: "{{ _automation_account_task.state }}.yml"
