---
DOCUMENTATION:
  name: merge_patch
  short_description: Merge dicts as a JSON merge patch does
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description:
    - Dicts merge at any depth, a list replaces, and null removes a key, as in RFC 7386.
    - The input's own null keys are dropped too, except inside lists.
  positional: _patches
  options:
    _input:
      description: The dict to start from.
      type: dict
      required: true
    _patches:
      description: Any number of dicts to lay over it, in order.
      type: dict

EXAMPLES: |
  # Gives {a: {c: 2}}.
  merged: "{{ {'a': {'b': 1}, 'd': none} | kubeplan.core.merge_patch({'a': {'b': none, 'c': 2}}) }}"

RETURN:
  _value:
    description: The merged dict.
    type: dict
