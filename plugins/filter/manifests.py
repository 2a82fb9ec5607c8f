# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Filters for templates that write manifests. Each is documented in the YAML file of its name."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import yaml
from ansible.utils.display import Display
from jinja2 import pass_context

from ..module_utils._core.paths import printable
from ..module_utils._merge.merging import json_merge
from ..plugin_utils._ansible.plain import plain


class _Quoting(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')


_Quoting.add_representer(str, _Quoting.represent_text)


def to_field(value: Any, keep_zero: bool = False) -> str:
    """Not JSON, whose escapes for emoji and whose 1e-07 a YAML reader refuses or misreads."""
    value = plain(value)
    if not value and not (keep_zero and isinstance(value, (int, float))):
        value = None
    # Inside a list, since a lone scalar is followed by an end marker.
    listed = yaml.dump([value], Dumper=_Quoting, default_flow_style=True, width=math.inf)
    field = listed.strip()[1:-1]
    # Up to 2.18, Ansible may turn a macro's output that starts with a bracket into Python's own notation.
    return f" {field}" if field.startswith(("{", "[")) else field


def merge_patch(target: Any, *patches: Any) -> Any:
    merged: Any = {}
    for patch in (target, *patches):
        merged = json_merge(merged, plain(patch))
    return merged


@pass_context
def warn(_context: object, messages: Any) -> str:
    """Without the context, Jinja would call it on constant text while it compiles, even in a branch not taken."""
    for message in [messages] if isinstance(messages, str) else messages:
        Display().warning(printable(plain(message)))
    return ""


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"to_field": to_field, "merge_patch": merge_patch, "warn": warn}
