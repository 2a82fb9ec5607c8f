# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: crd_schema
short_description: Get the OpenAPI schema of any kind, from a cluster or from CRD files
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Gives the schema of a built-in or custom kind, with every reference inlined.
  - Where a type contains itself, the inner one is an object that takes any field.
extends_documentation_fragment:
  - kubeplan.core._connection
options:
  _terms:
    description: Kinds. Each may be plural, short, in any letter case, or followed by a dot and its group.
    type: list
    elements: str
    required: true
  api_version:
    description:
      - Any served API version, such as V(autoscaling/v1).
      - Without it, the cluster's preferred version is used, or with O(src) the stored version.
    type: str
  path:
    description:
      - The field whose schema to give, such as V(spec.template.spec.containers).
      - A name passes through a list, so V(containers.image) and V(containers[0].image) are the same.
    type: str
  src:
    description:
      - CRDs to read in place of a cluster, as a file, a folder, a glob or a URL, or a list of them.
        Other objects in them are ignored.
      - A relative path is searched in C(files/), and a file may be vaulted.
    type: raw
notes:
  - A lookup runs on the controller, and sees neither C(module_defaults) nor a task's C(environment).
seealso:
  - plugin: kubeplan.core.crd_validate
    plugin_type: lookup
"""

EXAMPLES = r"""
- name: List the fields of a container
  ansible.builtin.debug:
    msg: "{{ lookup('kubeplan.core.crd_schema', 'Pod', path='spec.containers[0]').properties | list }}"

- name: Show what an ACME issuer requires, with no cluster
  ansible.builtin.debug:
    msg: "{{ lookup('kubeplan.core.crd_schema', 'ClusterIssuer', src='cert-manager.yaml', path='spec.acme').required }}"
"""

RETURN = r"""
_raw:
  description: One OpenAPI v3 schema for each kind.
  type: list
  elements: dict
"""

from typing import Any, ClassVar

from ..module_utils._core.values import Json
from ..module_utils._lookup.describe import describe_schema
from ..plugin_utils._actions.lookup import EngineLookup, kinds_in


class LookupModule(EngineLookup):
    own_options: ClassVar[Json] = {"api_version": {"type": "str"}, "path": {"type": "str"}}

    def answer(self, terms: list[Any], options: Json) -> list[Any]:
        kinds = kinds_in(terms)
        with self.catalog(options, []) as catalog:
            return [describe_schema(catalog, kind, options["api_version"], options["path"]) for kind in kinds]
