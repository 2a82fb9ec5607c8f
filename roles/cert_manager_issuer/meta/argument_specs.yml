--- # noqa: schema[role-arg-spec]
# A term in italics names a format that the role checks; see docs/roles.md. The linter does not know `aliases`.
argument_specs:
  main:
    short_description: Manage a cert-manager issuer and its credentials
    description:
      - Manages a ClusterIssuer or an Issuer of type ACME, self-signed, CA or Vault.
      - The variables of the type C(raw) are dicts. Their keys may be written in camelCase too.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      cert_manager_issuer_name:
        description: The issuer's I(name).
        required: true
      cert_manager_issuer_namespace:
        description: Makes an Issuer in this I(namespace). Unset makes a ClusterIssuer.
      cert_manager_issuer_type:
        description: Unset means V(ca) or V(vault) if the variable of that name is set, else V(acme).
        choices: [acme, selfsigned, ca, vault]
      cert_manager_issuer_email:
        description: The ACME account's contact address. Required for ACME, where an empty text means none.
      cert_manager_issuer_server:
        description:
          - An ACME directory's URL, or V(staging) or V(production) for those of Let's Encrypt.
          - Unset means V(staging), with a warning. Browsers do not trust its certificates.
      cert_manager_issuer_ca_bundle:
        description: The I(CA bundle) that verifies a private ACME or Vault server.
      cert_manager_issuer_account_key_secret:
        description: The I(name) of the Secret for the ACME account's key. Unset means C(<name>-account-key).
      cert_manager_issuer_external_account:
        description: An external account binding.
        type: raw
        required_together: [[key_id, hmac_key]]
        options:
          key_id: {description: The key's id at the CA.}
          hmac_key: {description: The key in base64url., no_log: true, aliases: [key]}
          hmac_key_ref:
            aliases: [key_secret_ref]
            <<: &reference
              description: An existing Secret to use instead.
              type: dict
              options:
                name: {description: The Secret's name., required: true}
                key: {description: The key in the Secret., required: true}
      cert_manager_issuer_solver: &solver
        description: How ACME challenges are solved. Unset means the one whose settings are given, else V(http01).
        choices: [http01, route53, cloudflare, clouddns, azuredns]
      cert_manager_issuer_ingress_class:
        description: The IngressClass of HTTP-01 solvers that name none. Unset means the cluster's default.
      cert_manager_issuer_http01: &http01
        description: Settings of the HTTP-01 solver, which uses an Ingress or a Gateway.
        type: raw
        mutually_exclusive: [[gateway, ingress_class], [gateway, ingress], [gateway_http_route, ingress_class], [gateway_http_route, ingress]]
        options:
          ingress_class: {description: The IngressClass's I(name)., aliases: [ingress_class_name, class]}
          ingress: {description: cert-manager's own fields for an Ingress., type: dict}
          gateway:
            description: The Gateway, or just its name. cert-manager's Gateway API support must be on.
            type: raw
            options:
              name: {description: The Gateway's I(name)., required: true}
              namespace: {description: Its I(namespace).}
              section_name: {description: Its listener.}
              port: {description: Its port., type: int}
          gateway_http_route: {description: cert-manager's own fields for an HTTPRoute., type: dict}
          service_type: {description: The type of the solver's Service., choices: [ClusterIP, NodePort]}
      cert_manager_issuer_route53: &route53
        description: Settings for Amazon Route 53. Without the two keys, cert-manager's ambient credentials are used.
        type: raw
        required_together: [[access_key_id, secret_access_key]]
        options:
          region: {description: The AWS region.}
          hosted_zone_id: {description: The zone. Unset means that it is looked up.}
          role: {description: The ARN of a role to assume., aliases: [role_arn]}
          access_key_id: {description: The access key's id.}
          access_key_id_ref: {<<: *reference, aliases: [access_key_id_secret_ref]}
          secret_access_key: {description: The access key's secret., no_log: true}
          secret_access_key_ref: {<<: *reference, aliases: [secret_access_key_secret_ref]}
      cert_manager_issuer_cloudflare: &cloudflare
        description: Settings for Cloudflare, with either C(api_token) or C(api_key).
        type: raw
        required_one_of: [[api_token, api_key]]
        mutually_exclusive: [[api_token, api_key]]
        required_by: {api_key: [email]}
        options:
          api_token: {description: An API token., no_log: true, aliases: [token]}
          api_token_ref: {<<: *reference, aliases: [api_token_secret_ref]}
          api_key: {description: The global API key., no_log: true}
          api_key_ref: {<<: *reference, aliases: [api_key_secret_ref]}
          email: {description: The address that the API key belongs to.}
      cert_manager_issuer_clouddns: &clouddns
        description: Settings for Google Cloud DNS. Without a key, workload identity is used.
        type: raw
        options:
          project: {description: The id of the project that holds the zone., required: true, aliases: [project_id]}
          hosted_zone_name: {description: The zone. Unset means that it is looked up.}
          service_account_key:
            description: A service account's key, as JSON text or a dict.
            no_log: true
            aliases: [service_account_json, service_account, key_json, credentials]
          service_account_key_ref: {<<: *reference, aliases: [service_account_secret_ref]}
      cert_manager_issuer_azuredns: &azuredns
        description: Settings for Azure DNS, with either a service principal or C(managed_identity).
        type: raw
        required_together: [[client_id, client_secret, tenant_id]]
        mutually_exclusive: [[client_id, managed_identity]]
        options:
          subscription_id: {description: The id of the subscription., required: true}
          resource_group_name: {description: The resource group that holds the zone., required: true, aliases: [resource_group]}
          hosted_zone_name: {description: The zone., aliases: [zone_name]}
          environment: {description: The cloud., choices: [AzurePublicCloud, AzureChinaCloud, AzureGermanCloud, AzureUSGovernmentCloud]}
          tenant_id: {description: The service principal's tenant.}
          client_id: {description: The service principal's id.}
          client_secret: {description: The service principal's secret., no_log: true}
          client_secret_ref: {<<: *reference, aliases: [client_secret_secret_ref]}
          managed_identity:
            description: A managed identity, by C(client_id) or by C(resource_id).
            type: dict
            mutually_exclusive: [[resource_id, client_id]]
            required_by: {tenant_id: [client_id]}
            options:
              client_id: {description: Its client id.}
              resource_id: {description: Its resource id.}
              tenant_id: {description: Its tenant.}
      cert_manager_issuer_cname_strategy: &cname_strategy
        description: V(Follow) makes the DNS-01 solver follow CNAME records.
        choices: [None, Follow]
      cert_manager_issuer_selector: &selector
        description: Limits the solver to some Certificates.
        type: raw
        options:
          dns_zones: {description: Those with a host in these zones., type: list}
          dns_names: {description: Those with exactly these hosts., type: list}
          match_labels: {description: Those with these I(labels)., type: dict}
      cert_manager_issuer_solvers:
        description: Several solvers, in place of the one. An item that only names its C(solver) uses the variable of that name.
        type: list
        elements: raw
        options:
          solver: {<<: *solver, aliases: [type]}
          selector: *selector
          cname_strategy: *cname_strategy
          http01: *http01
          route53: *route53
          cloudflare: *cloudflare
          clouddns: *clouddns
          azuredns: *azuredns
          dns01: {description: cert-manager's own fields for any other provider., type: dict}
      cert_manager_issuer_ca:
        description: Where the CA comes from. Unset, a self-signed root is made.
        type: raw
        required_together: [[certificate, private_key]]
        mutually_exclusive: [[bootstrap, certificate]]
        options:
          secret_name: {description: The I(name) of the CA's Secret. Alone it means an existing CA.}
          bootstrap: {description: Make a new root even with C(secret_name)., type: bool}
          common_name: {description: The common name of a new root. Unset means the issuer's name.}
          duration: {description: The I(duration) of a new root. Unset means ten years.}
          root_spec: {description: Merged over the C(spec) of a new root's Certificate., type: dict}
          certificate: {description: The I(PEM text) of a CA of your own., aliases: [cert, tls_crt]}
          private_key: {description: The I(PEM text) of its key., no_log: true, aliases: [key, tls_key]}
      cert_manager_issuer_vault:
        description: Settings for Vault, with one of C(token), C(app_role), C(kubernetes) and C(client_certificate).
        type: raw
        mutually_exclusive: [[token, app_role, kubernetes, client_certificate]]
        options:
          server: {description: Vault's URL., aliases: [url]}
          path: {description: "The signing path, such as C(pki/sign/web).", required: true}
          namespace: {description: The namespace in Vault.}
          ca_bundle: {description: The I(CA bundle) that verifies the server.}
          token: {description: A token to log in with., no_log: true}
          token_ref: {<<: *reference, aliases: [token_secret_ref]}
          app_role:
            description: Log in with an AppRole.
            type: dict
            required_one_of: [[secret_id]]
            options:
              role_id: {description: The AppRole's id., required: true}
              secret_id: {description: Its secret., no_log: true}
              secret_id_ref: {<<: *reference, aliases: [secret_ref]}
              path: {description: The mount. Unset means C(approle).}
          kubernetes:
            description: Log in with a ServiceAccount's token, which cert-manager gets to request.
            type: dict
            options:
              role: {description: The Vault role to log in as., required: true}
              mount_path: {description: The mount or its whole URL path., aliases: [path]}
              service_account: {description: The I(name) of an existing account. Unset makes C(<name>-vault)., aliases: [service_account_name]}
              audiences: {description: More audiences for the token., type: list}
          client_certificate:
            description: Log in with a client certificate.
            type: dict
            options:
              secret_name: {description: The I(name) of a TLS Secret., required: true}
              name: {description: The certificate's role in Vault.}
              mount_path: {description: The mount or its whole URL path.}
      cert_manager_issuer_spec:
        description: Merged over the issuer's C(spec) at any depth. A list replaces, and null removes.
        type: dict
      cert_manager_issuer_labels:
        description: I(Labels) of the issuer.
        type: dict
      cert_manager_issuer_annotations:
        description: I(Annotations) of the issuer.
        type: dict
      cert_manager_issuer_cluster_resource_namespace:
        description: The I(namespace) in which cert-manager looks for a ClusterIssuer's Secrets.
        default: cert-manager
      cert_manager_issuer_controller_account:
        description: cert-manager's ServiceAccount as C(NAMESPACE/NAME), which gets to request tokens for Vault.
        default: cert-manager/cert-manager
      cert_manager_issuer_state:
        description: V(absent) deletes the issuer and what the role made for it. Secrets that cert-manager wrote stay.
        choices: [present, absent]
        default: present
      cert_manager_issuer_wait:
        description: Wait until cert-manager reports C(Ready=True), or until the issuer is gone.
        type: bool
        default: true
      cert_manager_issuer_wait_timeout:
        description: Seconds to wait.
        type: int
        default: 120
      cert_manager_issuer_adopt:
        description: Take over an existing issuer, and remove what people and earlier tools added.
        type: bool
        default: false
      cert_manager_issuer_expect_plan:
        description: Approved plan ids. Unset means C(kubeplan_plans), if that is defined.
        type: list
        elements: str
