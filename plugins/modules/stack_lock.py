#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: stack_lock
short_description: Lock the versions of a stack's charts
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Writes the exact version and the digest of each remote chart of a stack to a file, which you commit.
    M(kubeplan.core.stack_managed) then installs those archives and no others.
  - What is locked stays so until O(upgrade) names the unit, or the unit asks for another chart or other versions.
  - It needs no cluster.
requirements:
  - helm 3.15 or later, on the host where the task runs
attributes:
  check_mode:
    description: It leaves the file as it is, and RV(charts) says what is outdated.
    support: full
  diff_mode:
    description: Shows how the file changes.
    support: full
options:
  units:
    description:
      - The units, as M(kubeplan.core.stack_managed) takes them. Those with no remote chart are passed over.
      - A unit that is in the file and not here is dropped from the file.
    type: raw
    required: true
  lock_file:
    description:
      - The file's path on the controller. A new one goes in O(chdir), or else beside the playbook.
    type: str
    required: true
  upgrade:
    description: The units to move to the newest version that their C(chart_version) allows. Globs such as V(*) work.
    type: list
    elements: str
  chdir:
    description: A folder on the controller in which the units' files and O(lock_file) are looked for first.
    type: str
  binary_path:
    description: The helm program to use, in place of the one on C(PATH).
    type: str
seealso:
  - module: kubeplan.core.stack_managed
"""

EXAMPLES = r"""
- name: Lock what is not locked yet, and upgrade cert-manager
  kubeplan.core.stack_lock:
    units: "{{ platform_units }}"
    lock_file: platform.lock
    upgrade: [cert-manager]

- name: Find out what is outdated
  kubeplan.core.stack_lock:
    units: "{{ platform_units }}"
    lock_file: platform.lock
  check_mode: true
  register: versions
"""

RETURN = r"""
charts:
  description: Each unit with a remote chart.
  returned: success
  type: list
  elements: dict
  contains:
    unit:
      description: The unit's name.
      type: str
    chart:
      description: Its C(chart_ref).
      type: str
    locked:
      description: The version that the file had before this task, or null.
      type: str
    allowed:
      description: The newest version that the unit's C(chart_version) allows.
      type: str
    newest:
      description: The newest version of all, apart from pre-releases.
      type: str
    version:
      description: The version that the file has after this task.
      type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.stack_lock import lock_stack
from ..module_utils._tasks.stack_specs import STACK_LOCK_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=STACK_LOCK_SPEC, supports_check_mode=True), lock_stack)


if __name__ == "__main__":
    main()
