---
- name: Bring the Certificate to its state
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core._role', 'cert_manager_certificate', objects=true) }}"
    apply: true
    state: "{{ _cert_manager_certificate_task.state }}"
    adopt: "{{ _cert_manager_certificate_task.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_certificate_task.wait }}"
    wait_timeout: "{{ _cert_manager_certificate_task.wait_timeout }}"
  register: cert_manager_certificate_result
