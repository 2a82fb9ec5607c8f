---
argument_specs:
  main:
    short_description: Manage a cert-manager Certificate
    description: Manages a Certificate, and waits until cert-manager has issued it.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      cert_manager_certificate_name:
        description: The Certificate's name.
        type: str
        required: true
      cert_manager_certificate_namespace:
        description: The namespace of the Certificate and its Secret.
        type: str
        required: true
      cert_manager_certificate_dns_names:
        description: Host names. With ACME, a wildcard such as C(*.example.com) needs a DNS-01 solver.
        type: list
        elements: str
      cert_manager_certificate_issuer:
        description: The issuer's name. Required unless the Certificate is removed.
        type: str
      cert_manager_certificate_issuer_kind:
        description: V(ClusterIssuer), V(Issuer), or the kind of an external issuer.
        type: str
        default: ClusterIssuer
      cert_manager_certificate_issuer_group:
        description: The API group of an external issuer.
        type: str
        default: cert-manager.io
      cert_manager_certificate_secret_name:
        description: The Secret that gets the certificate and its key. Unset means C(<name>-tls).
        type: str
      cert_manager_certificate_secret_template:
        description: C(labels) and C(annotations) for that Secret.
        type: dict
      cert_manager_certificate_common_name:
        description: The subject's common name, of up to 64 bytes.
        type: str
      cert_manager_certificate_ip_addresses:
        description: IP addresses that the certificate is valid for.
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
        description: The lifetime to ask for, such as C(2160h) or C(90d).
        type: str
      cert_manager_certificate_renew_before:
        description: How long before its end the certificate is renewed.
        type: str
      cert_manager_certificate_usages:
        description: Key usages, such as C(server auth) and C(client auth).
        type: list
        elements: str
      cert_manager_certificate_is_ca:
        description: Whether the certificate may sign others.
        type: bool
        default: false
      cert_manager_certificate_private_key:
        description: C(algorithm), C(size), C(encoding) and C(rotation_policy).
        type: dict
      cert_manager_certificate_spec:
        description: Merged last over the Certificate's C(spec), for fields that have no variable.
        type: dict
      cert_manager_certificate_labels:
        description: Labels of the Certificate.
        type: dict
      cert_manager_certificate_annotations:
        description: Annotations of the Certificate.
        type: dict
      cert_manager_certificate_delete_secret:
        description: When the Certificate is removed, delete its Secret too.
        type: bool
        default: false
      cert_manager_certificate_state:
        description: V(absent) deletes the Certificate.
        type: str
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
