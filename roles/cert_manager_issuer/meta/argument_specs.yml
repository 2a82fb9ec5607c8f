---
argument_specs:
  main:
    short_description: Manage a cert-manager issuer and its credentials
    description:
      - Manages a ClusterIssuer or an Issuer of type ACME, self-signed, CA or Vault.
      - >-
        The keys of dicts are checked by the role and not by this specification, since Ansible's errors can quote
        values. A secret key C(x) can be replaced by C(x_ref), with the C(name) and C(key) of an existing Secret.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      cert_manager_issuer_name:
        description: The issuer's name.
        type: str
        required: true
      cert_manager_issuer_namespace:
        description: Makes an Issuer in this namespace. Unset makes a ClusterIssuer.
        type: str
      cert_manager_issuer_type:
        description: Unset means V(ca) or V(vault) if the variable of that name is set, else V(acme).
        type: str
        choices: [acme, selfsigned, ca, vault]
      cert_manager_issuer_email:
        description: The ACME account's contact address. Required for ACME, where an empty text means none.
        type: str
      cert_manager_issuer_server:
        description:
          - An ACME directory's URL, or V(staging) or V(production) for those of Let's Encrypt.
          - Unset means V(staging), with a warning. Browsers do not trust its certificates.
        type: str
      cert_manager_issuer_ca_bundle:
        description: PEM certificates that verify a private ACME or Vault server.
        type: str
      cert_manager_issuer_account_key_secret:
        description: The Secret in which cert-manager keeps the ACME account's key. Unset means C(<name>-account-key).
        type: str
      cert_manager_issuer_external_account:
        description: An external account binding, with C(key_id) and the secret C(hmac_key).
        type: dict
      cert_manager_issuer_solver:
        description: How ACME challenges are solved. Unset means the one whose variable is set, else V(http01).
        type: str
        choices: [http01, route53, cloudflare, clouddns, azuredns]
      cert_manager_issuer_ingress_class:
        description: The IngressClass of HTTP-01 solvers that name none. Unset means the cluster's default.
        type: str
      cert_manager_issuer_http01:
        description:
          - >-
            C(ingress_class), or C(gateway) with C(name), C(namespace), C(section_name) and C(port). Also
            C(service_type).
          - C(ingress) and C(gatewayHTTPRoute) take cert-manager's own fields.
        type: dict
      cert_manager_issuer_route53:
        description:
          - C(region), C(hosted_zone_id), C(role), C(access_key_id) and the secret C(secret_access_key).
          - Without the two keys, cert-manager's ambient credentials are used.
        type: dict
      cert_manager_issuer_cloudflare:
        description: The secret C(api_token), or the secret C(api_key) with C(email).
        type: dict
      cert_manager_issuer_clouddns:
        description:
          - >-
            C(project), which is required, C(hosted_zone_name) and the secret C(service_account_key), as JSON text or
            a dict.
          - Without the key, workload identity is used.
        type: dict
      cert_manager_issuer_azuredns:
        description:
          - C(subscription_id) and C(resource_group_name), which are required, C(hosted_zone_name) and C(environment).
          - >-
            Either C(client_id), C(tenant_id) and the secret C(client_secret), or C(managed_identity) with
            C(resource_id), or with C(client_id) and an optional C(tenant_id).
        type: dict
      cert_manager_issuer_cname_strategy:
        description: V(Follow) makes the DNS-01 solver follow CNAME records.
        type: str
        choices: [None, Follow]
      cert_manager_issuer_selector:
        description: Limits the solver to C(dns_zones), C(dns_names) or Certificates with C(match_labels).
        type: dict
      cert_manager_issuer_solvers:
        description:
          - >-
            Several solvers, in place of the one. Each takes C(selector), C(cname_strategy), and one of C(http01),
            C(route53), C(cloudflare), C(clouddns) and C(azuredns), with the keys of the variable of that name.
          - >-
            C(solver) in their place uses that variable itself. C(dns01) takes cert-manager's own fields, for other
            providers.
        type: list
        elements: dict
      cert_manager_issuer_ca:
        description:
          - Unset, a self-signed root is made, which C(common_name), C(duration) (ten years) and C(root_spec) shape.
          - C(secret_name) uses the CA in an existing Secret instead, unless C(bootstrap) is true.
          - C(certificate) and the secret C(private_key), both PEM text, bring a CA of your own.
        type: dict
      cert_manager_issuer_vault:
        description:
          - C(server) and C(path), which are required, C(namespace), C(ca_bundle), and one of four ways to log in.
          - The secret C(token).
          - C(app_role), with C(role_id), C(path) and the secret C(secret_id).
          - >-
            C(kubernetes), with C(role), C(mount_path), C(audiences) and C(service_account). Without the last, the
            ServiceAccount C(<name>-vault) is made.
          - C(client_certificate), with C(secret_name), C(name) and C(mount_path).
        type: dict
      cert_manager_issuer_spec:
        description: Merged over the issuer's C(spec) at any depth. A list replaces, and null removes.
        type: dict
      cert_manager_issuer_labels:
        description: Labels of the issuer.
        type: dict
      cert_manager_issuer_annotations:
        description: Annotations of the issuer.
        type: dict
      cert_manager_issuer_cluster_resource_namespace:
        description: Where cert-manager looks for a ClusterIssuer's Secrets.
        type: str
        default: cert-manager
      cert_manager_issuer_controller_account:
        description: cert-manager's ServiceAccount as C(NAMESPACE/NAME), which gets to request tokens for Vault.
        type: str
        default: cert-manager/cert-manager
      cert_manager_issuer_state:
        description: V(absent) deletes the issuer and what the role made for it. Secrets that cert-manager wrote stay.
        type: str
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
