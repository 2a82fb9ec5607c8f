---
requires_ansible: ">=2.15.0"
action_groups:
  helm:
    - helm_info
    - helm_managed
  k8s:
    - helm_info
    - helm_managed
    - k8s_export
    - k8s_info
    - k8s_managed
