#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_soak
short_description: Check that what a task applied stays ready
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Watches the objects of an earlier task's plan for a time, and fails as soon as one is not ready or is deleted. The
    message gives the cause, as a failed wait does. It changes nothing.
  - Give the earlier task C(wait=true), since the objects must be ready when this one starts.
  - Hooks, Jobs, objects on hold and the units of a stack that were not waited for are not watched.
  - The playbook C(kubeplan.core.rollout) runs it after each stage.
extends_documentation_fragment:
  - kubeplan.core._connection
attributes:
  check_mode:
    description: Nothing has been applied, so it returns at once with RV(deferred).
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
    details: Only reads.
options:
  plan:
    description: The C(plan) that a task of this collection has returned.
    type: dict
    required: true
  seconds:
    description: For how long the objects must stay ready.
    type: int
    required: true
  tolerance:
    description:
      - For how many seconds, all told, objects may be unready if they recover.
      - A workload counts as unready while it starts new Pods, so allow for that where an autoscaler adds some.
    type: int
    default: 0
  wait_rules:
    description: What readiness means for a kind, as for M(kubeplan.core.k8s_managed).
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Deploy the shop
  kubeplan.core.k8s_managed:
    src: shop/
    wait: true
  register: applied

- name: See that it stays up for five minutes
  kubeplan.core.k8s_soak:
    plan: "{{ applied.plan }}"
    seconds: 300
"""

RETURN = r"""
watched:
  description: How many objects were watched. Kinds that are always ready, such as ConfigMap, are not among them.
  returned: success, outside check mode
  type: int
deferred:
  description: The soak was left out, since the run is a preview.
  returned: in check mode
  type: bool
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.soak import SOAK_SPEC, soak


def main() -> None:
    run_as_module(QuietModule(argument_spec=SOAK_SPEC, supports_check_mode=True), soak)


if __name__ == "__main__":
    main()
