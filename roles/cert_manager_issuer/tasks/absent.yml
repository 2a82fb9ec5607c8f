---
- name: Delete the issuer
  kubeplan.core.k8s_managed:
    state: absent
    definition: "{{ query('kubeplan.core._role', 'cert_manager_issuer', objects=true) }}"
    wait: "{{ _cert_manager_issuer_task.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_task.wait_timeout }}"
  register: cert_manager_issuer_result

- name: Delete what was made for the issuer
  kubeplan.core.k8s_managed:
    state: absent
    bundle: "{{ _cert_manager_issuer_task.bundle }}"
    namespace: "{{ _cert_manager_issuer_task.namespace }}"
    wait: "{{ _cert_manager_issuer_task.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_task.wait_timeout }}"
