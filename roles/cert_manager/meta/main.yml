---
galaxy_info:
  author: kubeplan.core maintainers
  description: Install, upgrade or remove cert-manager
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [kubernetes, tls]
dependencies: []
