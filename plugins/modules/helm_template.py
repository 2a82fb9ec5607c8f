#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_template
short_description: Render a chart as text or files
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Renders a chart as C(helm template) does, with the options of C(kubernetes.core.helm_template). It needs no cluster.
  - The chart and the values are found as M(kubeplan.core.helm_managed) finds them, so they may be encrypted.
  - The text has its Secrets only if the task has C(register), since it could otherwise only be printed.
    Without it, the whole text is left out if a value is secret.
requirements:
  - helm 3.15 or later, on the host where the task runs
extends_documentation_fragment:
  - kubeplan.core._chart_login
attributes:
  check_mode:
    description: It renders as usual, so that later tasks can be previewed with the text, and writes no file.
    support: full
  diff_mode:
    description: It shows no diff.
    support: none
options:
  chart_ref:
    description:
      - A chart's folder or archive, C(repository/name), an C(oci://) reference, an archive's URL, or a name in
        O(chart_repo_url).
    type: str
    required: true
  chart_repo_url:
    description: The address of the repository that has the chart.
    type: str
  chart_version:
    description: A version or a range of versions. Without it, the latest is taken.
    type: str
  remote_src:
    description: Look for the chart and the values files only on the host where the task runs.
    type: bool
    default: false
  dependency_update:
    description: Fetch the chart's dependencies first. The chart's folder is not written to.
    type: bool
    default: false
    aliases: [dep_up]
  update_repo_cache:
    description: Fetch the indexes of helm's repositories first.
    type: bool
    default: false
  insecure_registry:
    description: Do not verify the certificate of the repository or registry.
    type: bool
    default: false
  plain_http:
    description: Speak HTTP to an OCI registry, and not HTTPS.
    type: bool
    default: false
  release_name:
    description: What templates see as C(.Release.Name). Without it, that is C(release-name).
    type: str
    aliases: [name]
  release_namespace:
    description: What templates see as C(.Release.Namespace). Without it, that is C(default).
    type: str
  values_files:
    description: Files of values. A later one wins over an earlier one.
    type: list
    elements: str
    default: []
  release_values:
    description: Values that win over those of O(values_files).
    type: dict
    default: {}
    aliases: [values]
  set_values:
    description: Values in the form of helm's C(--set) flags. They win over all others.
    type: list
    elements: dict
    suboptions:
      value:
        description: An assignment, such as C(image.tag=1.2).
        type: str
        required: true
      value_type:
        description: Whether it is read as by C(--set), C(--set-string), C(--set-json) or C(--set-file).
        type: str
        default: raw
        choices: [raw, string, json, file]
  include_crds:
    description: Also give the files of the chart's C(crds/).
    type: bool
    default: false
  disable_hook:
    description: Leave the hooks out.
    type: bool
    default: false
  show_only:
    description: Give only these templates, such as C(templates/service.yaml).
    type: list
    elements: str
    default: []
  output_dir:
    description:
      - Write a file for each template under this folder, on the host where the task runs.
      - The task is changed if one of these files was missing or different. Other files there stay.
    type: str
  binary_path:
    description: The helm program to use, in place of the one on C(PATH).
    type: str
seealso:
  - module: kubeplan.core.helm_managed
"""

EXAMPLES = r"""
- name: Render the CRDs and objects of a chart
  kubeplan.core.helm_template:
    chart_ref: charts/shop
    include_crds: true
    values:
      replicas: 2
  register: rendered

- name: Apply them as a bundle
  kubeplan.core.k8s_managed:
    definition: "{{ rendered.stdout }}"
    bundle: shop
"""

RETURN = r"""
stdout:
  description: The rendered documents or, with O(output_dir), the list of files.
  returned: success
  type: str
stderr:
  description: What helm warned of.
  returned: success
  type: str
command:
  description: A helm command that renders the same, apart from the values.
  returned: success
  type: str
rc:
  description: Always V(0), since a failed render fails the task.
  returned: success
  type: int
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.helm_template import HELM_TEMPLATE_SPEC, render_chart


def main() -> None:
    run_as_module(QuietModule(argument_spec=HELM_TEMPLATE_SPEC, supports_check_mode=True), render_chart)


if __name__ == "__main__":
    main()
