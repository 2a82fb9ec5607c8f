---
# meta/argument_specs.yml describes each variable. Required: tenant_namespace_name.
tenant_namespace_quota: {pods: 50, requests.cpu: 8, requests.memory: 16Gi}
tenant_namespace_limits:
  default: {cpu: 500m, memory: 512Mi}
  default_request: {cpu: 100m, memory: 128Mi}
tenant_namespace_network_policy: true
tenant_namespace_state: present
tenant_namespace_wait: true
tenant_namespace_wait_timeout: 300
tenant_namespace_adopt: false
