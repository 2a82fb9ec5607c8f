#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: deployed_info
short_description: List the releases, bundles and stacks on a cluster
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Says what is installed, who changed it last and from which commit, and which of its objects people have edited or
    put on hold.
  - It reads the records on the cluster, so it needs no repository and no C(helm) program. It also lists the releases
    that Helm itself made.
  - It returns no values of a chart and no content of an object.
  - The playbook C(kubeplan.core.status) prints the answers of several clusters as one table.
extends_documentation_fragment:
  - kubeplan.core._connection
attributes:
  check_mode:
    description: It only reads. In a preview it sees the cluster as the earlier tasks would have left it.
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
    details: Only reads.
options:
  namespaces:
    description: The namespaces whose records are read. Without any, it looks in all.
    type: list
    elements: str
  hand_managers:
    description: More field managers that are people's tools, as globs. C(kubectl), C(k9s) and the like are known.
    type: list
    elements: str
notes:
  - Edits are read from C(managedFields), which does not show a field or an object that someone has deleted. A preview
    of the playbook finds those too.
  - Helm keeps its records in Secrets, so an account must be allowed to list Secrets to see releases.
seealso:
  - module: kubeplan.core.helm_info
"""

EXAMPLES = r"""
- name: List what is installed
  kubeplan.core.deployed_info:
    namespaces: [shop, monitoring]
  register: installed

- name: Name what people have edited
  ansible.builtin.debug:
    msg: "{{ installed.deployed | selectattr('edited') | map(attribute='name') }}"
"""

RETURN = r"""
deployed:
  description: One entry for each release, bundle and stack, by name. What is not known, or does not apply, is null.
  returned: success
  type: list
  elements: dict
  contains:
    type:
      description: V(release), V(bundle) or V(stack).
      type: str
    name:
      description: Its name.
      type: str
    namespace:
      description: The namespace of its record.
      type: str
    chart:
      description: The name of a release's chart.
      type: str
    chart_version:
      description: The chart's version in the release's last revision, even if that failed.
      type: str
    app_version:
      description: The chart's C(appVersion).
      type: str
    revision:
      description: The number of a release's last revision.
      type: int
    status:
      description:
        - For a release, Helm's status, such as V(deployed), V(failed) or V(pending-upgrade).
        - A bundle is V(deployed), or V(failed) from a run that failed midway until one succeeds.
        - A bundle or a stack is V(pending) while a run writes it, and after that run was killed.
        - Otherwise a stack has the first status among its units that is not V(deployed).
        - It is V(damaged) if the record cannot be read.
      type: str
    problem:
      description: What is wrong with a damaged record.
      type: str
    stack:
      description: The name of the stack that has it as a unit.
      type: str
    updated:
      description: When it was last changed, in UTC.
      type: str
    by:
      description: The cluster's user that made that change.
      type: str
    commit:
      description: The commit that the change was made from.
      type: str
    plan_id:
      description: The id of that change's plan.
      type: str
    edited:
      description:
        - The objects in which a person has set a field. A stack has those of its units.
        - Each has C(api_version), C(kind), C(namespace), C(name), the person's C(managers), the time C(updated), and
          the paths of up to 20 C(fields).
      type: list
      elements: dict
    held:
      description: The objects on hold, each with C(api_version), C(kind), C(namespace), C(name) and C(reason).
      type: list
      elements: dict
    unread:
      description: The kinds that could not be listed, whose edits and holds are therefore not known.
      type: list
      elements: str
server:
  description: The address of the cluster that was read.
  returned: success
  type: str
gaps:
  description: What the answer lacks because something could not be listed, in sentences.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.deployed_info import DEPLOYED_INFO_SPEC, list_deployed


def main() -> None:
    run_as_module(QuietModule(argument_spec=DEPLOYED_INFO_SPEC, supports_check_mode=True), list_deployed)


if __name__ == "__main__":
    main()
