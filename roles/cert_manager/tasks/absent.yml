---
- name: Remove cert-manager
  kubeplan.core.k8s_managed:
    state: absent
    bundle: "{{ _cert_manager_task.bundle }}"
    namespace: "{{ _cert_manager_task.namespace }}"
    prune_data: "{{ _cert_manager_task.prune_data }}"
    wait: "{{ _cert_manager_task.wait }}"
    wait_timeout: "{{ _cert_manager_task.wait_timeout }}"
  register: cert_manager_result
