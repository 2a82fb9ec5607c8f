---
DOCUMENTATION:
  name: in_stages
  short_description: Divide hosts into the stages of a rollout
  version_added: 0.2.0
  author: kubeplan.core maintainers (@kubeplan)
  description:
    - Puts each host in the first of the named groups that has it. The other hosts make the last stage.
    - The playbook C(kubeplan.core.rollout) takes its order and its C(serial) from this.
  positional: stages, groups, batch
  options:
    _input:
      description: The names of the hosts.
      type: list
      elements: str
      required: true
    stages:
      description:
        - Groups or hosts, in order, as a list or separated by commas. One that the inventory lacks is an error.
        - With an empty list, each host is a stage of its own.
      type: raw
      required: true
    groups:
      description: Ansible's variable C(groups).
      type: dict
      required: true
    batch:
      description: The most hosts in a stage. A larger one is split.
      type: int

EXAMPLES: |
  stages: "{{ ansible_play_hosts_all | kubeplan.core.in_stages(['staging', 'canary'], groups) }}"

RETURN:
  _value:
    description: For each stage that has any, its hosts.
    type: list
    elements: list
