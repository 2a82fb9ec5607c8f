---
# The role's variables in their declared types, without their prefix.
_tenant_namespace_args: >-
  {{ query('ansible.builtin.varnames', '^tenant_namespace_')
     | kubeplan.core.role_arguments(role_path, 'tenant_namespace_', _tenant_namespace_rules) }}

_tenant_namespace_approved: >-
  {{ _tenant_namespace_args.expect_plan if 'expect_plan' in _tenant_namespace_args.given else omit }}

# What meta/argument_specs.yml cannot say.
_tenant_namespace_rules:
  name: {format: namespace, give: the namespace's name}
  quota: {format: quantities}
  limits:
    options:
      default: {type: dict, format: quantities, aliases: [limits]}
      default_request: {type: dict, format: quantities, aliases: [default_requests, requests]}
      min: {type: dict, format: quantities}
      max: {type: dict, format: quantities}
      max_limit_request_ratio: {type: dict, format: quantities}
      cpu: {format: quantity}
      memory: {format: quantity}
      ephemeral-storage: {format: quantity}
  allowed_namespaces: {format: namespace}
  labels: {format: labels}
  annotations: {format: labels}
  expect_plan: {fallback: kubeplan_plans}
