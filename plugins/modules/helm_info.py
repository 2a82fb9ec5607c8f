#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_info
short_description: Read a Helm release
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Returns a release's status, values, objects, hooks and notes, with the options of C(kubernetes.core.helm_info).
  - It reads the release's record from the cluster, so it needs no C(helm) program.
  - Secrets are masked unless O(reveal_secrets=true).
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._release
attributes:
  check_mode:
    description: It only reads, so it runs as usual. It does not see what earlier tasks would have installed.
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
    details: Only reads.
options:
  release_state:
    description: The states in which the last revision is returned. Empty means V(deployed) and V(failed).
    type: list
    elements: str
    default: []
    choices: [all, deployed, failed, pending, superseded, uninstalled, uninstalling]
  get_all_values:
    description: Return the chart's defaults too, under the values that were given.
    type: bool
    default: false
  sensitive_fields:
    description: Paths of more fields to mask in the objects, such as C(data.licence).
    type: list
    elements: str
  binary_path:
    description: Accepted so that a task can be moved over as it is. It has no effect.
    type: str
seealso:
  - module: kubeplan.core.helm_managed
"""

EXAMPLES = r"""
- name: Read a release
  kubeplan.core.helm_info:
    name: shop
    namespace: shop
  register: shop

- name: Say which chart it runs
  ansible.builtin.debug:
    msg: "{{ shop.status.chart | default('not installed') }}"
"""

RETURN = r"""
status:
  description: The release's last revision.
  returned: when there is one in a state that O(release_state) lists
  type: dict
  contains:
    name:
      description: The release's name.
      type: str
    namespace:
      description: Its namespace.
      type: str
    revision:
      description: The revision's number, as text.
      type: str
    updated:
      description: When the revision was made.
      type: str
    status:
      description: Such as V(deployed), V(failed) or V(pending-upgrade).
      type: str
    chart:
      description: The chart's name and version, as C(shop-1.0.0).
      type: str
    app_version:
      description: The chart's C(appVersion).
      type: str
    values:
      description: The values.
      type: dict
    manifest:
      description: The objects as they were rendered.
      type: list
      elements: dict
    hooks:
      description: The hooks as they were rendered.
      type: list
      elements: dict
    notes:
      description: The chart's notes, as C(helm get notes) prints them.
      type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.helm_info import describe_release
from ..module_utils._tasks.helm_specs import HELM_INFO_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=HELM_INFO_SPEC, supports_check_mode=True), describe_release)


if __name__ == "__main__":
    main()
