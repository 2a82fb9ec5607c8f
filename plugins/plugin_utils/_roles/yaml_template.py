"""A template of YAML documents in which each expression is one value, whatever characters it holds."""

from __future__ import annotations

import re
from typing import Any

import yaml
from jinja2 import Environment

from ...module_utils._core.errors import KubeplanError
from ...module_utils._merge.merging import json_merge

_MERGE = object()


class _Loader(yaml.SafeLoader):
    """Only an unquoted $merge is the directive, so no variable can hold one."""


_Loader.add_implicit_resolver("!merge", re.compile(r"\$merge$"), ["$"])
_Loader.add_constructor("!merge", lambda _loader, _node: _MERGE)


def with_quoted_expressions(source: str) -> str:
    written = {"variable_begin": "{} (", "variable_end": ") | kubeplan.core.to_field(keep_zero=true) {}"}
    tokens = Environment(keep_trailing_newline=True).lex(source)
    return "".join(written.get(kind, "{}").format(text) for _line, kind, text in tokens)


def documents(rendered: str) -> list[Any]:
    try:
        return [_finished(document) for document in yaml.load_all(rendered, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        # The error's own text shows the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise KubeplanError(
            f"line {line} of the result is not YAML. An expression must be a whole key or value, with no quotes."
        ) from None


def _finished(value: Any) -> Any:
    """Without null fields, and with each $merge laid over the fields before it."""
    if isinstance(value, list):
        return [_finished(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields: dict[Any, Any] = {}
    for key, item in value.items():
        if key is _MERGE and not isinstance(item, (dict, type(None))):
            raise KubeplanError("$merge takes a dict.")
        if key is _MERGE:
            fields = json_merge(fields, item or {})
        elif item is not None:
            fields[key] = _finished(item)
    return fields
