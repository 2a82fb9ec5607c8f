# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: crd_validate
short_description: Find what is wrong with manifests, with a cluster or with CRD files
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Checks manifests against their schemas for unknown fields, wrong types, missing required fields, enums,
    patterns, formats, bounds and duplicate list keys. No message quotes a field's value.
  - With a cluster, a manifest that passes is also sent as a dry-run create, so that the server judges
    CEL rules and the rules of built-in kinds. Nothing is written.
  - Rules that could not be checked are named in a warning. They are not problems.
  - Call it with C(query), since C(lookup) gives a single problem without the list around it.
extends_documentation_fragment:
  - kubeplan.core._connection
options:
  _terms:
    description:
      - Manifests, as dicts, lists, C(*List) objects, or YAML or JSON text of many documents.
      - Text of one line that is not YAML is a file, a folder, a glob or a URL to read manifests from.
      - CRDs among the manifests are used for the custom resources beside them.
    type: list
    elements: raw
    required: true
  src:
    description:
      - CRDs to read in place of a cluster, as a file, a folder, a glob or a URL, or a list of them.
      - A manifest of an API group that they do not define, built-in ones included, is not checked.
    type: raw
  dry_run:
    description: Whether to ask the server as well. That needs the permission to create the object.
    type: bool
    default: true
  unchecked:
    description:
      - What to do about rules that could not be checked.
      - V(list) returns each as an entry whose message begins with C(not checked).
    type: str
    choices: [warn, list, ignore]
    default: warn
notes:
  - A lookup runs on the controller, and sees neither C(module_defaults) nor a task's C(environment).
  - Each manifest is judged as a new object. To judge a change, run M(kubeplan.core.k8s_managed) in check mode.
seealso:
  - plugin: kubeplan.core.crd_schema
    plugin_type: lookup
"""

EXAMPLES = r"""
- name: Check a folder of manifests against the cluster
  ansible.builtin.assert:
    that: problems == []
    fail_msg: "{{ problems }}"
  vars:
    problems: "{{ query('kubeplan.core.crd_validate', 'manifests/') }}"

- name: Check an issuer with no cluster
  ansible.builtin.debug:
    msg: "{{ query('kubeplan.core.crd_validate', issuer, src='cert-manager.yaml') }}"
"""

RETURN = r"""
_list:
  description: The problems, in the order of the manifests. Empty when there are none.
  type: list
  elements: dict
  contains:
    object:
      description: The object's kind, namespace and name.
      type: str
      sample: ClusterIssuer letsencrypt
    path:
      description: The field. Empty for a problem of the whole object.
      type: str
      sample: spec.acme.emial
    message:
      description: What is wrong, with the file and line if the manifest was text.
      type: str
      sample: unknown field; did you mean email?
"""

from typing import Any, ClassVar

from ansible.utils.display import Display

from ..module_utils._core.errors import KubeplanError, combine
from ..module_utils._core.values import Json
from ..module_utils._lookup.check import caveats, check_documents
from ..module_utils._manifests.documents import Document, inline_documents
from ..plugin_utils._actions.lookup import EngineLookup


class LookupModule(EngineLookup):
    own_options: ClassVar[Json] = {
        "dry_run": {"type": "bool", "default": True},
        "unchecked": {"type": "str", "default": "warn", "choices": ["warn", "list", "ignore"]},
    }

    def answer(self, terms: list[Any], options: Json) -> list[Any]:
        if not terms:
            raise KubeplanError("Give the manifests to check before the options. src names their CRDs.")
        documents = self._documents(terms[0] if len(terms) == 1 else terms, "input")
        with self.catalog(options, documents) as catalog:
            verdicts = check_documents(catalog, documents, options["dry_run"])
        for caveat in caveats(verdicts) if options["unchecked"] == "warn" else ():
            Display().warning(caveat)
        return [entry for verdict in verdicts for entry in verdict.entries(options["unchecked"] == "list")]

    def _documents(self, term: Any, name: str) -> list[Document]:
        if isinstance(term, list):
            return [found for index, item in enumerate(term) for found in self._documents(item, f"{name}[{index}]")]
        if isinstance(term, str) and _is_location(term):
            return self.read(term)
        errors: list[KubeplanError] = []
        documents = inline_documents(term, errors, name)
        if errors:
            raise combine(errors)
        return documents


def _is_location(text: str) -> bool:
    return bool(text) and "\n" not in text and ": " not in text and not text.startswith(("{", "[", "---", "#", " "))
