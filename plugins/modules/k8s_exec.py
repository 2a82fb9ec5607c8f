#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_exec
short_description: Run a command in a container
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Runs a program in a running container, and returns what it wrote. The task fails if its exit code is not 0.
  - The plan has a step V(run) with the risk V(exec), which shows the Pod and the program but no argument.
  - Check mode does not run it, and returns no output and the code 0.
    For a command that only reads, set the task keyword C(check_mode) to false.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.planning
  - kubeplan.core._drop_in.container
options:
  command:
    description:
      - The program and its arguments, quoted as for a shell. No shell reads it, so use C(sh -c '...') for a pipe.
      - It is part of the request's URL, which the cluster's audit log records.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Migrate the database
  kubeplan.core.k8s_exec:
    namespace: shop
    pod: web-0
    command: python manage.py migrate
  register: migration
  changed_when: "'No migrations to apply' not in migration.stdout"
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
stdout:
  description: What the command wrote to its standard output. C(stdout_lines) has it as a list.
  returned: unless the command could not be run
  type: str
stderr:
  description: What the command wrote to its standard error. C(stderr_lines) has it as a list.
  returned: unless the command could not be run
  type: str
rc:
  description: The exit code. C(return_code) is the same.
  returned: unless the command could not be run
  type: int
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.containers import execute
from ..module_utils._tasks.drop_in_specs import EXEC_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=EXEC_SPEC, supports_check_mode=True), execute)


if __name__ == "__main__":
    main()
