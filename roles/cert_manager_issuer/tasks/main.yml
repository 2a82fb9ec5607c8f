---
- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_issuer_problems | join(' ') }}"
  vars:
    _cert_manager_issuer_problems: >-
      {{ lookup('ansible.builtin.template', 'problems.txt.j2').splitlines() | map('trim') | select | unique | list }}
  when: _cert_manager_issuer_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _cert_manager_issuer_args.state }}.yml"
