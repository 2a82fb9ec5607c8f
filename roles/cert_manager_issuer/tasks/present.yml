---
- name: Apply the issuer and what it needs
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core._role', 'cert_manager_issuer', objects=true) }}"
    bundle: "{{ _cert_manager_issuer_task.bundle }}"
    namespace: "{{ _cert_manager_issuer_task.namespace }}"
    prune: true
    apply: true
    adopt: "{{ _cert_manager_issuer_task.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_issuer_task.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_task.wait_timeout }}"
  register: cert_manager_issuer_result
