---
- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_problems | join(' ') }}"
  vars:
    _cert_manager_problems: >-
      {{ lookup('ansible.builtin.template', 'problems.txt.j2').splitlines() | map('trim') | select | unique | list }}
  when: _cert_manager_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ 'chart' if _cert_manager_args.from_chart else 'manifest' }}_{{ _cert_manager_args.state }}.yml"
