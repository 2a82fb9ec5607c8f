---
- name: Apply the namespace and its policies
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core.yaml_template', 'tenant.yml.j2', tenant=_tenant_namespace_args) }}"
    bundle: tenant-{{ _tenant_namespace_args.name }}
    # Where the bundle is recorded: it always exists, and tenants cannot write to it.
    namespace: kube-system
    prune: true
    apply: true
    adopt: "{{ _tenant_namespace_args.adopt }}"
    wait: "{{ _tenant_namespace_args.wait }}"
    wait_timeout: "{{ _tenant_namespace_args.wait_timeout }}"
    role_expect_plan: "{{ _tenant_namespace_approved }}"
  register: tenant_namespace_result
