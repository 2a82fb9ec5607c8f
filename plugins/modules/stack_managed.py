#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: stack_managed
short_description: Plan and apply charts and manifests as one stack
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Brings a cluster to a set of Helm releases and bundles of manifests, the stack's units. They have one plan and one
    approval, and all of them are checked before the first write.
  - A unit starts as soon as the units that it needs are ready. An object can move between units without being deleted,
    and all pruning comes last.
  - The options for ownership, review and waiting are the units' defaults.
  - Each unit stays an ordinary release or bundle, and one that exists already is taken over as it stands.
requirements:
  - helm 3.15 or later on the host where the task runs, for units with a chart
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._pipeline
attributes:
  check_mode:
    description: Previews every unit on top of the units that it needs. It writes nothing and runs no hook.
    support: full
  diff_mode:
    description: Prints the plan, unit by unit.
    support: full
options:
  name:
    description: The stack's name. It takes lower-case letters, digits, C(-) and C(.).
    type: str
    required: true
  namespace:
    description: Where the ConfigMap that records the stack is kept. It is not the namespace of the units.
    type: str
    default: default
  create_namespace:
    description: Create O(namespace) if it does not exist and no unit creates it.
    type: bool
    default: false
  units:
    description:
      - A map from each unit's name to its options. The name is also that of the release or the bundle, unless the
        unit gives C(release_name) or C(bundle).
      - A unit with C(chart_ref) has the options of M(kubeplan.core.helm_managed). Any other has those of
        M(kubeplan.core.k8s_managed), with C(prune) on. Those for the connection and the approval belong on the task.
      - C(needs) lists the units that must be ready before this one starts. A need for another unit's Namespace or
        CustomResourceDefinition is found by itself.
      - It is required with O(state=present). A null or empty value is an error, and so is a null unit.
    type: raw
  state:
    description: V(absent) removes every unit on the stack's record, dependents first, and then the record.
    type: str
    default: present
    choices: [present, absent]
  prune:
    description:
      - Remove the units that have left O(units). Otherwise they stay, and every plan names them.
      - Their data stays unless O(prune_data=true), and so does a unit that another stack has taken.
    type: bool
    default: false
  only:
    description: Run these units and no others, not even those that they need. No unit is removed.
    type: list
    elements: str
  lock_file:
    description:
      - A file on the controller that M(kubeplan.core.stack_lock) wrote. Each remote chart is installed in the version
        that it names. A chart that it lacks, or whose digest differs, fails the task before any write.
    type: str
  parallel:
    description: How many units may run at once.
    type: int
    default: 16
  wait:
    description: Wait for every unit to be ready. A unit that another one needs is waited for in any case.
    type: bool
    default: false
  wait_timeout:
    description: How long each unit may take to be ready, in seconds or as a duration such as V(10m).
    type: str
  wait_sleep:
    description: For units of manifests, the most seconds between two looks at an object that cannot be watched.
    type: int
    default: 5
  adopt:
    description: For units of manifests, make the objects that exist already ours, so that they can be pruned.
    type: bool
    default: false
  take_ownership:
    description: For units with a chart, take over objects that exist and belong to no unit of this stack.
    type: bool
    default: false
  kube_version:
    description: For units with a chart, and in check mode only, the Kubernetes version to render for, such as V(1.40).
    type: str
  sensitive_values:
    description: For units with a chart, paths of more values to treat as secret.
    type: list
    elements: str
  chdir:
    description: A folder on the controller in which the units' files and O(lock_file) are looked for first.
    type: str
  binary_path:
    description: The helm program to use, in place of the one on C(PATH).
    type: str
  kubeconfig:
    aliases: [kubeconfig_path]
  context:
    aliases: [kube_context]
seealso:
  - module: kubeplan.core.stack_lock
  - module: kubeplan.core.helm_managed
  - module: kubeplan.core.k8s_managed
"""

EXAMPLES = r"""
- name: Bring the cluster to the platform
  kubeplan.core.stack_managed:
    name: platform
    lock_file: platform.lock
    prune: true
    deny: [data-loss]
    units:
      cert-manager:
        chart_ref: oci://registry.example.com/charts/cert-manager
        chart_version: "~1.21"
        namespace: cert-manager
        create_namespace: true
      issuers:
        src: issuers/
        needs: [cert-manager]
      shop:
        kustomize: overlays/production
        namespace: shop
        needs: [issuers]

- name: Upgrade all of it or none of it
  kubeplan.core.stack_managed:
    name: platform
    units: "{{ platform_units }}"
    wait: true
    on_failure: rollback
"""

RETURN = r"""
plan:
  description:
    - The plan of the whole stack, in the form that M(kubeplan.core.k8s_managed) returns.
    - Each of its C(objects) also has C(unit). Its C(units) lists each unit's C(name), C(needs) and C(action), which is
      V(create), V(update), V(unchanged), V(delete), V(kept) or V(skipped).
  returned: once every unit could be planned
  type: dict
units:
  description: By name, what became of each unit that was run or removed. In a preview, what would.
  returned: once every unit could be planned
  type: dict
  contains:
    outcome:
      description: V(unchanged), V(changed), V(failed), V(not_started) or V(rolled_back).
      type: str
    msg:
      description: Why it failed.
      type: str
      returned: if it did
    status:
      description: For a unit with a chart, the release's status as M(kubeplan.core.helm_managed) returns it.
      type: dict
    stdout:
      description: For a unit with a chart, the notes of a revision that this run made.
      type: str
rolled_back:
  description: Whether everything that was to be put back was.
  returned: after a failure with O(on_failure=rollback)
  type: bool
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.stack_managed import manage_stack
from ..module_utils._tasks.stack_specs import STACK_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=STACK_SPEC, supports_check_mode=True), manage_stack)


if __name__ == "__main__":
    main()
