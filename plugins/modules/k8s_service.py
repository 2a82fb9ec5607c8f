#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_service
short_description: Manage a Service
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - A short way to write a Service for M(kubeplan.core.k8s). The options win over what a manifest says.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
options:
  name:
    description: The Service's name.
    type: str
    required: true
  namespace:
    description: The Service's namespace.
    type: str
    required: true
  state:
    description: Whether the Service is to exist.
    type: str
    choices: [present, absent]
    default: present
  type:
    description: The Service's C(spec.type).
    type: str
    choices: [NodePort, ClusterIP, LoadBalancer, ExternalName]
  ports:
    description: The Service's C(spec.ports).
    type: list
    elements: dict
  selector:
    description: The labels of the Pods that get the traffic.
    type: dict
  resource_definition:
    description: The Service's manifest, for the fields that have no option.
    type: raw
    aliases: [definition, inline]
  src:
    description: A file with that manifest.
    type: raw
  apply:
    description: Remove the fields that the task used to declare and no longer does. Otherwise it only merges.
    type: bool
    default: false
  force:
    description: Overwrite the Service, removing every field that the task does not declare.
    type: bool
    default: false
  merge_type:
    description: The patch types to merge by, of which the first that fits is used. V(json) is passed over.
    type: list
    elements: str
    choices: [json, merge, strategic-merge]
"""

EXAMPLES = r"""
- name: Expose the shop
  kubeplan.core.k8s_service:
    namespace: shop
    name: web
    selector: {app: web}
    ports:
      - {port: 80, targetPort: 8080}
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: The Service.
  returned: unless nothing could be planned
  type: dict
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import SERVICE_SPEC
from ..module_utils._tasks.patching import manage_service


def main() -> None:
    run_as_module(QuietModule(argument_spec=SERVICE_SPEC, supports_check_mode=True), manage_service)


if __name__ == "__main__":
    main()
