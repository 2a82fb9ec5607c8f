---
# ansible-playbook kubeplan.core.apply -e src=DIR --check --diff
# ansible-playbook kubeplan.core.apply -e stack=FILE --check --diff
- name: Plan and apply manifests, or a stack
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/stack.yml]
  vars:
    kubeplan_sources: "{{ [src | default([])] | flatten }}"
  tasks:
    # An unset shell variable gives `-e src=`. That must not mean the current folder, or lift a guard.
    - name: Check the variables
      vars:
        kubeplan_never_empty:
          [src, kustomize, kubeconfig, kubeplan_namespace, expect_report, deny, conflicts, on_failure, ignore_fields,
           sensitive_fields, wait_rules, stack, only, lock_file]
        kubeplan_problems: >-
          {% for variable in query('ansible.builtin.varnames', '.') | intersect(kubeplan_never_empty) | sort %}
          {%   set values = query('ansible.builtin.vars', variable) | flatten(skip_nulls=false) %}
          {%   if none in values or '' in values | map('trim') %}
          {{ variable }} is empty. Give it a value, or leave it out.
          {%   endif %}
          {% endfor %}
          {% if stack is defined and (src is defined or kustomize is defined or bundle is defined) %}
          A stack's units name their own files and bundles. Leave out src, kustomize and bundle.
          {% elif src | default([]) == [] and kustomize is undefined and stack is undefined %}
          Name the manifests with -e src=DIR, a kustomization with -e kustomize=DIR, or a stack with -e stack=FILE.
          {% endif %}
          {% if namespace in [none, ''] and kubeplan_namespace is undefined %}
          {{ 'namespace is empty, so it counts as not given.' | kubeplan.core.warn }}
          {% endif %}
      ansible.builtin.fail:
        msg: "{{ kubeplan_problems.split() | join(' ') }}"
      when: (kubeplan_problems or '').split() | length > 0

    - name: Bring the cluster to what the manifests declare
      kubeplan.core.k8s_managed:
        # A relative path means the current folder, not this playbook's.
        src: >-
          {{ (kubeplan_sources | select('search', '://') | list
              + kubeplan_sources | reject('search', '://') | map('expanduser') | map('realpath') | list) or omit }}
        kustomize: "{{ kustomize | expanduser | realpath if kustomize is defined else omit }}"
        kubeconfig: "{{ kubeconfig | expanduser | realpath if kubeconfig is defined else omit }}"
        expect_report: "{{ expect_report | expanduser | realpath if expect_report is defined else omit }}"
        context: "{{ context | default(omit) }}"
        # Ansible warns of a variable named namespace: Jinja has a function of that name, which an unset one gives.
        namespace: "{{ kubeplan_namespace | default(omit if namespace is callable or namespace is none else namespace) }}"
        state: "{{ state | default(omit) }}"
        adopt: "{{ adopt | default(omit) }}"
        bundle: "{{ bundle | default(omit) }}"
        prune: "{{ prune | default(omit) }}"
        prune_data: "{{ prune_data | default(omit) }}"
        undeclared: "{{ undeclared | default(omit) }}"
        conflicts: "{{ conflicts | default(omit) }}"
        hand_managers: "{{ hand_managers | default(omit) }}"
        field_manager: "{{ field_manager | default(omit) }}"
        ignore_fields: "{{ ignore_fields | default(omit) }}"
        sensitive_fields: "{{ sensitive_fields | default(omit) }}"
        on_immutable: "{{ on_immutable | default(omit) }}"
        # A null expect_plan does not hide kubeplan_plans.
        expect_plan: >-
          {{ expect_plan if expect_plan | default(none) is not none else kubeplan_plans | default(expect_plan | default(omit)) }}
        deny: "{{ deny | default(omit) }}"
        allow: "{{ allow | default(omit) }}"
        unreadable: "{{ unreadable | default(omit) }}"
        on_failure: "{{ on_failure | default(omit) }}"
        restart_on_change: "{{ restart_on_change | default(omit) }}"
        lock_timeout: "{{ lock_timeout | default(omit) }}"
        wait: "{{ wait | default(omit) }}"
        wait_timeout: "{{ wait_timeout | default(omit) }}"
        wait_rules: "{{ wait_rules | default(omit) }}"
      register: kubeplan_applied
      when: stack is undefined

    - name: Read the stack without printing its values
      when: stack is defined
      block:
        - name: Read the stack
          ansible.builtin.include_vars:
            file: "{{ stack | expanduser | realpath }}"
            name: kubeplan_stack
          no_log: true
      rescue:
        - name: Say that the stack cannot be read
          ansible.builtin.fail:
            msg: "{{ stack }} must be a YAML map of the options of stack_managed. If it is vaulted, give its password."

    - name: Bring the cluster to what the stack declares
      module_defaults:
        # A null expect_plan does not hide kubeplan_plans.
        kubeplan.core.stack_managed: >-
          {{ {} if stack is undefined else kubeplan_stack_options | combine(
               {'expect_plan': kubeplan_plans} if kubeplan_plans is defined and expect_plan | default(none) is none else {}) }}
      kubeplan.core.stack_managed:  # noqa: args[module]
      register: kubeplan_stack_applied
      when: stack is defined

    - name: Show the plan id, for -e expect_plan=ID
      ansible.builtin.debug:
        var: kubeplan_applied.plan.id
      when: ansible_check_mode and kubeplan_applied is changed

    - name: Show the stack's plan id, for -e expect_plan=ID
      ansible.builtin.debug:
        var: kubeplan_stack_applied.plan.id
      when: ansible_check_mode and kubeplan_stack_applied is changed
