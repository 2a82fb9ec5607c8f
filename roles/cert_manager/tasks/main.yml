---
- name: Refuse what the argument spec does not allow
  ansible.builtin.fail:
    msg: "{{ _cert_manager_problems }}"
  when: _cert_manager_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ 'chart' if _cert_manager_args.from_chart else 'manifest' }}_{{ _cert_manager_args.state }}.yml"
