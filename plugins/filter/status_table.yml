---
DOCUMENTATION:
  name: status_table
  short_description: Set out what is deployed on several clusters as one table
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description:
    - Makes a row for each release, bundle and stack, and a column for each cluster, as the playbook
      C(kubeplan.core.status) prints them. Notes below the table name edits, holds and clusters that gave no answer.
  positional: details
  options:
    _input:
      description: Each cluster's name with its registered result of M(kubeplan.core.deployed_info), failed or not.
      type: dict
      required: true
    details:
      description: Also show the commit, the user and the time of each last change.
      type: bool
      default: false

EXAMPLES: |
  lines: "{{ {'east': east_result, 'west': west_result} | kubeplan.core.status_table }}"

RETURN:
  _value:
    description: The lines of the table and of its notes.
    type: list
    elements: str
