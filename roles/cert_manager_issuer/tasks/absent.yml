---
- name: Delete the issuer
  kubeplan.core.k8s_managed:
    state: absent
    definition:
      apiVersion: cert-manager.io/v1
      kind: "{{ _cert_manager_issuer_kind }}"
      metadata: {name: "{{ _cert_manager_issuer_args.name }}", namespace: "{{ _cert_manager_issuer_args.namespace or omit }}"}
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
