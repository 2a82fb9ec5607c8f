---
- name: Refuse what the argument spec does not allow
  ansible.builtin.fail:
    msg: "{{ _cert_manager_certificate_problems }}"
  when: _cert_manager_certificate_problems | length > 0

- name: Bring the Certificate to its state
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core.yaml_template', 'certificate.yml.j2', certificate=_cert_manager_certificate_args) }}"
    apply: true
    state: "{{ _cert_manager_certificate_args.state }}"
    adopt: "{{ _cert_manager_certificate_args.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_certificate_args.wait }}"
    wait_timeout: "{{ _cert_manager_certificate_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_certificate_approved }}"
  register: cert_manager_certificate_result
