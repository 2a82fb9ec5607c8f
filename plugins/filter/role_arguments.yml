---
DOCUMENTATION:
  name: role_arguments
  short_description: Convert a role's variables as its argument spec says
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description:
    - >-
      Ansible checks a role's variables against C(meta/argument_specs.yml), but leaves C("no") a text and C(omit) a
      placeholder. This gives each variable in its declared type, without its prefix.
    - A variable that is null or omitted gets the spec's default, or else its type's empty value.
    - >-
      The spec declares a dict's keys under C(options), with the type C(raw) so that Ansible's own validator leaves them
      alone. Case and underscores in a key do not matter, a key C(x) excludes C(x_ref), and C(aliases),
      C(mutually_exclusive), C(required_one_of), C(required_together) and C(required_by) apply. A text in the place of a
      dict whose only required key is C(name) stands for that key.
    - >-
      A description can name a format in italics, which is then checked. The formats are name, namespace, labels,
      annotations, quantity, quantities, duration, host names, IP addresses, release number, CA bundle and PEM text.
      A list of dicts, in italics, is accepted in the place of the dict. No problem quotes a value of C(no_log).
    - An unset C(expect_plan) has the value of C(kubeplan_plans).
    - Nothing fails here. P(kubeplan.core.role_problems#filter) gives the problems that matter to the role.
  positional: role_path, prefix, rules
  options:
    _input:
      description:
        - The names of the variables that begin with the role's prefix.
        - >-
          Take them from P(ansible.builtin.varnames#lookup) in the same expression. Up to ansible-core 2.18, it is the
          use of a lookup that keeps the result from being templated again.
      type: list
      elements: str
      required: true
    role_path:
      description: The role's folder.
      type: path
      required: true
    prefix:
      description: What all the role's variables begin with.
      type: str
      required: true
    rules:
      description:
        - Additions to the spec's options, by name without the prefix.
        - C(fallback) names a variable to use when this one is unset.
        - C(give) says what to give for a C(required) text.
        - C(shorthand) names the key that a text in the place of a dict stands for.
        - >-
          C(format) is C(name), C(namespace), C(address), C(duration), C(quantity), C(ca_bundle) or C(secret) for
          texts, and C(labels) or C(quantities) for dicts.
      type: dict

EXAMPLES: |
  # In the role's vars/main.yml:
  _shop: "{{ query('ansible.builtin.varnames', '^shop_') | kubeplan.core.role_arguments(role_path, 'shop_') }}"

RETURN:
  _value:
    description:
      - The variables. It, and each dict with declared keys, also has C(given), the names that are set, and C(variable).
      - C(problems) has a text for each variable, empty if all is well. C(warnings) lists misspelt variables.
    type: dict
