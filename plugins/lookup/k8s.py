# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s
short_description: Read Kubernetes objects, or facts about the cluster
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Gives one object by name, or all that match selectors. Use C(query) to get a list whatever their number.
  - Under C(--check) it reads the cluster as the run's earlier tasks would have left it.
extends_documentation_fragment:
  - kubeplan.core._connection
options:
  kind:
    description: The kind to read. It may be plural, short or in any letter case.
    type: str
  api_version:
    description: The API version, such as C(apps/v1). Without it, a built-in kind is preferred.
    type: str
  resource_name:
    description: The name of one object. Selectors are then ignored.
    type: str
  namespace:
    description: The namespace. Without it, O(resource_name) is looked for in the context's, and a list covers all.
    type: str
  label_selector:
    description: Selectors joined by commas, such as C(app=web,tier!=db).
    type: str
  field_selector:
    description: Selectors joined by commas, such as C(status.phase=Running).
    type: str
  resource_definition:
    description: A manifest, whose API version, kind, name and namespace win over the options.
    type: dict
  src:
    description: A file whose first manifest is used as O(resource_definition).
    type: raw
  cluster_info:
    description: In place of objects, give the server's version or the names of its API groups.
    type: str
    choices: [version, api_groups]
notes:
  - A lookup runs on the controller, and sees neither C(module_defaults) nor a task's C(environment).
  - A Secret comes with its values. Use C(no_log) on a task that could print them.
  - An unknown option draws a warning and is ignored.
seealso:
  - module: kubeplan.core.k8s_info
"""

EXAMPLES = r"""
- name: Use a value of a ConfigMap
  ansible.builtin.debug:
    msg: "{{ lookup('kubeplan.core.k8s', kind='ConfigMap', namespace='shop', resource_name='settings').data.colour }}"

- name: Count the workers
  ansible.builtin.debug:
    msg: "{{ query('kubeplan.core.k8s', kind='Node', label_selector='role=worker') | length }}"
"""

RETURN = r"""
_list:
  description: The objects. A name that does not exist gives none.
  type: list
  elements: raw
"""

from typing import Any, ClassVar

from ansible.utils.display import Display

from ..module_utils._core.errors import KubeplanError, did_you_mean
from ..module_utils._core.values import Json, dig
from ..module_utils._tasks.specs import CONNECTION_SPEC
from ..plugin_utils._actions.lookup import EngineLookup

_TEXTS = ("kind", "api_version", "resource_name", "namespace", "label_selector", "field_selector")


class LookupModule(EngineLookup):
    own_options: ClassVar[Json] = {
        **{name: {"type": "str"} for name in _TEXTS},
        "resource_definition": {"type": "dict"},
        "src": {"type": "raw"},
        "cluster_info": {"type": "str", "choices": ["version", "api_groups"]},
    }

    def run(self, terms: Any, variables: Json | None = None, **kwargs: Any) -> list[Any]:
        """kubernetes.core passes over an option that it does not know, so working playbooks have them."""
        spec = {**CONNECTION_SPEC, **self.own_options}
        known = [name for option, details in spec.items() for name in (option, *details.get("aliases", ()))]
        for name in kwargs.keys() - known:
            Display().warning(f"The k8s lookup has no option {name}, and ignores it.{did_you_mean(name, known)}")
        return super().run(terms, variables, **{name: kwargs[name] for name in known if name in kwargs})

    def answer(self, _terms: list[Any], options: Json) -> list[Any]:
        with self.connect(options) as cluster:
            if options["cluster_info"] == "version":
                return [{"kubernetes": cluster.read("/version")}]
            if options["cluster_info"]:
                return [list(dict.fromkeys(each.group for each in cluster.discovery.resources() if each.group))]
            kind, api_version, namespace, name = self._named(options)
            resource = cluster.discovery.resolve_option(kind, api_version)
            if name:
                found = cluster.get(resource, namespace or cluster.settings.namespace, name)
                return [found] if found else []
            selectors = (options["label_selector"] or "", options["field_selector"] or "")
            return list(cluster.list(resource, namespace or "", *selectors))

    def _named(self, options: Json) -> tuple[str, str | None, str | None, str | None]:
        documents = self.read(options["src"]) if options["src"] else []
        manifest = options["resource_definition"] or (documents[0].body if documents else {})
        if not (kind := manifest.get("kind") or options["kind"]):
            raise KubeplanError("Error: no Kind specified. Give kind, or a manifest as resource_definition or src.")
        return (
            kind,
            manifest.get("apiVersion") or options["api_version"],
            dig(manifest, "metadata", "namespace") or options["namespace"],
            dig(manifest, "metadata", "name") or options["resource_name"],
        )
