---
# ansible-playbook kubeplan.core.apply -e src=DIR --check --diff
- name: Plan and apply manifests
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Bring the cluster to what the manifests declare
      vars:
        # A relative path means the current folder, not this playbook's.
        kubeplan_given: "{{ src | default(undef('Name the manifests with -e src=DIR')) }}"
        kubeplan_sources: "{{ [kubeplan_given] if kubeplan_given is string else kubeplan_given }}"
      kubeplan.core.k8s_managed:
        src: >-
          {{ kubeplan_sources | select('search', '://') | list
             + kubeplan_sources | reject('search', '://') | map('expanduser') | map('realpath') | list }}
        kubeconfig: "{{ kubeconfig | expanduser | realpath if kubeconfig is defined else omit }}"
        context: "{{ context | default(omit) }}"
        # Jinja has a function of this name, which is what an unset variable would give.
        namespace: "{{ namespace if namespace is string else omit }}"
        state: "{{ state | default(omit) }}"
        adopt: "{{ adopt | default(omit) }}"
        bundle: "{{ bundle | default(omit) }}"
        prune: "{{ prune | default(omit) }}"
        prune_data: "{{ prune_data | default(omit) }}"
        on_immutable: "{{ on_immutable | default(omit) }}"
        expect_plan: "{{ expect_plan | default(kubeplan_plans | default(omit)) }}"
        wait: "{{ wait | default(omit) }}"
        wait_timeout: "{{ wait_timeout | default(omit) }}"
      register: kubeplan_applied

    - name: Show the plan id, for -e expect_plan=ID
      ansible.builtin.debug:
        var: kubeplan_applied.plan.id
      when: ansible_check_mode and kubeplan_applied is changed
