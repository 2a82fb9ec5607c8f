---
# ansible-playbook kubeplan.core.lock -e stack=FILE [-e upgrade=UNIT] [--check]
- name: Lock the versions of a stack's charts
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Check the variables
      ansible.builtin.fail:
        msg: Name the stack's file with -e stack=FILE.
      when: stack | default('', true) | trim == ''

    - name: Read the stack
      ansible.builtin.include_vars:
        file: "{{ stack | expanduser | realpath }}"
        name: kubeplan_stack
      # With -v, Ansible would print the file's values.
      no_log: "{{ stack | expanduser | realpath is file and ansible_verbosity > 0 }}"

    - name: Write the lock file
      kubeplan.core.stack_lock:
        units: "{{ kubeplan_stack.units | default(none) }}"
        lock_file: "{{ kubeplan_stack.lock_file | default('') }}"
        binary_path: "{{ kubeplan_stack.binary_path | default(omit) }}"
        chdir: "{{ stack | expanduser | realpath | dirname }}"
        upgrade: "{{ upgrade | default(omit) }}"
      register: kubeplan_locked

    - name: Show the versions
      ansible.builtin.debug:
        msg: "{{ kubeplan_locked.charts }}"
