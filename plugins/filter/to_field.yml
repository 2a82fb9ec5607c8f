---
DOCUMENTATION:
  name: to_field
  short_description: Write a value into a YAML template
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description:
    - Gives any value as one line of YAML with every text quoted, so no character in it can change the manifest.
    - An empty value, zero and false give C(null), which P(kubeplan.core.merge_patch#filter) then drops.
  options:
    _input:
      description: The value.
      type: raw
      required: true
    keep_zero:
      description: Write zero and false as they are.
      type: bool
      default: false

EXAMPLES: |
  # In a template:
  labels: {{ team_labels | kubeplan.core.to_field }}

RETURN:
  _value:
    description: One line of YAML.
    type: str
