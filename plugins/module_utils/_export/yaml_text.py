"""Writes YAML as a person would, and so that kubectl, PyYAML and YAML 1.2 all read the same values back."""

from __future__ import annotations

import re
import sys
from functools import cache
from typing import Any

from .._core.libraries import yaml
from .._manifests.scalars import resolve_plain

_LONG_LINE = 120
_FOLD_WIDTH = 90
# What some reader takes for a number, a time of day or a date, or Ansible for a template.
_MISREAD = re.compile(
    r"[-+]?(?:[\d_.,:]+(?:e[-+]?\d+)?|0[xob][\da-f_]*|\.inf|\.nan)|\d{4}-\d\d?-\d\d?(?:[t ].*)?|.*\{[{%#].*",
    re.IGNORECASE,
)


def to_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(
        document, Dumper=_dumper(), explicit_start=True, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )


@cache
def _dumper() -> Any:
    """Made late, as PyYAML may be missing. libyaml's dumper has none of these hooks."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, indentless=False)

        def choose_scalar_style(self) -> str:
            event: Any = self.event
            style, text = super().choose_scalar_style(), event.value
            if not event.tag.endswith(":str"):
                return style
            if not self.simple_key_context and (block := _block_style(text)):
                return block
            if not text.isprintable():
                return '"'
            if not style and not _MISREAD.fullmatch(text) and resolve_plain(text) == text:
                return style
            return "'" if "'" not in text and ('"' in text or "\\" in text) else '"'

        def write_folded(self, text: str) -> None:
            self.best_width = (self.indent or 0) + _FOLD_WIDTH
            super().write_folded(text)
            self.best_width = sys.maxsize

    return Dumper


def _block_style(text: str) -> str | None:
    """PyYAML's own choice would escape a whole script for one tab or trailing space."""
    # A block has no escapes. Wide and unbreakable spaces, and the joiner in emoji, need none.
    if not text.strip() or text[0] == "\t" or not re.sub("[\n\t\u00a0\u200d\u3000]", "", text).isprintable():
        return None
    if "\n" in text:
        return "|"
    return ">" if len(text) > _LONG_LINE and " " in text and text == " ".join(text.split()) else None
