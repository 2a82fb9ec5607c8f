#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_taint
short_description: Add taints to a node, or remove them
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - A taint is known by its key and its effect. Those that the task does not name stay, unless it has O(replace).
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
options:
  name:
    description: The node's name.
    type: str
    required: true
  namespace:
    description: It has no effect, and is accepted so that it can stand in C(module_defaults) for the whole group.
    type: str
  state:
    description: Whether the taints are to be on the node.
    type: str
    choices: [present, absent]
    default: present
  replace:
    description: With O(state=present), remove all other taints but the cluster's own, under C(node.kubernetes.io/).
    type: bool
    default: false
  taints:
    description: The taints.
    type: list
    elements: dict
    required: true
    suboptions:
      key:
        description: The taint's key, which must be given.
        type: str
      value:
        description: The taint's value. It plays no part in removing one.
        type: str
      effect:
        description: Required to add a taint. Without it, O(state=absent) removes every taint of the key.
        type: str
        choices: [NoSchedule, NoExecute, PreferNoSchedule]
      timeAdded:
        description: When a new taint counts as added. It is accepted so that a taint can be passed on as it was read.
        type: str
"""

EXAMPLES = r"""
- name: Reserve a node
  kubeplan.core.k8s_taint:
    name: worker-3
    taints:
      - {key: team, value: data, effect: NoSchedule}
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: The node.
  returned: unless nothing could be planned
  type: dict
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import TAINT_SPEC
from ..module_utils._tasks.patching import taint


def main() -> None:
    run_as_module(QuietModule(argument_spec=TAINT_SPEC, supports_check_mode=True), taint)


if __name__ == "__main__":
    main()
