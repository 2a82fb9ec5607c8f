#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_drain
short_description: Drain, cordon or uncordon a node
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Plans the cordon and an eviction for each Pod, which has the risk V(evict).
  - Whatever would stop the drain is named before the node is cordoned. That is a disruption budget that can never allow
    an eviction, a Pod that nothing would recreate, local data, a DaemonSet's Pod, or a missing permission.
  - Pods are then evicted as fast as their budgets allow. A drain that was cut short is finished by the next.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
options:
  name:
    description: The node's name.
    type: str
    required: true
  state:
    description: V(cordon) and V(uncordon) only say whether new Pods may come. V(drain) cordons and evicts.
    type: str
    choices: [cordon, drain, uncordon]
    default: drain
  pod_selectors:
    description: Evict only the Pods whose labels match all of these, such as C(app!=csi-attacher).
    type: list
    elements: str
    aliases: [label_selectors]
  delete_options:
    description: Settings for O(state=drain).
    type: dict
    default: {}
    suboptions:
      force:
        description: Also evict Pods that have no owner, and so are not recreated.
        type: bool
        default: false
      ignore_daemonsets:
        description: Leave the Pods of DaemonSets running. Otherwise they stop the drain.
        type: bool
        default: false
      delete_emptydir_data:
        description: Also evict Pods that have an C(emptyDir) volume, whose content is lost.
        type: bool
        default: false
      disable_eviction:
        description: Delete the Pods, whatever their disruption budgets say.
        type: bool
        default: false
      terminate_grace_period:
        description: Seconds that each Pod gets to stop. Without it, or with V(0), a Pod gets what it asks for.
        type: int
      wait_timeout:
        description:
          - Seconds to wait for the budgets, after which the task fails, and then again for the Pods to be gone,
            after which it warns. V(0) sets no limit.
          - Without it, the task fails once budgets have allowed no eviction for 10 minutes, and does not wait for
            evicted Pods to be gone.
        type: int
      wait_sleep:
        description: The longest pause between two tries, in seconds.
        type: int
        default: 5
"""

EXAMPLES = r"""
- name: Empty a node for maintenance
  kubeplan.core.k8s_drain:
    name: worker-3
    delete_options:
      ignore_daemonsets: true
      wait_timeout: 900

- name: Put it back in service
  kubeplan.core.k8s_drain:
    name: worker-3
    state: uncordon
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: A sentence on the node, and one on how many Pods have left it.
  returned: success
  type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drain import drain
from ..module_utils._tasks.drop_in_specs import DRAIN_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=DRAIN_SPEC, supports_check_mode=True), drain)


if __name__ == "__main__":
    main()
