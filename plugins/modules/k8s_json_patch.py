#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_json_patch
short_description: Change an object with a JSON Patch
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Applies RFC 6902 operations to an existing object. The plan names each field that they change.
  - Removing a map key that is already gone is no change. An append appends on every run.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._objects
  - kubeplan.core._drop_in.planning
options:
  kind:
    description: The object's kind. It may be plural, short or in any letter case.
    type: str
    required: true
  name:
    description: The object's name.
    type: str
    required: true
  namespace:
    description: The object's namespace. Without it, the kubeconfig context's is used, else C(default).
    type: str
  patch:
    description: The operations, each with C(op), C(path), and C(value) or C(from).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Change the image of the first container
  kubeplan.core.k8s_json_patch:
    kind: Deployment
    namespace: shop
    name: web
    patch:
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: The object. It holds a Secret's values only if the task has C(register).
  returned: unless nothing could be planned
  type: dict
duration:
  description: Seconds that patching and waiting took.
  returned: with O(wait=true), outside check mode
  type: int
error:
  description: The HTTP status of the server's refusal.
  returned: when the server has refused
  type: int
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import JSON_PATCH_SPEC
from ..module_utils._tasks.patching import patch_json


def main() -> None:
    run_as_module(QuietModule(argument_spec=JSON_PATCH_SPEC, supports_check_mode=True), patch_json)


if __name__ == "__main__":
    main()
