---
- name: Refuse the manifest's variables
  ansible.builtin.fail:
    msg: cert_manager_src and cert_manager_set are for the manifest. With the chart, use cert_manager_chart_ref and cert_manager_chart_values.
  when: (_cert_manager_args.src or _cert_manager_args.set) is truthy

- name: Install or upgrade cert-manager's chart
  kubeplan.core.helm_managed:
    release_name: "{{ _cert_manager_args.chart_release }}"
    release_namespace: "{{ _cert_manager_args.chart_namespace }}"
    create_namespace: true
    chart_ref: "{{ _cert_manager_args.chart_ref }}"
    chart_version: "{{ _cert_manager_tag }}"
    release_values: "{{ _cert_manager_base_values | combine(_cert_manager_args.chart_values, recursive=true) }}"
    take_ownership: "{{ _cert_manager_args.adopt }}"
    prune_data: "{{ _cert_manager_args.prune_data }}"
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}s"
    role_expect_plan: "{{ _cert_manager_approved }}"
  register: cert_manager_result

- name: Check the webhook
  ansible.builtin.import_tasks: webhook.yml
  # A preview has no revision.
  when: _cert_manager_args.wait and cert_manager_result.status.revision is defined
