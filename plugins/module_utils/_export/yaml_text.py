"""Writes YAML as a person would, and so that kubectl, PyYAML and YAML 1.2 all read the same values back."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from .._manifests.scalars import resolve_plain

_INDENT = "  "
_LONG_LINE = 120
_FOLD_WIDTH = 100
# A parser looks only 1024 characters ahead for the colon of a key.
_LONGEST_SIMPLE_KEY = 1000

_PLAIN = re.compile(r"(?:[\w/$(]|\.(?!\.\.)|--?\w)(?:(?!: | #|\{[{%#]).)*(?<![ :])")
# What some reader takes for a number, a time of day or a date.
_NUMERIC = re.compile(
    r"[-+]?(?:[\d_.,:]+(?:e[-+]?\d+)?|0[xob][\da-f_]*|\.inf|\.nan)|\d{4}-\d\d?-\d\d?(?:[t ].*)?", re.IGNORECASE
)
_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def to_yaml(document: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for line in ["---", *_lines(document)])


def scalar(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, str):
        is_plain = value.isprintable() and _PLAIN.fullmatch(value) and not _NUMERIC.fullmatch(value)
        return value if is_plain and resolve_plain(value) == value else _quoted(value)
    text = json.dumps(value)
    # YAML 1.1 takes 1e+21 for text.
    return text.replace("e", ".0e") if isinstance(value, float) and "." not in text else text


def _quoted(text: str) -> str:
    if text.isprintable() and "'" not in text and ('"' in text or "\\" in text):
        return f"'{text}'"
    return '"' + "".join(_ESCAPES.get(char) or _escaped(char) for char in text) + '"'


def _escaped(char: str) -> str:
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _lines(collection: dict[str, Any] | list[Any]) -> Iterator[str]:
    if isinstance(collection, list):
        for item in collection:
            first, *rest = _lines(item) if _is_nested(item) else _leaf(item)
            yield f"- {first}"
            yield from _indented(rest)
        return
    for key, value in collection.items():
        label = scalar(key)
        if len(label.encode()) > _LONGEST_SIMPLE_KEY:
            yield f"? {label}"
            label = ""
        first, *rest = ["", *_lines(value)] if _is_nested(value) else _leaf(value)
        yield f"{label}: {first}" if first else f"{label}:"
        yield from _indented(rest)


def _is_nested(value: Any) -> bool:
    return isinstance(value, (dict, list)) and bool(value)


def _indented(lines: list[str]) -> Iterator[str]:
    return (_INDENT + line if line else "" for line in lines)


def _leaf(value: Any) -> list[str]:
    """What follows the colon or the dash, then the lines of a block scalar if it is one."""
    if not isinstance(value, str) or not value.strip() or not _fits_a_block(value):
        return [scalar(value)]
    if "\n" in value:
        indentation = str(len(_INDENT)) if value.lstrip("\n")[0] in " \t" else ""
        chomping = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
        return [f"|{indentation}{chomping}", *value.removesuffix("\n").split("\n")]
    if len(value) > _LONG_LINE and " " in value and value == " ".join(value.split()):
        return [">-", *textwrap.wrap(value, _FOLD_WIDTH, break_long_words=False, break_on_hyphens=False)]
    return [scalar(value)]


def _fits_a_block(text: str) -> bool:
    """A block has no escapes. Wide and unbreakable spaces, and the joiner in emoji, need none."""
    return re.sub("[\n\t\u00a0\u200d\u3000]", "", text).isprintable()
