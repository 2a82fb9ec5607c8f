# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kustomize
short_description: Build a kustomization
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Gives what C(kustomize build) prints or, if only kubectl is installed, C(kubectl kustomize).
  - It decrypts nothing. For files under Ansible Vault or SOPS, use the option C(kustomize) of
    M(kubeplan.core.k8s_managed), which also masks their values.
options:
  dir:
    description:
      - The folder with the kustomization, or a git URL.
      - A relative path is looked for in the current folder, then in C(files/) and beside the playbook.
    type: str
    default: .
  binary_path:
    description: The program to use, whose name has C(kustomize) or C(kubectl) in it.
    type: str
  opt_dirs:
    description: More folders in which to look for the program.
    type: list
    elements: str
  enable_helm:
    description: Let the kustomization render Helm charts.
    type: bool
    default: false
  environment:
    description: More variables for the program, as a dict or as C(NAME=value) pairs with spaces between them.
    type: raw
    default: {}
"""

EXAMPLES = r"""
- name: Apply an overlay
  kubeplan.core.k8s:
    definition: "{{ lookup('kubeplan.core.kustomize', dir='overlays/production') }}"
"""

RETURN = r"""
_list:
  description: The manifests, as one YAML text.
  type: list
  elements: str
"""

import os
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json
from ..module_utils._sources.kustomize import without_quoted_input
from ..module_utils._sources.programs import find_program, run_program
from ..plugin_utils._ansible.plain import plain
from ..plugin_utils._ansible.private_api import loader_of
from ..plugin_utils._inputs.files import search_folders


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Json | None = None, **kwargs: Any) -> list[Any]:
        self.set_options(direct=kwargs)
        search_path = [*plain((variables or {}).get("ansible_search_path") or []), loader_of(self).get_basedir()]
        try:
            return [_build(plain(self.get_options()), ["", *search_folders(search_path)])]
        except KubeplanError as error:
            message = str(error)
        # Raised out here, or Ansible would print the message again as the cause.
        raise AnsibleLookupError(message)


def _build(options: Json, folders: list[str]) -> str:
    if not options["dir"] or options["dir"].startswith("-"):
        raise KubeplanError("dir takes a folder or a git URL.")
    source = next(filter(os.path.isdir, (os.path.join(each, options["dir"]) for each in folders)), options["dir"])
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), *(options["opt_dirs"] or ())])
    names = [options["binary_path"]] if options["binary_path"] else ["kustomize", "kubectl"]
    program = find_program(names, {"PATH": path}, "build a kustomization")
    verb = "kustomize" if "kubectl" in os.path.basename(program) else "build"
    flags = ["--enable-helm"] if options["enable_helm"] else []
    done = run_program([program, verb, source, *flags], {**os.environ, **_variables(options["environment"] or {})})
    if done.status:
        said = done._replace(stderr=without_quoted_input(done.stderr)).complaint()
        raise KubeplanError(f"kustomize command failed. exit code: {done.status}, error: {said}")
    return done.stdout.decode(errors="replace")


def _variables(given: Any) -> dict[str, str]:
    if isinstance(given, str) and all("=" in pair[1:] for pair in given.split()):
        given = dict(pair.split("=", 1) for pair in given.split())
    if not isinstance(given, dict):
        raise KubeplanError("environment takes a dict, or NAME=value pairs with spaces between them.")
    return {name: str(value) for name, value in given.items()}
