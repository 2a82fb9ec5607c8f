#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_rollback
short_description: Return a Deployment or a DaemonSet to its previous Pod template
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Does what C(kubectl rollout undo) does, with a plan that names each field of the template that goes back.
  - Every run goes back once more, so a second one returns to where the first began.
  - A workload with no earlier template draws a warning.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
  - kubeplan.core._drop_in.object
options:
  field_selectors:
    description: Selectors such as C(metadata.name!=web). All must match.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Undo the last rollout
  kubeplan.core.k8s_rollback:
    kind: Deployment
    namespace: shop
    name: web
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
rollback_info:
  description:
    - An entry for each workload, with C(changed).
    - One that goes back also has C(method), the JSON Patch in C(body), and the workload in C(resources).
  returned: unless nothing could be planned
  type: list
  elements: dict
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import ROLLBACK_SPEC
from ..module_utils._tasks.patching import roll_back


def main() -> None:
    run_as_module(QuietModule(argument_spec=ROLLBACK_SPEC, supports_check_mode=True), roll_back)


if __name__ == "__main__":
    main()
