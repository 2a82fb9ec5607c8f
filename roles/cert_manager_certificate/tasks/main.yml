---
- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_certificate_problems | join(' ') }}"
  vars:
    _cert_manager_certificate_problems: >-
      {{ lookup('ansible.builtin.template', 'problems.txt.j2').splitlines() | map('trim') | select | unique | list }}
  when: _cert_manager_certificate_problems | length > 0

- name: Bring the Certificate to its state
  kubeplan.core.k8s_managed:
    template: "{{ 'certificate' if _cert_manager_certificate_args.state == 'present' else 'absent' }}.yml.j2"
    apply: true
    state: "{{ _cert_manager_certificate_args.state }}"
    adopt: "{{ _cert_manager_certificate_args.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_certificate_args.wait }}"
    wait_timeout: "{{ _cert_manager_certificate_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_certificate_approved }}"
  register: cert_manager_certificate_result
