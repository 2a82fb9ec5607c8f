#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm
short_description: Manage a Helm release as kubernetes.core.helm does, with a plan
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - This is M(kubeplan.core.helm_managed) under the name that playbooks for C(kubernetes.core.helm) use.
  - RV(status) holds secret values only if the task has C(register), or sets O(reveal_secrets).
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._pipeline
  - kubeplan.core._release
  - kubeplan.core._chart_login
  - kubeplan.core._drop_in.helm
seealso:
  - module: kubeplan.core.helm_managed
"""

EXAMPLES = r"""
- name: Install or upgrade a published chart
  kubeplan.core.helm:
    name: cert-manager
    namespace: cert-manager
    create_namespace: true
    chart_ref: cert-manager
    chart_repo_url: https://charts.jetstack.io
    chart_version: v1.21.1
"""

RETURN = r"""
plan:
  description: What the task changes, or would in check mode, as M(kubeplan.core.k8s_managed) returns it.
  returned: unless nothing could be planned
  type: dict
status:
  description: The release's row in C(helm list), with its values in C(values) and in C(release_values).
  returned: unless nothing could be planned
  type: dict
stdout:
  description: The chart's notes, if a revision was made.
  returned: unless nothing could be planned
  type: str
stderr:
  description: What helm warned of while it rendered.
  returned: unless nothing could be planned
  type: str
command:
  description: The helm command that would do the same, without its values. It is never run.
  returned: unless nothing could be planned
  type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.helm_managed import manage_release
from ..module_utils._tasks.helm_specs import HELM_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=HELM_SPEC, supports_check_mode=True), manage_release)


if __name__ == "__main__":
    main()
