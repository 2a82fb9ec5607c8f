---
- name: Delete the issuer
  kubeplan.core.k8s_managed:
    state: absent
    template: absent.yml.j2
    wait: "{{ _cert_manager_issuer_args.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_issuer_approved }}"
  register: cert_manager_issuer_result

- name: Delete what was made for the issuer
  kubeplan.core.k8s_managed:
    state: absent
    bundle: "{{ _cert_manager_issuer_bundle }}"
    namespace: "{{ _cert_manager_issuer_bundle_namespace }}"
    wait: "{{ _cert_manager_issuer_args.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_issuer_approved }}"
