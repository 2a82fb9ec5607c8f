---
galaxy_info:
  author: kubeplan.core maintainers
  description: Manage an account for AWX or CI
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [awx, kubernetes, rbac]
allow_duplicates: true
dependencies: []
