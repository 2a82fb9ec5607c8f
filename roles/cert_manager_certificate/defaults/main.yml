---
# meta/argument_specs.yml describes each variable. Required: cert_manager_certificate_name, _namespace and _issuer.
cert_manager_certificate_issuer_kind: ClusterIssuer
cert_manager_certificate_issuer_group: cert-manager.io
cert_manager_certificate_is_ca: false
cert_manager_certificate_delete_secret: false
cert_manager_certificate_state: present
cert_manager_certificate_wait: true
cert_manager_certificate_wait_timeout: 600
cert_manager_certificate_adopt: false
