# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options for ownership, review and rollouts, which k8s_managed and helm_managed share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  undeclared:
    description: What happens to fields that people and earlier tools added to an object that is ours.
    type: str
    choices: [remove, keep]
    default: remove
  hand_managers:
    description:
      - Field manager names or globs that count as a person's edit, beside those of kubectl, consoles and other
        well-known clients.
    type: list
    elements: str
  ignore_fields:
    description: Paths that are set when the object is created, and left alone afterwards.
    type: list
    elements: str
  sensitive_fields:
    description:
      - Paths whose values are masked like a Secret's data, such as C(spec.containers[*].env[name=TOKEN].value).
      - A path that matches nothing draws a warning.
    type: list
    elements: str
  conflicts:
    description:
      - What happens to a declared field that a controller or another applier holds at another value.
      - V(take), which unset means, sets it with a warning. V(yield) leaves it, and V(fail) stops before any write.
    type: str
    choices: [take, yield, fail]
  field_manager:
    description: The name under which the declared fields are recorded in C(managedFields).
    type: str
    default: kubeplan
  on_immutable:
    description:
      - What happens when a change needs a new object. V(fail) names the field, in check mode too.
      - V(replace) deletes and recreates the object, once the server has accepted the new one in a dry run.
      - A PersistentVolumeClaim, PersistentVolume, CustomResourceDefinition or Namespace needs
        V(replace_with_data_loss), and so does an object whose claims would go with it.
      - If a StatefulSet's C(volumeClaimTemplates) only grow, V(replace) grows its claims and keeps its Pods.
    type: str
    choices: [fail, replace, replace_with_data_loss]
    default: fail
  prune_data:
    description:
      - Let pruning delete Namespaces, CustomResourceDefinitions, PersistentVolumeClaims, PersistentVolumes and
        objects whose claims would go with them. Otherwise they are kept, with a warning.
      - Let a change to a CustomResourceDefinition drop values that its resources hold. Otherwise the task fails, or
        leaves the definition as it is if that comes from a chart's C(crds/) folder.
    type: bool
    default: false
  expect_plan:
    description:
      - Approved plan ids. If the fresh plan has changes and another id, the task shows it and fails before any write.
      - Each task adds its id to the C(kubeplan_plans) statistic, which AWX hands to the next workflow node.
      - An empty list allows no change. Null means not given, and draws a warning.
      - The alias is for roles. Its value wins, and omitting it leaves the caller's C(module_defaults) in force.
    type: list
    elements: str
    aliases: [role_expect_plan]
  expect_report:
    description:
      - The JSON report of a reviewed preview, or else E(KUBEPLAN_EXPECT_REPORT). Each task is held to its ids.
      - Before the run's first write to a cluster, all that the report changes there is checked to be as reviewed.
    type: str
  deny:
    description:
      - Rules whose risks fail the task before any write, in check mode too. A null is an error.
      - The rules are V(data-loss), V(delete), V(replace), V(privilege), V(rbac), V(exposure), V(admission), V(drift),
        V(held), V(exec), V(evict), V(scale-down), V(image) and V(restart).
    type: list
    elements: str
  allow:
    description: Exceptions to O(deny). Each field is an optional glob. An entry with a null field allows nothing.
    type: list
    elements: dict
    suboptions:
      rule:
        description: The rule's name.
        type: str
      kind:
        description: The object's kind.
        type: str
      namespace:
        description: The object's namespace.
        type: str
      name:
        description: The object's name.
        type: str
  unreadable:
    description:
      - V(skip) lets a preview pass over the objects that the account may not read. Their action is V(unknown).
      - A run that is no preview fails on them in any case.
    type: str
    choices: [fail, skip]
    default: fail
  on_failure:
    description:
      - What happens after a failed write, wave or wait. V(rollback) puts back what this task changed, and waits for
        that too. The task still fails.
      - A rollback deletes no claim, volume, Namespace or CustomResourceDefinition, runs no Job again, overwrites
        nobody's later change, and names what it left.
    type: str
    choices: [stop, rollback]
    default: stop
  lock_timeout:
    description:
      - Seconds to wait while another run writes the same bundle or release. The task then plans afresh.
      - The lock of a killed run lapses within a minute.
    type: int
    default: 300
  restart_on_change:
    description:
      - Restart a workload of the input when the content of a ConfigMap or Secret of the input that it uses changes.
      - Turning this on or off restarts nothing.
    type: bool
    default: false
  wait_rules:
    description:
      - When objects of a kind are ready or have failed, in place of what is built in.
      - Each rule has C(kind) and C(ready), and may have C(api_version) and C(failed). C(ready) and C(failed) map field
        paths to values.
    type: list
    elements: dict
"""
