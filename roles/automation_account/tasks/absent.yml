---
- name: Delete the account, its access and its token
  kubeplan.core.k8s_managed:
    state: absent
    bundle: "{{ _automation_account_task.bundle }}"
    namespace: "{{ _automation_account_task.namespace }}"
    wait: "{{ _automation_account_task.wait }}"
    wait_timeout: "{{ _automation_account_task.wait_timeout }}"
  register: automation_account_result
