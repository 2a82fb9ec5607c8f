#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_managed
short_description: Plan and apply a Helm release
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Installs, upgrades, rolls back or uninstalls a release. C(--check --diff) names each field that will change and each
    hook that will run, the run does exactly that, and a second run does nothing.
  - Helm only renders the chart. Its objects are planned and applied as M(kubeplan.core.k8s_managed) does, so hand-made
    drift is named and undone, and nothing is written until all is valid.
  - It leaves a real release, which Helm 3 and 4 can go on with. A release that Helm made is taken over as it stands.
  - It takes every option of C(kubernetes.core.helm).
requirements:
  - helm 3.15 or later, on the host where the task runs
extends_documentation_fragment:
  - kubeplan.core._chart_login
  - kubeplan.core._connection
  - kubeplan.core._pipeline
  - kubeplan.core._release
attributes:
  check_mode:
    description: Previews the changes with server-side dry runs. It writes nothing to the cluster and runs no hook.
    support: full
  diff_mode:
    description: Prints the plan, one line for each changed field.
    support: full
options:
  release_state:
    description: V(absent) uninstalls the release. CRDs from C(crds/) and objects with the resource policy C(keep) stay.
    type: str
    default: present
    choices: [present, absent]
    aliases: [state]
  revision:
    description:
      - Go back to this stored revision, as C(helm rollback) does. The chart and the values are then not read.
      - Nothing changes if the release already is what that revision was.
    type: int
  chart_ref:
    description:
      - A chart's folder or archive, C(repository/name), an C(oci://) reference, an archive's URL, or a name in
        O(chart_repo_url). Required unless O(revision) is given or O(release_state=absent).
      - A path is searched on the controller, in C(files/) first, and its files may be vaulted. A path that is not
        there is read on the host where the task runs.
    type: str
  chart_repo_url:
    description: The URL of the chart repository that has O(chart_ref).
    type: str
  chart_version:
    description:
      - The version of a published chart, or a range. The default is the latest.
      - An exact version is downloaded once, into C(~/.cache/kubeplan/charts), or under E(KUBEPLAN_CACHE_DIR).
    type: str
  remote_src:
    description: Read the chart and the values files on the host where the task runs, without looking on the controller.
    type: bool
    default: false
  dependency_update:
    description:
      - Fetch the dependencies that a local chart lists, and use them in place of those in its C(charts/).
      - The chart's folder is not written to.
    type: bool
    default: false
    aliases: [dep_up]
  update_repo_cache:
    description: Run C(helm repo update) first, in check mode too, and download a cached chart again.
    type: bool
    default: false
  insecure_skip_tls_verify:
    description: Do not verify the certificate of the chart's repository or registry.
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
  plain_http:
    description: Reach an OCI registry over HTTP.
    type: bool
    default: false
  values_files:
    description:
      - Files or URLs with values. A later one wins over an earlier one, and O(release_values) over all.
      - They are searched as O(chart_ref) is. One that is vaulted or encrypted with SOPS is decrypted in memory,
        and its values are secret.
    type: list
    elements: str
    default: []
  release_values:
    description: The values.
    type: dict
    default: {}
    aliases: [values]
  set_values:
    description:
      - Values as helm's C(--set) flags take them. They win over O(release_values).
      - Except for V(file), they stand on helm's command line, which other users of the host can see.
    type: list
    elements: dict
    suboptions:
      value:
        description: Such as C(image.tag=1.28), or C(config=app.ini) for a file. V(raw) may have a shell's quotes.
        type: str
        required: true
      value_type:
        description:
          - Stands for C(--set), C(--set-string), C(--set-json) or C(--set-file).
          - A file is searched as O(values_files) are.
        type: str
        default: raw
        choices: [raw, string, json, file]
  reset_values:
    description: Take no value from the previous revision. While this is on, the next two options have no effect.
    type: bool
    default: true
  reuse_values:
    description: Lay the task's values over the previous revision's, and keep that revision's chart defaults.
    type: bool
  reset_then_reuse_values:
    description: Lay the task's values over the previous revision's, with the new chart's defaults.
    type: bool
    default: false
  post_renderer:
    description:
      - A program that gets the rendered manifest on its standard input and prints the one to use. Hooks bypass it.
      - It runs on the host where the task runs, on every run, and more than once. A name that is no program is passed
        to Helm 4 as that of a plugin.
    type: str
  skip_crds:
    description: Leave out the chart's C(crds/) folders. Otherwise they are planned on every run, and never deleted.
    type: bool
    default: false
  kube_version:
    description:
      - Preview the chart for this Kubernetes version, such as V(1.40), in place of the cluster's own. Put it in quotes.
      - The task fails if the chart's C(kubeVersion) rules it out, or if the chart still uses an API that the server
        says will be gone by then.
      - It works only in check mode.
    type: str
  skip_schema_validation:
    description: Do not check the values against the chart's schema.
    type: bool
    default: false
  validate:
    description:
      - How strictly the rendered objects are held to the cluster's schema.
      - Without it an unknown field is an error. With O(validate.fail_on_error=false) it is dropped with a warning.
    type: dict
    suboptions:
      fail_on_error:
        description: Fail on a finding. Otherwise it is a warning.
        type: bool
      strict:
        description: Whether an unknown field is a finding. Otherwise it is dropped silently.
        type: bool
        default: true
      version:
        description: It has no effect. The schema always comes from the cluster.
        type: str
  disable_hook:
    description: Run no hook.
    type: bool
    default: false
  create_namespace:
    description: Create O(release_namespace) at the first install, if it does not exist.
    type: bool
    default: false
  take_ownership:
    description: Take over existing objects that are not this release's. Without it, such an object fails the task.
    type: bool
    default: false
  force:
    description: The same as O(conflicts=take) with O(undeclared=remove), which are the defaults.
    type: bool
    default: false
  force_conflicts:
    description: The same as O(conflicts=take), which is the default.
    type: bool
    default: false
  server_side:
    description: Accepted so that a task can be moved over as it is. It has no effect.
    type: str
    choices: [auto, "true", "false"]
  replace:
    description: Accepted so that a task can be moved over as it is. The name of an uninstalled release is always free.
    type: bool
    default: false
  purge:
    description: With O(release_state=absent), also delete the release's history.
    type: bool
    default: true
  history_max:
    description:
      - How many revisions to keep. V(0) keeps all. The deployed one always stays.
      - The default is E(HELM_MAX_HISTORY), or else 10.
    type: int
  atomic:
    description: The same as O(on_failure=rollback) with O(wait=true).
    type: bool
    default: false
  wait:
    description: Wait until the release's objects are ready, or gone. Hooks are waited for in any case.
    type: bool
    default: false
  timeout:
    description:
      - How long to wait for a hook or for the objects, as C(90s) or C(1h30m).
      - The default is 5 minutes. V(0s) sets no limit.
    type: str
  wait_timeout:
    description: Another name for O(timeout). Give one of them.
    type: str
  binary_path:
    description: The helm program, in place of the one on E(PATH).
    type: str
seealso:
  - module: kubeplan.core.helm_info
  - module: kubeplan.core.k8s_managed
"""

EXAMPLES = r"""
- name: Install or upgrade a published chart
  kubeplan.core.helm_managed:
    name: cert-manager
    namespace: cert-manager
    create_namespace: true
    chart_ref: cert-manager
    chart_repo_url: https://charts.jetstack.io
    chart_version: v1.21.1
    values:
      crds: {enabled: true}

- name: Roll out a chart from files/, and undo it if it does not become ready
  kubeplan.core.helm_managed:
    name: shop
    namespace: shop
    chart_ref: charts/shop
    values_files: [production.yaml, production.sops.yaml]
    atomic: true
    timeout: 10m

- name: Go back to revision 4
  kubeplan.core.helm_managed:
    name: shop
    namespace: shop
    revision: 4

- name: Uninstall
  kubeplan.core.helm_managed:
    name: shop
    namespace: shop
    state: absent
"""

RETURN = r"""
plan:
  description:
    - What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
    - C(revision) says in one line what happens to the release itself, if anything does.
    - A hook that runs is an entry of C(objects) with its event in C(hook).
  returned: unless the release could not be planned
  type: dict
diff:
  description: The plan's text, in C(prepared).
  returned: in diff mode
  type: dict
status:
  description:
    - The release's row in C(helm list), with C(name), C(namespace), C(revision), C(updated), C(status), C(chart)
      and C(app_version), and its C(values), also as C(release_values), with secrets masked.
      It is null if there is no release.
    - In check mode it holds only C(values.current) and C(values.declared).
  returned: unless the release could not be planned
  type: dict
stdout:
  description: The chart's notes, with secrets masked, if a revision was made.
  returned: unless the release could not be planned
  type: str
stderr:
  description: What helm warned of while it rendered.
  returned: unless the release could not be planned
  type: str
command:
  description: The helm command that would do the same, without its values. It is never run.
  returned: unless the release could not be planned
  type: str
rolled_back:
  description: Whether what the task had changed was put back.
  returned: after a failure with O(atomic=true) or O(on_failure=rollback)
  type: bool
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.helm_managed import manage_release
from ..module_utils._tasks.helm_specs import HELM_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=HELM_SPEC, supports_check_mode=True), manage_release)


if __name__ == "__main__":
    main()
