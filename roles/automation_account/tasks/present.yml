---
- name: Refuse an empty list of namespaces
  ansible.builtin.fail:
    msg: automation_account_target_namespaces is empty. Name a namespace, or unset it for the whole cluster.
  when: "'target_namespaces' in _automation_account_args.given and not _automation_account_args.target_namespaces"

- name: Refuse a reader of every API group
  ansible.builtin.fail:
    msg: automation_account_api_groups holds *, which would let a reader run commands in Pods. Name each group.
  when: "'*' in _automation_account_args.api_groups and not _automation_account_writes"

- name: Require a wait for the token
  ansible.builtin.fail:
    msg: automation_account_wait must be true for the token to be returned or written to a kubeconfig.
  when: not _automation_account_args.wait and (_automation_account_args.return_token or _automation_account_args.kubeconfig_dest != '')

- name: Make sure that the namespace exists
  kubeplan.core.k8s_managed:
    api_version: v1
    kind: Namespace
    name: "{{ _automation_account_args.namespace }}"
    # A merge, so that a Namespace that is declared elsewhere loses nothing.
    apply: false
    role_expect_plan: "{{ _automation_account_approved }}"

- name: Find the API groups that there are to read
  kubeplan.core.k8s_info:
    api_version: apiregistration.k8s.io/v1
    kind: APIService
    hidden_fields: [metadata, status]
    wait: false
  register: _automation_account_apis
  when: not _automation_account_writes and 'api_groups' not in _automation_account_args.given

- name: Apply the account, its access and its token
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core.yaml_template', 'account.yml.j2', account=_automation_account_args) }}"
    bundle: account-{{ _automation_account_args.name }}
    namespace: "{{ _automation_account_args.namespace }}"
    prune: true
    apply: true
    adopt: "{{ _automation_account_args.adopt }}"
    wait: "{{ _automation_account_args.wait }}"
    wait_timeout: "{{ _automation_account_args.wait_timeout }}"
    role_expect_plan: "{{ _automation_account_approved }}"
  register: automation_account_result

- name: Collect the token
  ansible.builtin.include_tasks: token.yml
  # Only a real run that waited has a duration. A preview has no token to wait for.
  when: automation_account_result.duration is defined
