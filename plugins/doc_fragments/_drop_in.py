# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the modules with kubernetes.core's names share, or take from the modules that they adapt."""

from __future__ import annotations

import yaml

from ..module_utils._tasks.drop_in_specs import REVIEW_OPTIONS
from ..modules import helm_managed, k8s_managed
from . import _pipeline


def _borrowed(documentation: str) -> str:
    """A module's own options, and what goes with them, as a fragment."""
    doc = yaml.safe_load(documentation)
    return yaml.safe_dump({key: doc[key] for key in ("options", "attributes", "requirements", "notes") if key in doc})


def _review_options() -> str:
    options = yaml.safe_load(_pipeline.ModuleDocFragment.DOCUMENTATION)["options"]
    return yaml.safe_dump({"options": {name: options[name] for name in REVIEW_OPTIONS}})


class ModuleDocFragment:
    K8S = _borrowed(k8s_managed.DOCUMENTATION)

    HELM = _borrowed(helm_managed.DOCUMENTATION)

    PLANNING = rf"""
attributes:
  check_mode:
    description: Returns the plan, and changes nothing.
    support: full
  diff_mode:
    description: Shows what changes.
    support: full
{_review_options()}"""

    READING = r"""
attributes:
  check_mode:
    description: It only reads. A preview shows it the cluster as earlier tasks would have left it.
    support: full
  diff_mode:
    description: It changes nothing, so there is no diff.
    support: N/A
    details: Only reads.
options: {}
"""

    OBJECT = r"""
options:
  api_version:
    description: The API version, such as C(apps/v1). Without it, a built-in kind is preferred.
    type: str
    aliases: [api, version]
  kind:
    description: The kind. It may be plural, short or in any letter case.
    type: str
  name:
    description: The name of one object. Without it or a selector, every object of O(kind) in O(namespace) is meant.
    type: str
  namespace:
    description: The namespace. Without it, O(name) is looked for in the context's, and selectors pick from all.
    type: str
  label_selectors:
    description: Selectors such as C(app=web), in place of O(name). All must match.
    type: list
    elements: str
"""

    CONTAINER = r"""
options:
  namespace:
    description: The Pod's namespace.
    type: str
    required: true
  pod:
    description: The Pod's name.
    type: str
    required: true
  container:
    description: The container's name. A command goes to the Pod's first by default, and a copy to its only one.
    type: str
"""
