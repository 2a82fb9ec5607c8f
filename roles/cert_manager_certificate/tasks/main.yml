---
- name: Read the variables
  ansible.builtin.set_fact:
    _cert_manager_certificate_task: "{{ lookup('kubeplan.core._role', 'cert_manager_certificate') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _cert_manager_certificate_task.problems | join(' ') }}"
  when: _cert_manager_certificate_task.problems | length > 0

# Two includes, since `expect_plan: omit` on a task would discard the caller's module_defaults for it.
- name: Apply the plan
  ansible.builtin.include_tasks: certificate.yml
  when: _cert_manager_certificate_task.expect_plan is not defined

- name: Apply the plan if it is approved
  ansible.builtin.include_tasks:
    file: certificate.yml
    apply:
      module_defaults:
        kubeplan.core.k8s_managed:
          expect_plan: "{{ _cert_manager_certificate_task.expect_plan }}"
  when: _cert_manager_certificate_task.expect_plan is defined
