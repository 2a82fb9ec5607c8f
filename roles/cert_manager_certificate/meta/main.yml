---
galaxy_info:
  author: kubeplan.core maintainers
  description: Manage a cert-manager Certificate
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [kubernetes, tls]
allow_duplicates: true
dependencies: []
