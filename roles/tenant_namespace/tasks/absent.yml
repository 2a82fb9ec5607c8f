---
- name: Delete the namespace
  kubeplan.core.k8s_managed:
    state: absent
    bundle: "{{ _tenant_namespace_task.bundle }}"
    namespace: "{{ _tenant_namespace_task.namespace }}"
    prune_data: true
    wait: "{{ _tenant_namespace_task.wait }}"
    wait_timeout: "{{ _tenant_namespace_task.wait_timeout }}"
  register: tenant_namespace_result
