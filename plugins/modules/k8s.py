#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s
short_description: Manage Kubernetes objects as kubernetes.core.k8s does, with a plan
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - This is M(kubeplan.core.k8s_managed) with O(compat=kubernetes.core), so a task for C(kubernetes.core.k8s) runs
    unchanged, and C(--check --diff) shows what it will do.
  - A manifest is merged into its object, and a field that leaves the manifest stays. O(apply=true) removes it.
  - RV(result) holds a Secret's values only if the task has C(register), or sets O(reveal_secrets).
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._objects
  - kubeplan.core._pipeline
  - kubeplan.core._drop_in.k8s
options:
  compat:
    default: kubernetes.core
seealso:
  - module: kubeplan.core.k8s_managed
"""

EXAMPLES = r"""
- name: Create a Namespace
  kubeplan.core.k8s:
    kind: Namespace
    name: shop

- name: Apply a template, unless that would replace an object or lose data
  kubeplan.core.k8s:
    template: shop.yaml.j2
    namespace: shop
    deny: [replace, data-loss]
    wait: true
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: The object. For several, C(results) holds each one's C(changed), C(result) and C(method).
  returned: unless nothing could be planned
  type: raw
method:
  description: V(create), V(update), V(replace), V(delete), or V(apply) with O(apply=true).
  returned: for one object
  type: str
duration:
  description: Seconds that writing and waiting took.
  returned: with O(wait=true), outside check mode
  type: int
diff:
  description: The parts of the object that differ, in C(before) and C(after).
  returned: in diff mode
  type: raw
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import K8S_SPEC
from ..module_utils._tasks.managed import manage


def main() -> None:
    run_as_module(QuietModule(argument_spec=K8S_SPEC, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
