---
# meta/argument_specs.yml describes each variable. Required: cert_manager_issuer_name, and _email for ACME.
cert_manager_issuer_cluster_resource_namespace: cert-manager
cert_manager_issuer_controller_account: cert-manager/cert-manager
cert_manager_issuer_state: present
cert_manager_issuer_wait: true
cert_manager_issuer_wait_timeout: 120
cert_manager_issuer_adopt: false
