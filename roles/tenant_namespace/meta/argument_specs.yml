--- # noqa: schema[role-arg-spec]
# A term in italics names a format that the role checks; see docs/roles.md. The linter does not know `aliases`.
argument_specs:
  main:
    short_description: Manage a team's namespace
    description: Manages a Namespace with a quota, default limits, a network policy and bindings for its people.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      tenant_namespace_name:
        description: The I(namespace) to manage.
        required: true
      tenant_namespace_quota:
        description: The ResourceQuota's hard limits, as I(quantities). It replaces the default whole, and an empty dict means no quota.
        type: dict
        default: {pods: 50, requests.cpu: 8, requests.memory: 16Gi}
      tenant_namespace_limits:
        description:
          - Limits for containers. A I(list of dicts) is taken as the items of the LimitRange.
          - It replaces the default whole, and an empty dict means no LimitRange.
        type: raw
        default:
          default: {cpu: 500m, memory: 512Mi}
          default_request: {cpu: 100m, memory: 128Mi}
        options:
          default: {description: The I(quantities) that limit a container that sets none., type: dict, aliases: [limits]}
          default_request: {description: The I(quantities) that it requests., type: dict, aliases: [default_requests, requests]}
          min: {description: The smallest I(quantities) allowed., type: dict}
          max: {description: The largest I(quantities) allowed., type: dict}
          max_limit_request_ratio: {description: How many times its request a limit may be. It takes I(quantities)., type: dict}
          cpu: {description: Short for this I(quantity) under C(default).}
          memory: {description: Short for this I(quantity) under C(default).}
          ephemeral-storage: {description: Short for this I(quantity) under C(default).}
      tenant_namespace_network_policy:
        description: Accept connections only from Pods of this namespace and of the allowed ones.
        type: bool
        default: true
      tenant_namespace_allowed_namespaces:
        description: Other I(namespaces) whose Pods may connect, such as an ingress controller's.
        type: list
        elements: str
      tenant_namespace_admin_groups:
        description: Groups that get the ClusterRole C(admin) in the namespace.
        type: list
        elements: str
      tenant_namespace_admin_users:
        description: Users that get the ClusterRole C(admin) in the namespace.
        type: list
        elements: str
      tenant_namespace_editor_groups:
        description: Groups that get the ClusterRole C(edit) in the namespace.
        type: list
        elements: str
      tenant_namespace_editor_users:
        description: Users that get the ClusterRole C(edit) in the namespace.
        type: list
        elements: str
      tenant_namespace_viewer_groups:
        description: Groups that get the ClusterRole C(view) in the namespace.
        type: list
        elements: str
      tenant_namespace_viewer_users:
        description: Users that get the ClusterRole C(view) in the namespace.
        type: list
        elements: str
      tenant_namespace_pod_security:
        description: The Pod Security Standard to enforce.
        choices: [privileged, baseline, restricted]
      tenant_namespace_labels:
        description: I(Labels) of the Namespace.
        type: dict
      tenant_namespace_annotations:
        description: I(Annotations) of the Namespace.
        type: dict
      tenant_namespace_state:
        description: >-
          V(absent) deletes the Namespace and everything in it, if the role created or adopted it. From any other, it
          deletes only what it added.
        choices: [present, absent]
        default: present
      tenant_namespace_wait:
        description: Wait until a deleted Namespace is gone.
        type: bool
        default: true
      tenant_namespace_wait_timeout:
        description: Seconds to wait.
        type: int
        default: 300
      tenant_namespace_adopt:
        description: Take over an existing Namespace, and remove what people and earlier tools added.
        type: bool
        default: false
      tenant_namespace_expect_plan:
        description: Approved plan ids. Unset means C(kubeplan_plans), if that is defined.
        type: list
        elements: str
