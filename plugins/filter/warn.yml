---
DOCUMENTATION:
  name: warn
  short_description: Show an Ansible warning from a template
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description: Shows each text as a warning, on every ansible-core from 2.15.
  options:
    _input:
      description: A text, or a list of them.
      type: raw
      required: true

EXAMPLES: |
  note: "{{ 'replicas is 0, so nothing will run.' | kubeplan.core.warn if replicas == 0 else '' }}"

RETURN:
  _value:
    description: An empty text.
    type: str
