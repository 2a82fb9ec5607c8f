---
- name: Apply the issuer and what it needs
  kubeplan.core.k8s_managed:
    template: issuer.yml.j2
    bundle: "{{ _cert_manager_issuer_bundle }}"
    namespace: "{{ _cert_manager_issuer_bundle_namespace }}"
    prune: true
    apply: true
    adopt: "{{ _cert_manager_issuer_args.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_issuer_args.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_issuer_approved }}"
  register: cert_manager_issuer_result
