---
major_changes:
  - >-
    Replacing ``kubernetes.core`` with ``kubeplan.core`` now moves a playbook over. The new modules ``k8s``, ``helm``,
    ``k8s_cluster_info``, ``k8s_cp``, ``k8s_drain``, ``k8s_exec``, ``k8s_json_patch``, ``k8s_log``, ``k8s_rollback``,
    ``k8s_scale``, ``k8s_service`` and ``k8s_taint``, the lookups ``k8s`` and ``kustomize`` and the filter
    ``k8s_config_resource_name`` have the options and results of kubernetes.core 6.5. Whatever they change is planned and
    reviewed, and a preview runs no command and copies no file.
minor_changes:
  - >-
    ``helm_plugin``, ``helm_plugin_info``, ``helm_pull``, ``helm_registry_auth``, ``kubeconfig`` and the ``kubectl``
    connection redirect to kubernetes.core.
bugfixes:
  - >-
    k8s_managed - with ``apply=false`` or ``compat``, lists are replaced where merging them by key would make the object
    invalid, as when a named port gets another number. The task used to fail.
