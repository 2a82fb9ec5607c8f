---
# The role's variables in their declared types, without their prefix.
_cert_manager_issuer_args: >-
  {{ query('ansible.builtin.varnames', '^cert_manager_issuer_')
     | kubeplan.core.role_arguments(role_path, 'cert_manager_issuer_', _cert_manager_issuer_rules) }}

_cert_manager_issuer_approved: >-
  {{ _cert_manager_issuer_args.expect_plan if 'expect_plan' in _cert_manager_issuer_args.given else omit }}

_cert_manager_issuer_kind: "{{ 'Issuer' if _cert_manager_issuer_args.namespace else 'ClusterIssuer' }}"
_cert_manager_issuer_bundle: "{{ _cert_manager_issuer_kind | lower }}-{{ _cert_manager_issuer_args.name }}"
# kube-system always exists, and tenants cannot write to it.
_cert_manager_issuer_bundle_namespace: "{{ _cert_manager_issuer_args.namespace or 'kube-system' }}"

_cert_manager_issuer_lets_encrypt:
  staging: https://acme-staging-v02.api.letsencrypt.org/directory
  production: https://acme-v02.api.letsencrypt.org/directory

# What meta/argument_specs.yml cannot say. Keys of dicts are here since Ansible would refuse their camelCase, and
# can quote a secret in its errors.
_cert_manager_issuer_rules:
  name: {format: name, give: the issuer's name}
  namespace: {format: namespace}
  cluster_resource_namespace: {format: namespace}
  account_key_secret: {format: name}
  ca_bundle: {format: ca_bundle}
  labels: {format: labels}
  annotations: {format: labels}
  expect_plan: {fallback: kubeplan_plans}

  external_account:
    options:
      key_id: {}
      hmac_key: {format: secret, aliases: [key]}
      hmac_key_ref:
        type: dict
        aliases: [key_secret_ref]
        options: &reference
          name: {required: true, give: a Secret's name}
          key: {required: true, give: a key of the Secret}

  selector: &selector
    type: dict
    options:
      dns_zones: {type: list}
      dns_names: {type: list}
      match_labels: {type: dict, format: labels}

  http01: &http01
    type: dict
    options:
      ingress_class: {format: name, aliases: [ingress_class_name, class]}
      ingress: {type: dict}
      gateway:
        type: dict
        shorthand: name
        options:
          name: {format: name, required: true, give: the Gateway's name}
          namespace: {format: namespace}
          section_name: {}
          port: {type: int}
      gateway_http_route: {type: dict}
      service_type: {choices: [ClusterIP, NodePort]}

  route53: &route53
    type: dict
    options:
      region: {}
      hosted_zone_id: {}
      role: {aliases: [role_arn]}
      access_key_id: {}
      access_key_id_ref: {type: dict, options: *reference, aliases: [access_key_id_secret_ref]}
      secret_access_key: {format: secret}
      secret_access_key_ref: {type: dict, options: *reference, aliases: [secret_access_key_secret_ref]}

  cloudflare: &cloudflare
    type: dict
    options:
      api_token: {format: secret, aliases: [token]}
      api_token_ref: {type: dict, options: *reference, aliases: [api_token_secret_ref]}
      api_key: {format: secret}
      api_key_ref: {type: dict, options: *reference, aliases: [api_key_secret_ref]}
      email: {}

  clouddns: &clouddns
    type: dict
    options:
      project: {aliases: [project_id], required: true, give: the id of the Google Cloud project that holds the zone}
      hosted_zone_name: {}
      service_account_key: {format: secret, aliases: [service_account_json, service_account, key_json, credentials]}
      service_account_key_ref: {type: dict, options: *reference, aliases: [service_account_secret_ref]}

  azuredns: &azuredns
    type: dict
    options:
      subscription_id: {required: true, give: the id of the Azure subscription}
      resource_group_name: {aliases: [resource_group], required: true, give: the resource group that holds the zone}
      hosted_zone_name: {aliases: [zone_name]}
      environment: {choices: [AzurePublicCloud, AzureChinaCloud, AzureGermanCloud, AzureUSGovernmentCloud]}
      tenant_id: {}
      client_id: {}
      client_secret: {format: secret}
      client_secret_ref: {type: dict, options: *reference, aliases: [client_secret_secret_ref]}
      managed_identity:
        type: dict
        options: {client_id: {}, resource_id: {}, tenant_id: {}}

  solvers:
    options:
      solver: {aliases: [type], choices: [http01, route53, cloudflare, clouddns, azuredns]}
      selector: *selector
      cname_strategy: {choices: [None, Follow]}
      http01: *http01
      route53: *route53
      cloudflare: *cloudflare
      clouddns: *clouddns
      azuredns: *azuredns
      dns01: {type: dict}

  ca:
    options:
      secret_name: {format: name}
      bootstrap: {type: bool}
      common_name: {}
      duration: {format: duration}
      root_spec: {type: dict}
      certificate: {aliases: [cert, tls_crt]}
      private_key: {aliases: [key, tls_key]}

  vault:
    options:
      server: {aliases: [url]}
      path: {required: true, give: "the signing path, such as pki/sign/web"}
      namespace: {}
      ca_bundle: {format: ca_bundle}
      token: {format: secret}
      token_ref: {type: dict, options: *reference, aliases: [token_secret_ref]}
      app_role:
        type: dict
        options:
          role_id: {required: true, give: the AppRole's id}
          secret_id: {format: secret}
          secret_id_ref: {type: dict, options: *reference, aliases: [secret_ref]}
          path: {}
      kubernetes:
        type: dict
        options:
          role: {required: true, give: the Vault role to log in as}
          mount_path: {aliases: [path]}
          service_account: {format: name, aliases: [service_account_name]}
          audiences: {type: list}
      client_certificate:
        type: dict
        options:
          secret_name: {format: name, required: true, give: the name of a TLS Secret}
          name: {}
          mount_path: {}
