#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_info
short_description: Read Kubernetes objects of any kind
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Returns one object by name, or all that match selectors, with the options of C(kubernetes.core.k8s_info).
  - Under C(--check) it reads the cluster as the run's earlier tasks would have left it.
    With C(check_mode=false) it reads the cluster as it is.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._objects
attributes:
  check_mode:
    description: It reads what earlier tasks have planned, and waits for nothing that depends on that.
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
    details: Only reads.
options:
  kind:
    description: The kind to read. It may be plural, short or in any letter case.
    type: str
    required: true
  name:
    description: The name of one object. Selectors are then ignored, and a namespaced kind needs O(namespace).
    type: str
  namespace:
    description: The namespace to read. Without it, all namespaces are listed.
    type: str
  label_selectors:
    description: Selectors such as C(app=web) or C(tier in (dev, test\)). All must match.
    type: list
    elements: str
  field_selectors:
    description: Selectors such as C(status.phase=Running). All must match.
    type: list
    elements: str
  reveal_secrets:
    description:
      - Whether a Secret's values are returned. Asking for the kind Secret is taken as asking for them,
        so use C(no_log) on such a task, or set this to V(false).
      - With O(sensitive_fields), they are masked as well.
    type: bool
    default: true
  wait_rules:
    description:
      - With O(wait=true), says when objects of a kind are ready or have failed, in place of what is built in.
      - Each rule has C(kind), C(ready), and optionally C(api_version) and C(failed).
        C(ready) and C(failed) map field paths to values. See docs/waiting.md.
    type: list
    elements: dict
notes:
  - With O(wait=true) it first waits for something to match. If nothing does in time, it succeeds with no resources.
seealso:
  - module: kubeplan.core.k8s_managed
"""

EXAMPLES = r"""
- name: Read one Service
  kubeplan.core.k8s_info:
    kind: Service
    namespace: shop
    name: web
  register: web

- name: Wait until an application's Pods are ready
  kubeplan.core.k8s_info:
    kind: Pod
    namespace: shop
    label_selectors: [app=web]
    wait: true
"""

RETURN = r"""
resources:
  description: The objects found, each with its C(apiVersion) and C(kind).
  returned: success
  type: list
  elements: dict
api_found:
  description: Whether the cluster serves the kind.
  returned: success
  type: bool
deferred:
  description:
    - The task waits, by O(wait) or C(until), for something that only the real run can bring about.
      It has returned at once with what there is, so the tasks that use its result may do otherwise in the run.
  returned: under C(--check), when it stopped waiting
  type: bool
  version_added: 0.2.0
hint:
  description: Why the kind was not found, with the nearest one that the cluster has.
  returned: when RV(api_found) is V(false)
  type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.info import gather
from ..module_utils._tasks.specs import INFO_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=INFO_SPEC, supports_check_mode=True), gather)


if __name__ == "__main__":
    main()
