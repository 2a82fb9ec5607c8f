---
- name: Refuse what the argument spec does not allow
  ansible.builtin.fail:
    msg: "{{ _tenant_namespace_problems }}"
  when: _tenant_namespace_problems | length > 0

- name: Refuse Kubernetes' own namespaces
  ansible.builtin.fail:
    msg: tenant_namespace_name begins with kube-, which Kubernetes keeps for itself. Choose another name.
  when: _tenant_namespace_args.name.startswith('kube-')

- name: Apply or remove
  ansible.builtin.include_tasks: "{{ _tenant_namespace_args.state }}.yml"
