---
# A term in italics names a format that the role checks; see docs/roles.md.
argument_specs:
  main:
    short_description: Manage an account for AWX or CI
    description: Manages a ServiceAccount, its RBAC and a long-lived token.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      automation_account_name:
        description: The ServiceAccount's I(name).
        required: true
      automation_account_namespace:
        description: The I(namespace) of the account and its token. It is created if missing, and never deleted.
        required: true
      automation_account_access:
        description:
          - V(read) can preview. V(write) can do anything, so on the whole cluster it equals C(cluster-admin).
          - The other choices are synonyms.
        choices: [read, write, read-only, read-write, read_only, read_write, readonly]
        default: read
      automation_account_target_namespaces:
        description: Existing I(namespaces) to which the access is limited. Unset means the whole cluster.
        type: list
        elements: str
      automation_account_read_secrets:
        description: Let a reading account read Secrets, as previewing one needs. That includes other accounts' tokens.
        type: bool
        default: false
      automation_account_api_groups:
        description:
          - API groups that a reading account may read, beside Kubernetes' own and cert-manager's.
          - Unset means those of the cluster's CRDs at the time of the run.
        type: list
        elements: str
      automation_account_extra_rules:
        description: More RBAC rules, as in a Role.
        type: list
        elements: dict
      automation_account_token_secret:
        description: The I(name) of the token's Secret. Unset means C(<name>-token). A new one makes a new token and revokes the old.
      automation_account_return_token:
        description: Set the fact C(automation_account_credentials), with C(host), C(token) and C(ca_cert).
        type: bool
        default: false
      automation_account_kubeconfig_dest:
        description: Write a kubeconfig for the account to this file, with mode 0600.
        type: path
      automation_account_labels:
        description: I(Labels) of the ServiceAccount.
        type: dict
      automation_account_annotations:
        description: I(Annotations) of the ServiceAccount.
        type: dict
      automation_account_state:
        description: V(absent) deletes the account, its RBAC and its token.
        choices: [present, absent]
        default: present
      automation_account_wait:
        description: Wait until Kubernetes has filled in the token, or until the account is gone.
        type: bool
        default: true
      automation_account_wait_timeout:
        description: Seconds to wait.
        type: int
        default: 60
      automation_account_adopt:
        description: Take over an existing ServiceAccount, and remove what people and earlier tools added.
        type: bool
        default: false
      automation_account_expect_plan:
        description: Approved plan ids. Unset means C(kubeplan_plans), if that is defined.
        type: list
        elements: str
