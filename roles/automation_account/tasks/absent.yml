---
- name: Delete the account, its access and its token
  kubeplan.core.k8s_managed:
    state: absent
    bundle: account-{{ _automation_account_args.name }}
    namespace: "{{ _automation_account_args.namespace }}"
    wait: "{{ _automation_account_args.wait }}"
    wait_timeout: "{{ _automation_account_args.wait_timeout }}"
    role_expect_plan: "{{ _automation_account_approved }}"
  register: automation_account_result
