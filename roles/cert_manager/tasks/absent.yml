---
- name: Remove cert-manager
  kubeplan.core.k8s_managed:
    state: absent
    bundle: cert-manager
    namespace: kube-system
    prune_data: "{{ _cert_manager_args.prune_data }}"
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_approved }}"
  register: cert_manager_result
