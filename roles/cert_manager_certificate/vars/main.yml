---
# The role's variables in their declared types, without their prefix.
_cert_manager_certificate_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_certificate_') | kubeplan.core.role_arguments(role_path, 'cert_manager_certificate_') }}
_cert_manager_certificate_approved: >-
  {{ _cert_manager_certificate_args.expect_plan if 'expect_plan' in _cert_manager_certificate_args.given else omit }}
_cert_manager_certificate_problems: >-
  {{ _cert_manager_certificate_args | kubeplan.core.role_problems(only=none if _cert_manager_certificate_args.state == 'present'
     else ['name', 'namespace', 'secret_name', 'spec', 'wait_timeout', 'expect_plan']) }}
