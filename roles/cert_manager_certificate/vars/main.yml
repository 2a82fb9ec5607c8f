---
# The role's variables in their declared types, without their prefix.
_cert_manager_certificate_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_certificate_')
     | kubeplan.core.role_arguments(role_path, 'cert_manager_certificate_', _cert_manager_certificate_rules) }}

_cert_manager_certificate_approved: >-
  {{ _cert_manager_certificate_args.expect_plan if 'expect_plan' in _cert_manager_certificate_args.given else omit }}

# What meta/argument_specs.yml cannot say. Keys of dicts are here since Ansible would refuse their camelCase.
_cert_manager_certificate_rules:
  name: {format: name, give: the Certificate's name}
  namespace: {format: namespace, give: the namespace whose Pods or Ingresses use the certificate}
  issuer: {required: true, give: the name of a ClusterIssuer or an Issuer}
  secret_name: {format: name}
  secret_template:
    options:
      labels: {type: dict, format: labels}
      annotations: {type: dict, format: labels}
  ip_addresses: {format: address}
  duration: {format: duration}
  renew_before: {format: duration}
  private_key:
    options:
      algorithm: {choices: [RSA, ECDSA, Ed25519]}
      size: {type: int}
      encoding: {choices: [PKCS1, PKCS8]}
      rotation_policy: {choices: [Always, Never]}
  labels: {format: labels}
  annotations: {format: labels}
  expect_plan: {fallback: kubeplan_plans}
