---
# The options of stack_managed for a shipped playbook: those of the stack's file, which is read into kubeplan_stack, and
# over them the variables of the same names.
kubeplan_names: >-
  {{ query('ansible.builtin.varnames', '.') | intersect([
       'context', 'state', 'adopt', 'prune', 'prune_data', 'undeclared', 'conflicts', 'hand_managers', 'field_manager',
       'ignore_fields', 'sensitive_fields', 'on_immutable', 'deny', 'allow', 'unreadable', 'on_failure',
       'restart_on_change', 'lock_timeout', 'wait', 'wait_timeout', 'wait_rules', 'only', 'parallel', 'expect_plan',
       'kube_version', 'kubeconfig', 'expect_report', 'lock_file']) | list }}
kubeplan_given: "{{ dict(kubeplan_names | zip(query('ansible.builtin.vars', *kubeplan_names))) }}"
# A relative path in a variable means the current folder. A kubeconfig can also be given as its content.
kubeplan_paths: >-
  {{ kubeplan_given | dict2items | selectattr('key', 'in', ['kubeconfig', 'expect_report', 'lock_file'])
     | selectattr('value', 'string') | selectattr('value') | rejectattr('value', 'search', '\n') | items2dict }}
kubeplan_stack_options: >-
  {{ {'chdir': stack | expanduser | realpath | dirname} | combine(
       kubeplan_stack | default({}),
       kubeplan_given,
       dict(kubeplan_paths | zip(kubeplan_paths.values() | map('expanduser') | map('realpath'))),
       {'namespace': kubeplan_namespace} if kubeplan_namespace is defined
       else {'namespace': namespace} if namespace is string and namespace else {}) }}
