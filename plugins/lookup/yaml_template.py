# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: yaml_template
short_description: Render manifests from a template that needs no quoting
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - >-
    Renders a template of YAML documents as P(ansible.builtin.template#lookup) does, except that each expression becomes
    one YAML value. A list stays a list, the text C(no) stays a text, and no character in a variable can change the
    manifest around it. So an expression must be a whole key or value. Join texts inside it, with C(~).
  - A field whose value is null, or an expression's empty text, list or dict, is left out. Zero and false stay.
  - The key C($merge) lays its dict over the fields before it, as P(kubeplan.core.merge_patch#filter) does.
  - Keyword arguments become variables of the template.
options:
  _terms:
    description: Templates, which are looked for in C(templates/).
    type: list
    elements: str
    required: true
notes:
  - Expressions in a file that the template includes or imports are written as they are.
  - A macro gives text. Pass it through C(from_yaml) to use it as a value.
"""

EXAMPLES = r"""
# templates/settings.yml.j2:
#
#   apiVersion: v1
#   kind: ConfigMap
#   metadata:
#     name: {{ app.name ~ '-settings' }}
#     labels: {{ app.labels }}
#   data:
#     greeting: {{ app.greeting }}
#     $merge: {{ app.more_settings }}
- name: Apply the settings
  kubeplan.core.k8s_managed:
    definition: "{{ query('kubeplan.core.yaml_template', 'settings.yml.j2', app=shop) }}"
"""

RETURN = r"""
_list:
  description: The documents of all the templates.
  type: list
  elements: raw
"""

import os
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from jinja2 import TemplateSyntaxError

from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json
from ..module_utils._manifests.files import not_found
from ..plugin_utils._ansible.plain import plain
from ..plugin_utils._ansible.private_api import loader_of, render, templar_of
from ..plugin_utils._inputs.files import read_text, search_folders
from ..plugin_utils._roles.yaml_template import documents, with_quoted_expressions


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Json | None = None, **kwargs: Any) -> list[Any]:
        found = []
        for name in plain(terms):
            try:
                found += self._documents(str(name), {**(variables or {}), **kwargs})
                continue
            except (KubeplanError, TemplateSyntaxError) as error:
                message = f"{name}: {error}"
            # Raised out here, or Ansible would print the message again as the cause.
            raise AnsibleLookupError(message)
        return found

    def _documents(self, name: str, variables: Json) -> list[Any]:
        search_path = [*plain(variables.get("ansible_search_path") or []), loader_of(self).get_basedir()]
        folders = search_folders(search_path, "templates")
        path = next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), None)
        if path is None:
            raise not_found("template", name, folders)
        source = with_quoted_expressions(read_text(path, loader_of(self)))
        scope = {"searchpath": [os.path.dirname(path), *folders], "available_variables": variables}
        # The comment keeps Ansible from taking a lone value for the result itself.
        return documents(plain(render(templar_of(self), f"{source}\n# end\n", {}, **scope)))
