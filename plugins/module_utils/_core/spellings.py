"""Finds values within texts, also where they were encoded or escaped on the way."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

# Below this length a value is likely to be part of an ordinary word.
SHORTEST_DISTINCT = 6

_EVERY_START = re.compile(f"(?=(.{{{SHORTEST_DISTINCT}}}))", re.S)
_ESCAPED_IN_JSON = re.compile(r'["\\<>&]|[^ -~]')
_AS_GO_ESCAPES = {ord(char): f"\\u{ord(char):04x}" for char in "<>&"}
_LONGEST_PASSWORD = 256


class Index:
    """Texts to look for, each with the values that it is a spelling of."""

    def __init__(self) -> None:
        self._values: dict[str, set[str]] = {}
        self._by_start: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str, spellings: set[str]) -> None:
        for spelling in (spelling for spelling in spellings if len(spelling) >= SHORTEST_DISTINCT):
            if spelling not in self._values:
                self._by_start.setdefault(spelling[:SHORTEST_DISTINCT], []).append(spelling)
            self._values.setdefault(spelling, set()).add(value)

    def found_in(self, text: str) -> Iterator[tuple[str, str]]:
        """Each spelling that occurs in the text, with its value."""
        # Going through the shorter of the two keeps a task with many Secrets linear.
        if len(self._values) <= min(len(text), 500):
            candidates = list(self._values)
        else:
            starts = self._by_start.keys() & _EVERY_START.findall(text)
            candidates = [spelling for start in starts for spelling in self._by_start[start]]
        return ((each, value) for each in candidates if each in text for value in tuple(self._values[each]))


def spellings_of(value: str) -> set[str]:
    texts = {value}
    with suppress(ValueError):
        texts.add(base64.b64decode(value, validate=True).decode())
    texts |= {text.strip() for text in texts}
    for data in [text.encode(errors="replace") for text in texts]:
        texts.add(base64.b64encode(data).decode())
        if SHORTEST_DISTINCT <= len(data) <= _LONGEST_PASSWORD:
            # As it stands in a URL, and within a longer text in base64, at each of the three offsets.
            inner = (data[skip : len(data) - (len(data) - skip) % 3] for skip in range(3) if len(data) - skip >= 6)
            texts |= {quote(data, safe=""), data.hex(), *(base64.b64encode(part).decode() for part in inner)}
    return escaped(texts)


def escaped(texts: set[str]) -> set[str]:
    """The texts, and how they stand within a JSON string."""
    special = [text for text in texts if _ESCAPED_IN_JSON.search(text)]
    in_json = {json.dumps(text, ensure_ascii=only_ascii)[1:-1] for text in special for only_ascii in (True, False)}
    return texts | in_json | {text.translate(_AS_GO_ESCAPES) for text in in_json}


def as_word(word: str) -> str:
    """A pattern for a short value where it stands alone. The user "admin" is no part of the key "admin-password"."""
    joined = "[A-Za-z0-9-]" if word.isalpha() else "[A-Za-z0-9]"
    return f"(?<!{joined}){re.escape(word)}(?!{joined})"
