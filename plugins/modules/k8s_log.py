#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_log
short_description: Read the log of a Pod
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Returns the log of a Pod that is named, that matches labels, or that belongs to a workload.
  - Where several Pods fit, the first by name is read, unless it is pending or being deleted.
  - The log is returned as it is. Use C(no_log) if it may hold a secret.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.reading
options:
  api_version:
    description: The API version of O(kind), such as C(apps/v1).
    type: str
    aliases: [api, version]
  kind:
    description: V(Pod), or a kind that has C(spec.selector), such as V(Deployment) or V(Job).
    type: str
    default: Pod
  name:
    description: The object's name. Give this or O(label_selectors).
    type: str
  namespace:
    description: The namespace. Without it, the kubeconfig context's is used, else C(default).
    type: str
  label_selectors:
    description: Selectors for the Pod, such as C(app=web). All must match.
    type: list
    elements: str
  container:
    description: The container to read, if the Pod has several.
    type: str
  all_containers:
    description: Return the logs of all the Pod's containers, one after the other.
    type: bool
  previous:
    description: Read the container's last run, before it was restarted.
    type: bool
    default: false
  since_seconds:
    description: Return only what was written in the last so many seconds.
    type: str
  tail_lines:
    description: Return only so many lines from the end.
    type: int
"""

EXAMPLES = r"""
- name: Read the end of a Job's log
  kubeplan.core.k8s_log:
    kind: Job
    namespace: shop
    name: migrate
    tail_lines: 50
  register: migration
"""

RETURN = r"""
log:
  description: The log.
  returned: success
  type: str
log_lines:
  description: The log, split at each line break.
  returned: success
  type: list
  elements: str
deferred:
  description: The Pod does not exist, but earlier tasks of the preview may bring it about. The log is then empty.
  returned: in that case
  type: bool
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.drop_in_specs import LOG_SPEC
from ..module_utils._tasks.logs import read_log


def main() -> None:
    run_as_module(QuietModule(argument_spec=LOG_SPEC, supports_check_mode=True), read_log)


if __name__ == "__main__":
    main()
