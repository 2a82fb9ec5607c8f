---
- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _tenant_namespace_problems | join(' ') }}"
  vars:
    _tenant_namespace_problems: >-
      {{ lookup('ansible.builtin.template', 'problems.txt.j2').splitlines() | map('trim') | select | unique | list }}
  when: _tenant_namespace_problems | length > 0

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _tenant_namespace_args.state }}.yml"
