---
- name: Refuse what the argument spec does not allow
  ansible.builtin.fail:
    msg: "{{ _cert_manager_issuer_problems }}"
  when: _cert_manager_issuer_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _cert_manager_issuer_args.state }}.yml"
