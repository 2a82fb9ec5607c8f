# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: api_resource
short_description: Find how a cluster serves a kind
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Gives the API version, names, scope and verbs of any kind, built-in or custom.
  - It fails for a kind that the cluster does not serve, naming the nearest one.
extends_documentation_fragment:
  - kubeplan.core._connection
options:
  _terms:
    description: Kinds. Each may be plural, short, in any letter case, or followed by a dot and its group.
    type: list
    elements: str
    required: true
  api_version:
    description: The API version to look in. Without it, the cluster's preferred version is given.
    type: str
  src:
    description:
      - CRDs to answer from in place of a cluster, as a file, a folder, a glob or a URL, or a list of them.
    type: raw
notes:
  - A lookup runs on the controller, and sees neither C(module_defaults) nor a task's C(environment).
seealso:
  - plugin: kubeplan.core.crd_schema
    plugin_type: lookup
"""

EXAMPLES = r"""
- name: Show the version in which autoscalers are served
  ansible.builtin.debug:
    msg: "{{ lookup('kubeplan.core.api_resource', 'hpa').api_version }}"

- name: Tell whether Gateway API is installed
  ansible.builtin.debug:
    msg: "{{ query('kubeplan.core.api_resource', 'HTTPRoute', errors='ignore') | length > 0 }}"
"""

RETURN = r"""
_raw:
  description: One dict for each kind.
  type: list
  elements: dict
  contains:
    api_version:
      description: The group and version, as a manifest has them.
      type: str
    group:
      description: The API group, which is empty for the core kinds.
      type: str
    version:
      description: The version alone.
      type: str
    kind:
      description: The kind, as a manifest has it.
      type: str
    plural:
      description: The name in URLs and in RBAC rules.
      type: str
    namespaced:
      description: Whether its objects live in namespaces.
      type: bool
    verbs:
      description: What the server can do with the kind, whatever this account may do.
      type: list
      elements: str
    short_names:
      description: The abbreviations that kubectl takes.
      type: list
      elements: str
"""

from typing import Any, ClassVar

from ..module_utils._core.values import Json
from ..module_utils._lookup.describe import describe_resource
from ..plugin_utils._actions.lookup import EngineLookup, kinds_in


class LookupModule(EngineLookup):
    own_options: ClassVar[Json] = {"api_version": {"type": "str"}}

    def answer(self, terms: list[Any], options: Json) -> list[Any]:
        kinds = kinds_in(terms)
        with self.catalog(options, []) as catalog:
            return [describe_resource(catalog, kind, options["api_version"]) for kind in kinds]
