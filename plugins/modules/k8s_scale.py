#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_scale
short_description: Set the number of replicas of a workload
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Sets C(spec.replicas) of a Deployment, a StatefulSet or any other kind that has it, or a Job's C(spec.parallelism).
  - The object itself is patched, so the account needs the verb C(patch) on it and not only on its C(scale).
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
  - kubeplan.core._drop_in.object
options:
  replicas:
    description: The number to have.
    type: int
    required: true
  current_replicas:
    description: Scale only an object that has this number now. Any other draws a warning.
    type: int
  resource_version:
    description: Scale only an object that has this C(metadata.resourceVersion). Any other draws a warning.
    type: str
  resource_definition:
    description: A manifest whose kind, name and namespace say what to scale. Nothing else of it is applied.
    type: raw
    aliases: [definition, inline]
  src:
    description: A file whose first manifest is used as O(resource_definition).
    type: raw
  continue_on_error:
    description: Among several objects, go on past one that cannot be scaled.
    type: bool
    default: false
  wait:
    description: If the task scales anything but a Job, wait until its objects are ready.
    type: bool
    default: true
  wait_timeout:
    description: Seconds to wait, for all objects together.
    type: int
    default: 20
  wait_sleep:
    description: Seconds between reads where a watch cannot be used.
    type: int
    default: 5
"""

EXAMPLES = r"""
- name: Run three replicas
  kubeplan.core.k8s_scale:
    kind: Deployment
    namespace: shop
    name: web
    replicas: 3
    wait_timeout: 120

- name: Stop all workers
  kubeplan.core.k8s_scale:
    kind: Deployment
    namespace: shop
    label_selectors: [tier=worker]
    replicas: 0
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: The object.
  returned: for one object
  type: dict
results:
  description: Each object's C(changed), C(result) and C(duration).
  returned: for several objects
  type: list
  elements: dict
duration:
  description: Seconds that scaling and waiting took.
  returned: for one object, with O(wait=true)
  type: int
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import SCALE_SPEC
from ..module_utils._tasks.patching import scale


def main() -> None:
    run_as_module(QuietModule(argument_spec=SCALE_SPEC, supports_check_mode=True), scale)


if __name__ == "__main__":
    main()
