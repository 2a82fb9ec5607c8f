"""The annotation in which an object says which of its fields hold secrets, for when they have left the input.

It maps each field's path to "" if all of the field is secret, and else to "DIGEST:2,5": the numbers of its secret
lines, after a digest of the others. Once someone has edited the text, the digest tells that the numbers are stale.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from .errors import KubeplanError
from .objects import SENSITIVE_PATH
from .paths import Path, find, format_path, parse_path
from .stand_ins import text_of
from .values import Json, canonical, dig, digest

_MOST_CHARACTERS = 8192


def lines_at(obj: Json, pattern: Path) -> list[str]:
    """The lines of all the values that a pattern names."""
    return [line for container, position in find(obj, pattern) for line in _lines(container[position])]


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for item in [value[key] for key in sorted(value)] if isinstance(value, dict) else value:
            yield from _lines(item)
    else:
        yield from lines_of(value)


def lines_of(leaf: Any) -> list[str]:
    return leaf.split("\n") if isinstance(leaf, str) else [text_of(leaf)]


def read_note(obj: Json) -> dict[Path, set[str]]:
    """Each sensitive field with its lines that may be shown. Anyone who can write the object can have written it."""
    text = dig(obj, *SENSITIVE_PATH)
    marks: dict[Path, set[str]] = {}
    with suppress(ValueError, RecursionError):
        entries = json.loads(text) if isinstance(text, str) else None
        for name, entry in entries.items() if isinstance(entries, dict) else ():
            with suppress(KubeplanError):
                pattern = parse_path(name)
                numbers = set(str(entry).partition(":")[2].split(","))
                public = [None if str(at) in numbers else line for at, line in enumerate(lines_at(obj, pattern), 1)]
                marks[pattern] = {line for line in public if line is not None} if entry == _entry(public) else set()
    return marks


def write_note(public_lines: Mapping[Path, Sequence[str | None]]) -> str:
    """Takes the lines of each sensitive field, with None for a secret one."""
    note = canonical({format_path(pattern): _entry(lines) for pattern, lines in public_lines.items()})
    if len(note) > _MOST_CHARACTERS:
        sections = {pattern[: 2 if pattern[0] == "metadata" else 1] for pattern in public_lines}
        return canonical(dict.fromkeys(map(format_path, sections), ""))
    return note


def _entry(lines: Sequence[str | None]) -> str:
    if not any(lines):
        return ""
    return f"{digest(lines)[:8]}:{','.join(str(at) for at, line in enumerate(lines, 1) if line is None)}"
