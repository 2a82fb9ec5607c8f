---
- name: Wait until Kubernetes has filled in the token
  kubeplan.core.k8s_info:
    kind: Secret
    namespace: "{{ _automation_account_args.namespace }}"
    name: "{{ _automation_account_token_secret }}"
    reveal_secrets: false
  register: _automation_account_secret
  until: _automation_account_secret.resources[0].data.token is defined
  retries: "{{ _automation_account_args.wait_timeout + 1 }}"
  delay: 1

- name: Hand over the token
  when: _automation_account_args.return_token or _automation_account_args.kubeconfig_dest | length > 0
  no_log: true
  vars:
    _automation_account_data: "{{ _automation_account_secret.resources[0].data }}"
    _automation_account_login:
      host: "{{ automation_account_result.plan.server }}"
      token: "{{ _automation_account_data.token | b64decode }}"
      ca_cert: "{{ _automation_account_data['ca.crt'] | default('') | b64decode }}"
  block:
    - name: Read the token
      kubeplan.core.k8s_info:
        kind: Secret
        namespace: "{{ _automation_account_args.namespace }}"
        name: "{{ _automation_account_token_secret }}"
        reveal_secrets: true
      register: _automation_account_secret

    - name: Return the token
      ansible.builtin.set_fact:
        automation_account_credentials: "{{ _automation_account_login }}"
      when: _automation_account_args.return_token

    # The file's content reaches the module as a temporary file, so a failure shows its cause and no token.
    - name: Write the kubeconfig
      ansible.builtin.template:
        src: kubeconfig.yml.j2
        dest: "{{ _automation_account_args.kubeconfig_dest }}"
        mode: "0600"
      no_log: false
      diff: false
      when: _automation_account_args.kubeconfig_dest | length > 0
  always:
    - name: Forget the token
      ansible.builtin.set_fact:
        _automation_account_secret: {}
