#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cp
short_description: Copy files into a container, or out of it
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Copies a file or a folder, in a stream. Only files whose content differs are copied, and nothing is removed.
  - If the destination is an existing folder, the copy goes inside it. End a source folder with C(/) to copy its content
    instead, which also gives the same destination on every run.
  - The plan has a step V(copy) with the risk V(exec). Check mode runs nothing in the container, so it cannot compare,
    and always reports a change.
  - The image needs C(sh) and C(cat) and, to copy into it, C(mkdir), C(head) and C(tar). Without C(sha256sum), every
    file counts as different.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
  - kubeplan.core._drop_in.container
options:
  state:
    description: The direction of the copy.
    type: str
    choices: [to_pod, from_pod]
    default: to_pod
  remote_path:
    description: The file or folder in the container.
    type: str
    required: true
  local_path:
    description:
      - The file or folder on the host where the task runs.
      - On the controller, a relative path starts beside the playbook. A source is then also searched in C(files/).
      - Nothing that a container sends lands outside it. Links in a container's folder are skipped, with a warning.
    type: path
  content:
    description: The text of the file O(remote_path), in place of O(local_path). The file gets the mode C(0600).
    type: str
  no_preserve:
    description: Do not give the files in the container the owner and the permissions that they have at O(local_path).
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Upload the fixtures
  kubeplan.core.k8s_cp:
    namespace: shop
    pod: db-0
    local_path: fixtures/
    remote_path: /tmp/fixtures

- name: Fetch a dump
  kubeplan.core.k8s_cp:
    namespace: shop
    pod: db-0
    state: from_pod
    remote_path: /tmp/shop.sql
    local_path: backups/shop.sql
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
result:
  description: A sentence that names the source and the destination.
  returned: success
  type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.containers import copy
from ..module_utils._tasks.drop_in_specs import COPY_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=COPY_SPEC, supports_check_mode=True), copy)


if __name__ == "__main__":
    main()
