---
- name: Read the variables
  ansible.builtin.set_fact:
    _cert_manager_certificate_task: "{{ lookup('kubeplan.core._role', 'cert_manager_certificate') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_certificate_task.problems | join(' ') }}"
  when: _cert_manager_certificate_task.problems | length > 0

- name: Bring the Certificate to its state
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core._role', 'cert_manager_certificate', objects=true) }}"
    apply: true
    state: "{{ _cert_manager_certificate_task.state }}"
    adopt: "{{ _cert_manager_certificate_task.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_certificate_task.wait }}"
    wait_timeout: "{{ _cert_manager_certificate_task.wait_timeout }}"
    expect_plan: "{{ _cert_manager_certificate_task.expect_plan | default(omit) }}"
  register: cert_manager_certificate_result
