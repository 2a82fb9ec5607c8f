---
- name: Apply the namespace and its policies
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core._role', 'tenant_namespace', objects=true) }}"
    bundle: "{{ _tenant_namespace_task.bundle }}"
    namespace: "{{ _tenant_namespace_task.namespace }}"
    prune: true
    apply: true
    adopt: "{{ _tenant_namespace_task.adopt }}"
    wait: "{{ _tenant_namespace_task.wait }}"
    wait_timeout: "{{ _tenant_namespace_task.wait_timeout }}"
  register: tenant_namespace_result
