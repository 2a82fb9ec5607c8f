"""Ansible's tagged and lazy values as plain JSON."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping
from typing import Any

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.paths import scalar_text
from ...module_utils._manifests.reader import MAX_DEPTH
from .private_api import is_vault_value


def plain(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        # str() would hand back some of Ansible's subclasses as they are.
        return "".join([value[:1], value[1:]]) if type(value) is not str else value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    # An inline !vault value is a sequence, but stands for its text.
    if is_vault_value(value) or not isinstance(value, Iterable):
        return plain(str(value))
    if depth > MAX_DEPTH + 1:
        raise KubeplanError(f"An option is nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(value, Mapping):
        return {scalar_text(plain(key)): plain(item, depth + 1) for key, item in value.items()}
    return [plain(item, depth + 1) for item in value]
