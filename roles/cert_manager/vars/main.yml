---
# The role's variables in their declared types, without their prefix.
_cert_manager_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_(?!issuer_|certificate_)')
     | kubeplan.core.role_arguments(role_path, 'cert_manager_', _cert_manager_rules) }}

_cert_manager_approved: >-
  {{ _cert_manager_args.expect_plan if 'expect_plan' in _cert_manager_args.given else omit }}

_cert_manager_tag: v{{ _cert_manager_args.version.lstrip('v') }}
_cert_manager_url: "{{ _cert_manager_args.releases_url.rstrip('/') }}/{{ _cert_manager_tag }}/cert-manager.yaml"

# What meta/argument_specs.yml cannot say.
_cert_manager_rules:
  expect_plan: {fallback: kubeplan_plans}
