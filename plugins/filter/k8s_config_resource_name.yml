---
DOCUMENTATION:
  name: k8s_config_resource_name
  short_description: Give the name that append_hash makes for a ConfigMap or a Secret
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description: Lets a workload refer to an object that M(kubeplan.core.k8s) creates with C(append_hash).
  options:
    _input:
      description: The manifest of a ConfigMap or a Secret.
      type: dict
      required: true

EXAMPLES: |
  volume:
    name: settings
    configMap:
      name: "{{ settings_manifest | kubeplan.core.k8s_config_resource_name }}"

RETURN:
  _value:
    description: The manifest's name, a dash, and a hash of its C(data).
    type: str
