"""Tells an empty variable in a `definition` list from an empty YAML document. Both arrive as null."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.values import dig
from ...module_utils._tasks.specs import MANAGED_SPEC
from .._ansible.private_api import as_written

_NAMES = ("resource_definition", *MANAGED_SPEC["resource_definition"]["aliases"])


def with_nulls_as_blanks(definition: Any, task: Any) -> Any:
    """Nothing is pruned beside a blank item. Only a null that the task itself gets from from_yaml_all is none."""
    written = (dig(options, name) for options in as_written(task).values() for name in _NAMES)
    return _marked(definition, next(filter(None, written), None))


def _marked(value: Any, written: Any) -> Any:
    if not isinstance(value, list):
        return value
    if isinstance(written, str) and "from_yaml_all" in written:
        return [item for item in value if item is not None]
    sources = written if isinstance(written, list) and len(written) == len(value) else [None] * len(value)
    return ["" if item is None else _marked(item, source) for item, source in zip(value, sources)]
