---
# ansible-playbook kubeplan.core.status -i hosts.yml -e kubeplan_hosts=clusters
- name: Show what is installed
  hosts: "{{ kubeplan_hosts | default('localhost') }}"
  connection: local
  gather_facts: false
  vars:
    # With default(omit), a kubeconfig whose template fails would silently mean the controller's own cluster.
    kubeplan_given: "{{ query('ansible.builtin.varnames', '^(kubeconfig|context)$') }}"
  tasks:
    # A cluster that gives no answer is a marked column, and no failure of the others.
    - name: List the releases, bundles and stacks  # noqa: ignore-errors
      kubeplan.core.deployed_info:
        # A relative path means the current folder, not this playbook's.
        kubeconfig: >-
          {{ (kubeconfig | expanduser | realpath if kubeconfig is string else kubeconfig)
             if 'kubeconfig' in kubeplan_given else omit }}
        context: "{{ context if 'context' in kubeplan_given else omit }}"
        namespaces: "{{ namespaces | default(omit) }}"
        hand_managers: "{{ hand_managers | default(omit) }}"
        request_timeout: "{{ request_timeout | default(omit) }}"
      register: kubeplan_deployed
      ignore_errors: true
      ignore_unreachable: true

    - name: Print one table for all clusters  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: >-
          {{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'kubeplan_deployed')))
             | kubeplan.core.status_table(details | default(false) | bool) }}
      run_once: true
