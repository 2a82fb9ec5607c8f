---
# ansible-playbook kubeplan.core.lock -e stack=FILE [-e upgrade=UNIT] [--check]
- name: Lock the versions of a stack's charts
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/stack.yml]
  tasks:
    - name: Check the variables
      ansible.builtin.fail:
        msg: Name the stack's file with -e stack=FILE.
      when: stack | default('', true) | trim == ''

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

    - name: Write the lock file
      kubeplan.core.stack_lock:
        units: "{{ kubeplan_stack_options.units | default(none) }}"
        lock_file: "{{ kubeplan_stack_options.lock_file | default('') }}"
        binary_path: "{{ kubeplan_stack_options.binary_path | default(omit) }}"
        chdir: "{{ kubeplan_stack_options.chdir }}"
        upgrade: "{{ upgrade | default(omit) }}"
      register: kubeplan_locked

    - name: Show the versions
      ansible.builtin.debug:
        msg: "{{ kubeplan_locked.charts }}"
