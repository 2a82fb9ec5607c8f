---
# A term in italics names a format that the role checks; see docs/roles.md.
argument_specs:
  main:
    short_description: Manage a cert-manager Certificate
    description: Manages a Certificate, and waits until cert-manager has issued it.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      cert_manager_certificate_name:
        description: The Certificate's I(name).
        required: true
      cert_manager_certificate_namespace:
        description: The I(namespace) of the Certificate and its Secret.
        required: true
      cert_manager_certificate_dns_names:
        description: I(Host names). With ACME, a wildcard such as C(*.example.com) needs a DNS-01 solver.
        type: list
        elements: str
      cert_manager_certificate_issuer:
        description: The issuer's name. Required unless the Certificate is removed.
      cert_manager_certificate_issuer_kind:
        description: V(ClusterIssuer), V(Issuer), or the kind of an external issuer.
        default: ClusterIssuer
      cert_manager_certificate_issuer_group:
        description: The API group of an external issuer.
        default: cert-manager.io
      cert_manager_certificate_secret_name:
        description: The I(name) of the Secret that gets the certificate and its key. Unset means C(<name>-tls).
      cert_manager_certificate_secret_template:
        description: Metadata for that Secret.
        type: raw
        options:
          labels: {description: Its I(labels)., type: dict}
          annotations: {description: Its I(annotations)., type: dict}
      cert_manager_certificate_common_name:
        description: The subject's common name, of up to 64 bytes.
      cert_manager_certificate_ip_addresses:
        description: I(IP addresses) that the certificate is valid for.
        type: list
        elements: str
      cert_manager_certificate_uris:
        description: URIs that it is valid for, such as SPIFFE ids.
        type: list
        elements: str
      cert_manager_certificate_email_addresses:
        description: Email addresses that it is valid for.
        type: list
        elements: str
      cert_manager_certificate_duration:
        description: The lifetime to ask for, a I(duration) such as C(2160h) or C(90d).
      cert_manager_certificate_renew_before:
        description: How long before its end the certificate is renewed, as a I(duration).
      cert_manager_certificate_usages:
        description: Key usages, such as C(server auth) and C(client auth).
        type: list
        elements: str
      cert_manager_certificate_is_ca:
        description: Whether the certificate may sign others.
        type: bool
        default: false
      cert_manager_certificate_private_key:
        description: The key to make. cert-manager chooses what is unset.
        type: raw
        options:
          algorithm: {description: The kind of key., choices: [RSA, ECDSA, Ed25519]}
          size: {description: "Bits: 2048, 3072, 4096 or 8192 for RSA, and 256, 384 or 521 for ECDSA.", type: int}
          encoding: {description: How the key is stored., choices: [PKCS1, PKCS8]}
          rotation_policy: {description: Whether a renewal makes a new key., choices: [Always, Never]}
      cert_manager_certificate_spec:
        description: Merged last over the Certificate's C(spec), for fields that have no variable.
        type: dict
      cert_manager_certificate_labels:
        description: I(Labels) of the Certificate.
        type: dict
      cert_manager_certificate_annotations:
        description: I(Annotations) of the Certificate.
        type: dict
      cert_manager_certificate_delete_secret:
        description: When the Certificate is removed, delete its Secret too.
        type: bool
        default: false
      cert_manager_certificate_state:
        description: V(absent) deletes the Certificate.
        choices: [present, absent]
        default: present
      cert_manager_certificate_wait:
        description: Wait until the certificate is issued, or until the Certificate is gone.
        type: bool
        default: true
      cert_manager_certificate_wait_timeout:
        description: Seconds to wait.
        type: int
        default: 600
      cert_manager_certificate_adopt:
        description: Take over an existing Certificate, and remove what people and earlier tools added.
        type: bool
        default: false
      cert_manager_certificate_expect_plan:
        description: Approved plan ids. Unset means C(kubeplan_plans), if that is defined.
        type: list
        elements: str
