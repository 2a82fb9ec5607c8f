---
# The role's variables in their declared types, without their prefix.
_cert_manager_issuer_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_issuer_') | kubeplan.core.role_arguments(role_path, 'cert_manager_issuer_') }}
_cert_manager_issuer_approved: "{{ _cert_manager_issuer_args.expect_plan if 'expect_plan' in _cert_manager_issuer_args.given else omit }}"

_cert_manager_issuer_kind: "{{ 'Issuer' if _cert_manager_issuer_args.namespace else 'ClusterIssuer' }}"
_cert_manager_issuer_type: >-
  {{ _cert_manager_issuer_args.type or ['ca', 'vault'] | select('in', _cert_manager_issuer_args.given) | first | default('acme') }}
_cert_manager_issuer_bundle: "{{ _cert_manager_issuer_kind | lower }}-{{ _cert_manager_issuer_args.name }}"
# kube-system always exists, and tenants cannot write to it.
_cert_manager_issuer_bundle_namespace: "{{ _cert_manager_issuer_args.namespace or 'kube-system' }}"

# A word for each solver: the provider that it names, or else those whose settings it has, joined by +.
_cert_manager_issuer_providers: >-
  {% for solver in _cert_manager_issuer_args.solvers or [_cert_manager_issuer_args] %}
  {{ solver.solver or ['http01', 'route53', 'cloudflare', 'clouddns', 'azuredns', 'dns01'] | select('in', solver.given) | join('+') or 'http01' }}
  {% endfor %}

# A mistake in a variable that this run does not use stops nothing.
_cert_manager_issuer_problems: "{{ _cert_manager_issuer_args | kubeplan.core.role_problems(only=_cert_manager_issuer_used.split()) }}"
_cert_manager_issuer_used: >-
  {% set issuer, type = _cert_manager_issuer_args, _cert_manager_issuer_type %}
  name namespace wait_timeout expect_plan
  {% if issuer.state == 'present' %}
  {{ type }} labels annotations spec {{ '' if issuer.namespace else 'cluster_resource_namespace' }}
  {{ 'ca_bundle' if type == 'acme' or type == 'vault' and 'ca_bundle' not in issuer.vault.given else '' }}
  {% endif %}
  {% if issuer.state == 'present' and type == 'acme' %}
  email server ingress_class account_key_secret external_account solvers {{ '' if issuer.solvers else 'selector' }}
  {% for provider in _cert_manager_issuer_providers.split() %}
  {{ '' if issuer.solvers and provider in issuer.solvers[loop.index0].given else provider }}
  {% endfor %}
  {% endif %}
