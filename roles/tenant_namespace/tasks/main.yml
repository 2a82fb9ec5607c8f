---
- name: Read the variables
  ansible.builtin.set_fact:
    _tenant_namespace_task: "{{ lookup('kubeplan.core._role', 'tenant_namespace') }}"

- name: Refuse bad variables
  ansible.builtin.fail:
    msg: "{{ _tenant_namespace_task.problems | join(' ') }}"
  when: _tenant_namespace_task.problems | length > 0

# Two includes, since `expect_plan: omit` on a task would discard the caller's module_defaults for it.
- name: Apply the plan
  ansible.builtin.include_tasks: "{{ _tenant_namespace_task.state }}.yml"
  when: _tenant_namespace_task.expect_plan is not defined

- name: Apply the plan if it is approved
  ansible.builtin.include_tasks:
    file: "{{ _tenant_namespace_task.state }}.yml"
    apply:
      module_defaults:
        kubeplan.core.k8s_managed:
          expect_plan: "{{ _tenant_namespace_task.expect_plan }}"
  when: _tenant_namespace_task.expect_plan is defined
