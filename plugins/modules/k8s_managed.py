#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_managed
short_description: Plan and apply any Kubernetes object
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Brings objects of any kind to what their manifests declare. C(--check --diff) names each field that will change,
    the run changes exactly that, and a second run does nothing.
  - A field that leaves a manifest leaves the object. Hand-made drift is named with its author and undone.
    Fields that controllers, webhooks and server defaults set are left alone.
  - The whole input is validated before the first write, and written in dependency order.
  - It takes every option of C(kubernetes.core.k8s). Three defaults differ, in O(apply), O(reveal_secrets)
    and O(diff_format). O(compat) puts them back.
  - The annotation C(kubeplan.core/wave) puts an object in a wave, which starts when all lower ones are ready.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._objects
  - kubeplan.core._pipeline
attributes:
  check_mode:
    description: Previews the changes with server-side dry runs, and writes nothing.
    support: full
  diff_mode:
    description: Prints the plan, one line for each changed field.
    support: full
options:
  resource_definition:
    description: Manifests as a dict, a list, a C(*List) object, or YAML or JSON text of any number of documents.
    type: raw
    aliases: [definition, inline]
  src:
    description:
      - A file, a folder, a glob or a URL, or a list of them. The content is never templated.
      - A folder gives every C(.yaml), C(.yml) and C(.json) file below it, hidden ones aside.
      - Paths are searched on the controller, in C(files/) first, and may be vaulted. A path that is not there is
        read on the host where the task runs.
      - A file that SOPS encrypted is decrypted by C(sops), and its values count as sensitive.
    type: raw
  kustomize:
    description:
      - A folder with a kustomization, searched like O(src). It is built by C(kustomize), else by C(kubectl kustomize).
      - Files in it may be vaulted, or encrypted by SOPS.
    type: str
  remote_src:
    description: Look for O(src) and O(kustomize) only on the host where the task runs.
    type: bool
    default: false
  template:
    description:
      - A Jinja template of manifests, searched in C(templates/), or a list of them.
      - Each is a path, or a dict with C(path) and any of C(variable_start_string), C(variable_end_string),
        C(block_start_string), C(block_end_string), C(comment_start_string), C(comment_end_string), C(trim_blocks),
        C(lstrip_blocks) and C(newline_sequence).
    type: raw
  kind:
    description: The kind of manifests that name none. It may be plural, short or in any letter case.
    type: str
  name:
    description: The name of manifests that have none.
    type: str
  namespace:
    description:
      - The namespace of manifests that have none. Without it, the kubeconfig context's is used, else C(default).
      - It also holds the record of O(bundle).
    type: str
  set:
    description:
      - Values by path that override the content of every object, C(metadata.name) and C(metadata.namespace) included.
      - Missing maps are made. A path through a list item applies to the objects that have the item, and fails if
        none has.
    type: dict
  generate_name:
    description: For a manifest with no name, a prefix for a random one. Each run then creates a new object.
    type: str
  append_hash:
    description:
      - Append a hash of a ConfigMap's or Secret's C(data) to its name.
      - The hash is the one that C(kubernetes.core.k8s) makes, which covers neither C(stringData) nor C(binaryData).
    type: bool
    default: false
  label_selectors:
    description:
      - Selectors such as C(app=web). Only manifests with matching labels are applied.
      - With O(state=absent), only objects whose live labels match are deleted. With O(kind) and no name,
        they pick the objects to delete.
    type: list
    elements: str
  state:
    description:
      - V(present) creates or updates, and V(absent) deletes.
      - V(patched) merges the manifest into an existing object, under the manager C(<field_manager>-patch),
        and creates nothing. There, C(null) removes a field.
      - V(released) takes our marks and the bundle's label off an object, and leaves it as it runs.
    type: str
    choices: [present, absent, patched, released]
    default: present
  json_patch:
    description:
      - RFC 6902 operations, with O(state=patched). They are previewed like any change.
      - Removing a map key that is already gone is no change. An append appends on every run.
    type: list
    elements: dict
  adopt:
    description:
      - Make an existing object ours, so that what people and earlier tools added to it is removed.
      - An object that this module created is ours already. Any other is shared, and keeps such fields.
    type: bool
    default: false
  bundle:
    description:
      - A name for the input as a set. It is recorded as an ApplySet in the ConfigMap C(kubeplan-<bundle>),
        in O(namespace). Without that option it is in the context's namespace if an object takes that, else in
        C(default).
      - O(state=absent) with no other input removes the whole bundle, under the rules of O(prune), and
        O(state=released) lets all of it go. With selectors, only its members are picked.
    type: str
  prune:
    description:
      - Delete the members of O(bundle) that have left the input and are ours. A shared one only leaves the bundle.
      - It comes last, and only if all else was read, written and, with O(wait=true), ready. Empty input is refused.
    type: bool
    default: false
  apply:
    description:
      - V(false) merges the manifest into the object as C(kubernetes.core.k8s) does by default. Nothing is removed,
        and an unknown field is a warning.
      - Unset or V(true), dropped fields are removed. Only V(true) may remove what an earlier task of the same run
        declared.
    type: bool
  server_side_apply:
    description: Settings in the form that C(kubernetes.core.k8s) takes. They are ignored with O(apply=false).
    type: dict
    suboptions:
      field_manager:
        description: Used in place of O(field_manager).
        type: str
        required: true
      force_conflicts:
        description: Take fields that others hold at another value. Otherwise O(conflicts) defaults to V(fail).
        type: bool
        default: false
  merge_type:
    description: Merge as with O(apply=false), by the first of these patch types that the kind supports.
    type: list
    elements: str
    choices: [merge, strategic-merge]
  force:
    description:
      - Overwrite the object with the manifest, removing every other field, whoever set it.
        Finalizers and owner references stay. It is ignored with O(apply=true).
    type: bool
    default: false
  continue_on_error:
    description:
      - Go on with the other objects when one fails, and do not fail the task. The object's result has C(error).
      - Nothing is pruned after a failure. A file that cannot be read still fails the task, and so does a failure
        in an input that has waves.
    type: bool
    default: false
  validate:
    description:
      - Check each manifest against the cluster's schema first, and choose how strictly.
      - The server's own validation applies with or without this.
    type: dict
    suboptions:
      fail_on_error:
        description: Fail on a finding. Otherwise it is a warning, and unknown fields are dropped.
        type: bool
      strict:
        description: Whether an unknown field is a finding. Otherwise it is dropped silently.
        type: bool
        default: true
      version:
        description: Accepted and unused. The schema always comes from the cluster.
        type: str
  delete_all:
    description: With O(state=absent) and no name or manifest, delete every object of O(kind) in O(namespace).
    type: bool
    default: false
    aliases: [all]
  delete_options:
    description: Settings for O(state=absent).
    type: dict
    suboptions:
      propagationPolicy:
        description: What happens to the object's dependents. Unset means V(Background).
        type: str
        choices: [Foreground, Background, Orphan]
      gracePeriodSeconds:
        description: Seconds that a Pod gets to stop.
        type: int
      preconditions:
        description: The deletion fails unless the object still has these.
        type: dict
        suboptions:
          resourceVersion:
            description: The expected C(metadata.resourceVersion).
            type: str
          uid:
            description: The expected C(metadata.uid).
            type: str
  reveal_secrets:
    description:
      - Return a Secret's values, and those of O(sensitive_fields), in RV(result). They show nowhere else.
      - The default is V(false), or V(true) under O(compat).
    type: bool
  diff_format:
    description:
      - V(plan) puts the plan's text in RV(diff). V(objects) gives C(before) and C(after) instead.
      - The default is V(plan), or V(objects) under O(compat).
    type: str
    choices: [plan, objects]
  return_objects:
    description:
      - Whether RV(result) holds whole objects, or only their C(apiVersion), C(kind), name and namespace.
      - V(auto) returns whole objects for up to 25, unless several together pass 400,000 characters.
        It leaves out a CustomResourceDefinition's schemas if they pass 10,000 characters.
        With O(reveal_secrets=true) it means V(always).
    type: str
    choices: [auto, always, never]
    default: auto
notes:
  - Paths look like C(spec.replicas), C(metadata.labels["app.kubernetes.io/name"]), C(containers[name=web].image)
    and C(args[0]). In options, C([*]) stands for every item.
  - A local task runs in Ansible's own process. With C(become), C(async), another interpreter or another host it runs
    as a module, with the same results, but about a second slower and with no progress lines while it waits.
  - A preview knows what earlier tasks of the run planned for the same cluster on the same machine. Between the
    controller and a delegate, the two tasks must be for one inventory host and name the same server and CA.
  - Ansible itself prints a loop's item, and from version 2.19 the playbook lines around a failed task. Keep secret
    values in variables or vaulted files, and loop over their names.
seealso:
  - module: kubeplan.core.k8s_info
"""

EXAMPLES = r"""
- name: Install or upgrade an application, and delete what it no longer has
  kubeplan.core.k8s_managed:
    src: manifests/
    namespace: shop
    bundle: shop
    prune: true
    wait: true

- name: Manage one object
  kubeplan.core.k8s_managed:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings, namespace: shop}
      data: {colour: green}

- name: Reuse a file under another name
  kubeplan.core.k8s_managed:
    src: web.yaml
    namespace: shop
    set:
      metadata.name: canary
      spec.template.spec.containers[name=web].image: nginx:1.28

- name: Add a label to an object that something else manages
  kubeplan.core.k8s_managed:
    state: patched
    kind: Namespace
    name: kube-system
    definition:
      metadata:
        labels: {team: platform}

- name: Apply only a plan that was reviewed
  kubeplan.core.k8s_managed:
    src: manifests/
    expect_plan: "{{ kubeplan_plans }}"

- name: Roll out an overlay, and go back if it does not come up
  kubeplan.core.k8s_managed:
    kustomize: overlays/production
    namespace: shop
    bundle: shop
    prune: true
    wait: true
    on_failure: rollback
    deny: [data-loss, privilege]

- name: Remove a whole bundle
  kubeplan.core.k8s_managed:
    bundle: shop
    namespace: shop
    state: absent
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode.
  returned: unless the input could not be planned
  type: dict
  contains:
    id:
      description: Equal in check mode and in the run, given the same input and the same live values.
      type: str
    server:
      description: The API server's URL.
      type: str
    summary:
      description: The counts C(to_create), C(to_update), C(to_replace), C(to_delete), C(unchanged) and, if any,
        C(unknown).
      type: dict
    risks:
      description: What a reviewer should see, worst first. Each has C(rule), C(kind), C(namespace), C(name), C(path)
        and C(message).
      type: list
      elements: dict
    warnings:
      description: The task's warnings, the server's among them.
      returned: when there are any
      type: list
      elements: str
    phases:
      description: Each has a C(title), the number of its C(objects), and whether the run C(waits) for them.
      returned: with waves or hooks
      type: list
      elements: dict
    shortened:
      description:
        - The plan was cut to fit an AWX event, as C(truncated), C(changes_omitted) and C(risks_omitted) show.
        - The report of the callback P(kubeplan.core.plan#callback) has all of it.
      returned: in very large plans
      type: bool
    objects:
      description: Every object in the order of execution, unchanged ones included.
      type: list
      elements: dict
      contains:
        api_version:
          description: The object's API version.
          type: str
        kind:
          description: The object's kind.
          type: str
        namespace:
          description: The object's namespace, or C(null).
          type: str
        name:
          description: The object's name.
          type: str
        action:
          description: V(create), V(update), V(replace), V(delete), V(unchanged), or V(unknown) if it may not be read.
          type: str
        wave:
          description: The object's wave. It is C(null) for what comes before every wave.
          type: int
        verified:
          description: V(server) if the server confirmed it, V(schema) if only the content was validated, or V(none).
          type: str
        changes:
          description:
            - The changed leaves, each with C(op) (V(add), V(remove) or V(update)), C(path), C(before), C(after)
              and C(set_by). A new CustomResourceDefinition lists none.
            - When the changes of all objects pass 250,000 characters, long values are cut and marked C(truncated).
          type: list
          elements: dict
        changes_omitted:
          description: The number of changes that are not listed. Those of new objects go first.
          returned: in very large plans
          type: int
        undeclared:
          description: What others than known controllers added and is kept, each with C(path) and C(set_by).
          type: list
          elements: dict
        takes:
          description: What the cluster deletes along with the object, each with C(group), C(kind), C(namespace) and
            C(name). C(cascade) beside it is the deletion's propagation policy.
          returned: when a deletion takes something along
          type: list
          elements: dict
        note:
          description: What else a reviewer should know, such as that Pods restart or which field is immutable.
          returned: when there is something to say
          type: str
        outcome:
          description: V(done), V(failed), or V(pending) if the run stopped before it.
          returned: for a changed object, outside check mode
          type: str
rolled_back:
  description: Whether the rollback went through. The message names what it left.
  returned: when the task fails while writing or waiting, with O(on_failure=rollback)
  type: bool
rollback:
  description: The rollback's own plan and outcomes, in the form of RV(plan).
  returned: when a rollback was tried
  type: dict
exists:
  description: Whether the object that could not be planned is on the cluster.
  returned: when an object could not be planned
  type: bool
result:
  description:
    - The object as the server returned it, with a Secret's values masked.
    - For several objects, C(results) holds each one's C(changed), C(result) and C(method), in the input's order.
    - A deletion by O(label_selectors) alone returns a list.
  returned: unless the input could not be planned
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
  description:
    - The plan's text in C(prepared), or with O(diff_format=objects) the differing parts in C(before) and C(after).
  returned: in diff mode
  type: raw
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.specs import MANAGED_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=MANAGED_SPEC, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
