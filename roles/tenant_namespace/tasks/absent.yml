---
- name: Delete the namespace
  kubeplan.core.k8s_managed:
    state: absent
    bundle: tenant-{{ _tenant_namespace_args.name }}
    namespace: kube-system
    prune_data: true
    wait: "{{ _tenant_namespace_args.wait }}"
    wait_timeout: "{{ _tenant_namespace_args.wait_timeout }}"
    role_expect_plan: "{{ _tenant_namespace_approved }}"
  register: tenant_namespace_result
