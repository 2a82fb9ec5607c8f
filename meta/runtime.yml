---
requires_ansible: ">=2.15.0"
action_groups:
  # helm_template and stack_lock need no cluster, and so take no connection options.
  helm:
    - deployed_info
    - helm
    - helm_info
    - helm_managed
    - helm_repository
    - stack_managed
  # As in kubernetes.core, the defaults of this group do not reach the module helm.
  k8s:
    - deployed_info
    - helm_info
    - helm_managed
    - k8s
    - k8s_cluster_info
    - k8s_cp
    - k8s_drain
    - k8s_exec
    - k8s_export
    - k8s_info
    - k8s_json_patch
    - k8s_log
    - k8s_managed
    - k8s_rollback
    - k8s_scale
    - k8s_service
    - k8s_soak
    - k8s_taint
    - stack_managed
# These change nothing in a cluster, so there is nothing to plan.
plugin_routing:
  action:
    helm_plugin:
      redirect: kubernetes.core.helm_plugin
    helm_plugin_info:
      redirect: kubernetes.core.helm_plugin_info
  connection:
    kubectl:
      redirect: kubernetes.core.kubectl
  modules:
    helm_plugin:
      redirect: kubernetes.core.helm_plugin
    helm_plugin_info:
      redirect: kubernetes.core.helm_plugin_info
    helm_pull:
      redirect: kubernetes.core.helm_pull
    helm_registry_auth:
      redirect: kubernetes.core.helm_registry_auth
    kubeconfig:
      redirect: kubernetes.core.kubeconfig
