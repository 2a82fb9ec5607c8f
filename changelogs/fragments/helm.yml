---
minor_changes:
  - >-
    The new modules ``helm_managed`` and ``helm_info`` bring Helm charts through the same plan as manifests, and take the
    options of their counterparts in kubernetes.core. They are in the action groups ``k8s`` and ``helm``.
