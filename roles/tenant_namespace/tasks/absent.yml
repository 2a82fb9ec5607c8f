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

# Removing a bundle spares a Namespace that holds other bundles or releases, and would leave them with no policies.
# The task above has taken a Namespace that the role neither created nor adopted out of the bundle.
- name: Delete the namespace if it was spared for its content
  kubeplan.core.k8s_managed:
    state: absent
    api_version: v1
    kind: Namespace
    delete_all: true
    bundle: tenant-{{ _tenant_namespace_args.name }}
    namespace: kube-system
    prune_data: true
    wait: "{{ _tenant_namespace_args.wait }}"
    wait_timeout: "{{ _tenant_namespace_args.wait_timeout }}"
    role_expect_plan: "{{ _tenant_namespace_approved }}"
