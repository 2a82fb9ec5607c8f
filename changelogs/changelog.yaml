---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release.
    fragments:
      - 0.1.0.yml
    modules:
      - description: Write a live cluster's objects as manifests, with a playbook
          that manages them
        name: k8s_export
        namespace: ''
      - description: Read Kubernetes objects of any kind
        name: k8s_info
        namespace: ''
      - description: Plan and apply any Kubernetes object
        name: k8s_managed
        namespace: ''
    objects:
      role:
        - description: Manage an account for AWX or CI
          name: automation_account
          namespace: null
        - description: Install, upgrade or remove cert-manager
          name: cert_manager
          namespace: null
        - description: Manage a cert-manager Certificate
          name: cert_manager_certificate
          namespace: null
        - description: Manage a cert-manager issuer and its credentials
          name: cert_manager_issuer
          namespace: null
        - description: Manage a team's namespace
          name: tenant_namespace
          namespace: null
    plugins:
      callback:
        - description: One summary and report for all the plans of a run
          name: plan
          namespace: null
      lookup:
        - description: Find how a cluster serves a kind
          name: api_resource
          namespace: null
        - description: Get the OpenAPI schema of any kind, from a cluster or from
            CRD files
          name: crd_schema
          namespace: null
        - description: Find what is wrong with manifests, with a cluster or with CRD
            files
          name: crd_validate
          namespace: null
    release_date: '2026-12-25'
