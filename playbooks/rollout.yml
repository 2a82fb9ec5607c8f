---
# ansible-playbook kubeplan.core.rollout -i hosts.yml -e kubeplan_hosts=clusters -e stack=FILE -e stages=staging,canary
- name: Preview every cluster
  # The stages are always among the hosts, so that none is passed over by accident.
  hosts: "{{ [stages | default([]), kubeplan_hosts | default([])] | flatten | select | join(',') or 'localhost' }}"
  connection: local
  gather_facts: false
  any_errors_fatal: true
  vars_files: [vars/stack.yml]
  vars:
    # One key for each cluster, since AWX merges the artifacts of a sliced job by key.
    kubeplan_key: "kubeplan_plan_{{ inventory_hostname | hash('sha1') }}"
  tasks:
    - name: Check the variables
      vars:
        kubeplan_problems: >-
          {% if stack | default('', true) | expanduser | realpath is not file %}
          Name the stack's file with -e stack=FILE.
          {% endif %}
          {% if not ((soak | default(0) | string).isdigit() and (soak_tolerance | default(0) | string).isdigit()) %}
          soak and soak_tolerance each take a number of seconds.
          {% endif %}
          {% for variable in kubeplan_given | dict2items | selectattr('value', 'in', ['', none]) %}
          {{ variable.key }} is empty. Give it a value, or leave it out.
          {% endfor %}
      ansible.builtin.fail:
        msg: "{{ kubeplan_problems.split() | join(' ') }}"
      when: (kubeplan_problems or '').split() | length > 0

    - name: Divide the clusters into stages
      ansible.builtin.set_fact:
        kubeplan_stages: >-
          {{ ansible_play_hosts_all | kubeplan.core.in_stages(stages | default([]), groups, batch | default(none)) }}

    - name: Read the stack without printing its values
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

    - name: Preview the stack
      vars:
        kubeplan_approval: >-
          {{ query('ansible.builtin.vars', *query('ansible.builtin.varnames', '^' ~ kubeplan_key ~ '$'))
             or kubeplan_plans | default([]) }}
      module_defaults:
        kubeplan.core.stack_managed: >-
          {{ ({'expect_plan': kubeplan_approval} if kubeplan_approval and not ansible_check_mode else {})
             | combine(kubeplan_stack_options) }}
      kubeplan.core.stack_managed:  # noqa: args[module]
        wait: true
      check_mode: true
      register: kubeplan_preview

    - name: Check that each host is a cluster of its own
      vars:
        kubeplan_servers: "{{ ansible_play_hosts | map('extract', hostvars, ['kubeplan_preview', 'plan', 'server']) | list }}"
        kubeplan_namesakes: >-
          {{ ansible_play_hosts | zip(kubeplan_servers) | selectattr(1, 'eq', kubeplan_preview.plan.server)
             | map('first') | list }}
      ansible.builtin.assert:
        # Hosts that name their connections may mean to share a cluster. One that names none got there by accident.
        that: >-
          kubeplan_namesakes | length == 1
          or kubeplan_stack_options.keys() | intersect(['kubeconfig', 'context', 'host']) | length > 0
        fail_msg: >-
          {{ kubeplan_namesakes | join(', ') }} all lead to one cluster. Give each its own kubeconfig or context.
        quiet: true

    - name: Hand this cluster's plan id to the next node of a workflow
      ansible.builtin.set_stats:
        data: "{{ {kubeplan_key: kubeplan_preview.plan.id} }}"
        aggregate: false
      when: ansible_check_mode

    - name: Show the stages  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ kubeplan_stages | map('join', ', ') | list }}"
      run_once: true

    # The next play has no hosts unless every preview has passed.
    - name: Line the clusters up
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: kubeplan_rollout
      loop: "{{ kubeplan_stages | flatten }}"
      changed_when: false

- name: Change one stage after the other
  hosts: "{{ groups['kubeplan_rollout'] | default('kubeplan_rollout') }}"
  serial: >-
    {{ hostvars[groups['kubeplan_rollout'][0]].kubeplan_stages | map('length') | list
       if groups['kubeplan_rollout'] is defined else 1 }}
  connection: local
  gather_facts: false
  any_errors_fatal: true
  vars_files: [vars/stack.yml]
  tasks:
    - name: Apply what was previewed, and wait until it is ready
      module_defaults:
        kubeplan.core.stack_managed: "{{ kubeplan_stack_options }}"
      kubeplan.core.stack_managed:  # noqa: args[module]
        expect_plan: "{{ kubeplan_preview.plan.id }}"
        wait: true
      register: kubeplan_applied
      when: not ansible_check_mode

    - name: See that it stays ready
      vars:
        kubeplan_connection_options:
          [kubeconfig, context, host, api_key, username, password, validate_certs, ca_cert, client_cert, client_key,
           proxy, no_proxy, proxy_headers, impersonate_user, impersonate_groups, request_timeout]
      module_defaults:
        kubeplan.core.k8s_soak: >-
          {{ kubeplan_stack_options | dict2items | selectattr('key', 'in', kubeplan_connection_options) | items2dict }}
      kubeplan.core.k8s_soak:
        plan: "{{ kubeplan_applied.plan }}"
        seconds: "{{ soak | default(60) }}"
        tolerance: "{{ soak_tolerance | default(0) }}"
        wait_rules: >-
          {{ ((kubeplan_stack.units | default({})).values() | list + [kubeplan_stack_options])
             | map(attribute='wait_rules', default=[]) | select | flatten }}
      when: not ansible_check_mode
