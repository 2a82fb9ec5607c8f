---
requires_ansible: ">=2.15.0"
action_groups:
  k8s:
    - k8s_export
    - k8s_info
    - k8s_managed
