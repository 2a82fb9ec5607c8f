---
# The role's variables in their declared types, without their prefix.
_automation_account_args: >-
  {{ query('ansible.builtin.varnames', '^automation_account_') | kubeplan.core.role_arguments(role_path, 'automation_account_') }}
_automation_account_approved: "{{ _automation_account_args.expect_plan if 'expect_plan' in _automation_account_args.given else omit }}"
_automation_account_problems: >-
  {{ _automation_account_args | kubeplan.core.role_problems(
       only=none if _automation_account_args.state == 'present' else ['name', 'namespace', 'wait_timeout', 'expect_plan'],
       ignore=['api_groups'] if _automation_account_writes else []) }}

_automation_account_writes: "{{ 'write' in _automation_account_args.access }}"
_automation_account_token_secret: "{{ _automation_account_args.token_secret or _automation_account_args.name ~ '-token' }}"

# cert-manager's are here so that installing it in the same run does not alter the account's plan.
_automation_account_standing_groups:
  [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, autoscaling, batch,
   certificates.k8s.io, coordination.k8s.io, discovery.k8s.io, events.k8s.io, flowcontrol.apiserver.k8s.io,
   networking.k8s.io, node.k8s.io, policy, rbac.authorization.k8s.io, resource.k8s.io, scheduling.k8s.io,
   storage.k8s.io, acme.cert-manager.io, cert-manager.io]
