---
# The role's variables in their declared types, without their prefix.
_tenant_namespace_args: >-
  {{ query('ansible.builtin.varnames', '^tenant_namespace_') | kubeplan.core.role_arguments(role_path, 'tenant_namespace_') }}
_tenant_namespace_approved: "{{ _tenant_namespace_args.expect_plan if 'expect_plan' in _tenant_namespace_args.given else omit }}"
_tenant_namespace_problems: >-
  {{ _tenant_namespace_args | kubeplan.core.role_problems(
       only=none if _tenant_namespace_args.state == 'present' else ['name', 'wait_timeout', 'expect_plan'],
       ignore=[] if _tenant_namespace_args.network_policy else ['allowed_namespaces']) }}
