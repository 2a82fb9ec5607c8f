---
galaxy_info:
  author: kubeplan.core maintainers
  description: Manage a cert-manager issuer and its credentials
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [acme, kubernetes, tls, vault]
allow_duplicates: true
dependencies: []
