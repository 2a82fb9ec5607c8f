---
- name: Uninstall cert-manager's chart
  kubeplan.core.helm_managed:
    release_state: absent
    release_name: "{{ _cert_manager_args.chart_release }}"
    release_namespace: "{{ _cert_manager_args.chart_namespace }}"
    prune_data: "{{ _cert_manager_args.prune_data }}"
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}s"
    role_expect_plan: "{{ _cert_manager_approved }}"
  register: cert_manager_result
