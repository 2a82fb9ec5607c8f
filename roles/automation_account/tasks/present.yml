---
- name: Make sure that the namespace exists
  kubeplan.core.k8s_managed:
    api_version: v1
    kind: Namespace
    name: "{{ _automation_account_task.namespace }}"
    # A merge, so that a Namespace that is declared elsewhere loses nothing.
    apply: false

- name: Find the API groups that there are to read
  kubeplan.core.k8s_info:
    api_version: apiregistration.k8s.io/v1
    kind: APIService
    hidden_fields: [metadata, status]
    wait: false
  register: _automation_account_apis
  when: _automation_account_task.discovers_groups

- name: Apply the account, its access and its token
  kubeplan.core.k8s_managed:
    definition: >-
      {{ query('kubeplan.core._role', 'automation_account', objects=true,
               api_services=_automation_account_apis.resources | default([])) }}
    bundle: "{{ _automation_account_task.bundle }}"
    namespace: "{{ _automation_account_task.namespace }}"
    prune: true
    apply: true
    adopt: "{{ _automation_account_task.adopt }}"
    wait: "{{ _automation_account_task.wait }}"
    wait_timeout: "{{ _automation_account_task.wait_timeout }}"
  register: automation_account_result

- name: Collect the token
  ansible.builtin.include_tasks: token.yml
  # Only a real run that waited has a duration. A preview has no token to wait for.
  when: automation_account_result.duration is defined
