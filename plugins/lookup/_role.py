# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: _role
short_description: Private to the collection's roles
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Checks a role's variables, and builds its manifests and task options from them.
  - Its interface may change in any release, so playbooks must not use it.
options:
  _terms:
    description: The role's name.
    type: list
    elements: str
    required: true
  objects:
    description: Return the manifests or their sources, which may hold secrets, in place of the task options.
    type: bool
    default: false
  api_services:
    description: The cluster's APIServices, for the role that grants access to their groups.
    type: list
    elements: dict
"""

RETURN = r"""
_raw:
  description: The manifests, or one dict of task options with the C(problems) that were found.
  type: list
  elements: raw
"""

from typing import Any

from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..module_utils._core.values import Json
from ..plugin_utils._plain import plain
from ..plugin_utils._roles.tasks import Role


class LookupModule(LookupBase):
    """A lookup and not a filter, since Ansible never templates what a lookup returns."""

    def run(self, terms: list[Any], variables: Json, objects: bool = False, **facts: Any) -> list[Any]:
        role = Role(str(terms[0]))
        given = {name: variables[name] for name in (*role.options, "kubeplan_plans") if name in variables}
        task = role.task(_without_omitted(plain(self._templar.template(given))), **plain(facts))
        manifests, warnings = task.pop("objects", []), task.pop("warnings")
        if objects:
            return manifests
        for warning in warnings + role.misspellings(variables):
            Display().warning(warning)
        return [task]


def _without_omitted(value: Any) -> Any:
    """Up to 2.18, `omit` leaves a placeholder in variables."""
    if isinstance(value, list):
        return [_without_omitted(item) for item in value if not _is_omitted(item)]
    if isinstance(value, dict):
        return {key: _without_omitted(item) for key, item in value.items() if not _is_omitted(item)}
    return value


def _is_omitted(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("__omit_place_holder__")
