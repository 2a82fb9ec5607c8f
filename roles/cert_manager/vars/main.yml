---
# The role's variables in their declared types, without their prefix.
_cert_manager_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_(?!issuer_|certificate_)') | kubeplan.core.role_arguments(role_path, 'cert_manager_') }}
_cert_manager_approved: "{{ _cert_manager_args.expect_plan if 'expect_plan' in _cert_manager_args.given else omit }}"
_cert_manager_problems: >-
  {{ _cert_manager_args | kubeplan.core.role_problems(
       ignore=([] if _cert_manager_args.from_chart else ['chart_release', 'chart_namespace'])
              + (['version'] if _cert_manager_args.src or _cert_manager_args.state == 'absent' else []))
     ~ ('cert_manager_chart_values is ignored without cert_manager_from_chart: true.' | kubeplan.core.warn
        if _cert_manager_args.chart_values and not _cert_manager_args.from_chart else '') }}

_cert_manager_tag: v{{ _cert_manager_args.version.lstrip('v') }}
_cert_manager_url: "{{ _cert_manager_args.releases_url.rstrip('/') }}/{{ _cert_manager_tag }}/cert-manager.yaml"

_cert_manager_base_values:
  # The chart refuses crds.enabled beside its older name.
  crds:
    enabled: "{{ 'installCRDs' not in _cert_manager_args.chart_values }}"
  # That hook waits for the webhook, which the role does itself unless cert_manager_wait is false.
  startupapicheck:
    enabled: false
