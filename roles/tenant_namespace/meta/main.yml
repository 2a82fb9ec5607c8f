---
galaxy_info:
  author: kubeplan.core maintainers
  description: Manage a team's namespace
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [kubernetes, multitenancy]
allow_duplicates: true
dependencies: []
