---
DOCUMENTATION:
  name: role_problems
  short_description: Say what is wrong with a role's variables
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description: Gives the problems of the variables that a role uses, and warns of misspelt variables.
  options:
    _input:
      description: The result of P(kubeplan.core.role_arguments#filter).
      type: dict
      required: true
    only:
      description: The variables to check, without their prefix. Unset means all.
      type: list
      elements: str
    ignore:
      description: Variables to leave out.
      type: list
      elements: str

EXAMPLES: |
  - name: Refuse bad variables
    ansible.builtin.fail:
      msg: "{{ _shop_args | kubeplan.core.role_problems }}"
    when: _shop_args | kubeplan.core.role_problems != ''

RETURN:
  _value:
    description: The problems as sentences, or an empty text if all is well.
    type: str
