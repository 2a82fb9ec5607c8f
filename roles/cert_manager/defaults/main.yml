---
# meta/argument_specs.yml describes each variable.
cert_manager_version: v1.21.1
cert_manager_releases_url: https://github.com/cert-manager/cert-manager/releases/download
cert_manager_from_chart: false
cert_manager_chart_ref: oci://quay.io/jetstack/charts/cert-manager
cert_manager_chart_release: cert-manager
cert_manager_chart_namespace: cert-manager
cert_manager_prune_data: false
cert_manager_state: present
cert_manager_wait: true
cert_manager_wait_timeout: 300
cert_manager_adopt: false
