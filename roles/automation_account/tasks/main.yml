---
- name: Refuse what the argument spec does not allow
  ansible.builtin.fail:
    msg: "{{ _automation_account_problems }}"
  when: _automation_account_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _automation_account_args.state }}.yml"
