---
- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _automation_account_problems | join(' ') }}"
  vars:
    _automation_account_problems: >-
      {{ lookup('ansible.builtin.template', 'problems.txt.j2').splitlines() | map('trim') | select | unique | list }}
  when: _automation_account_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _automation_account_args.state }}.yml"
