---
# ansible-playbook kubeplan.core.export -e dest=DIR -e namespaces=shop,billing
- name: Export a cluster as manifests
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    # Unset, it is Jinja's function of that name.
    - name: Warn of a variable that only the apply playbook has
      ansible.builtin.set_fact:
        kubeplan_warned: "{{ 'namespace does not limit an export. Give namespaces instead.' | kubeplan.core.warn }}"
      when: (namespace is not callable or kubeplan_namespace is defined) and namespaces is undefined

    - name: Write the manifests and their playbook
      kubeplan.core.k8s_export:
        # A relative path means the current folder, not this playbook's.
        dest: "{{ (dest | default(undef('Name the folder with -e dest=DIR'), true)) | expanduser | realpath }}"
        kubeconfig: "{{ kubeconfig | expanduser | realpath if kubeconfig | default('') else omit }}"
        context: "{{ context | default(omit) }}"
        contexts: "{{ contexts | default(omit) }}"
        namespaces: "{{ namespaces | default(omit) }}"
        exclude_namespaces: "{{ exclude_namespaces | default(omit) }}"
        kinds: "{{ kinds | default(omit) }}"
        exclude_kinds: "{{ exclude_kinds | default(omit) }}"
        label_selectors: "{{ label_selectors | default(omit) }}"
        hand_managers: "{{ hand_managers | default(omit) }}"
        include_secrets: "{{ include_secrets | default(omit) }}"
        force: "{{ force | default(omit) }}"
      register: kubeplan_exported

    - name: Show what was written and what was left out
      ansible.builtin.debug:
        msg:
          summary: "{{ kubeplan_exported.msg }}"
          skipped: "{{ kubeplan_exported.skipped_objects | map('dict2items') | map('rejectattr', 'key', 'eq', 'names')
            | map('map', attribute='value') | map('join', ': ') | list }}"
          unreadable: "{{ kubeplan_exported.unreadable | map(attribute='reason') | list }}"
          omitted_fields: "{{ kubeplan_exported.omitted_fields }}"
