"""The texts that a task knows to be secret, and where each is looked for."""

from __future__ import annotations

import enum
import json
import re
import threading
from collections.abc import Iterable
from typing import Any

from .secret_names import is_plain_word
from .spellings import SHORTEST_DISTINCT, Index, as_word, escaped, spellings_of
from .stand_ins import Trace, is_long_text, line_start, text_of

MASK = "(sensitive)"

_SHORTEST_WORD = 4
_PEM_FRAME = re.compile(r"-----[A-Z0-9 ]+-----")


class Reach(enum.IntEnum):
    """Where a copy of a value is masked. Each includes those before it."""

    MESSAGES = 1
    # Tools keep copies of an object's fields there.
    ANNOTATIONS = 2
    # Any field, unless the value is a plain word or is part of an object's name or image.
    FIELDS_IF_TELLING = 3
    FIELDS = 4


class SecretTexts:
    """It only ever grows, and what it answers does not depend on the order in which it was told."""

    def __init__(self) -> None:
        self._reach: dict[str, Reach] = {}
        self._in_fields, self._in_annotations, self._in_messages = Index(), Index(), Index()
        self._indexed_for_messages = 0
        self._indexing = threading.Lock()
        # Too short to be told within any text. The first are looked for in fields, the second in messages as words,
        # and the third in messages between quotes.
        self._words: set[str] = set()
        self._short: set[str] = set()
        self._quoted: set[str] = set()
        # The traces: each value with the names of its fields, and each line with its start.
        self._values: dict[str, set[str]] = {}
        self._lines: dict[str, str] = {}
        self._keys: set[str] = set()
        self._traced = Index()
        self._short_traces: set[str] = set()
        self._names: set[str] = set()
        self._images: set[str] = set()

    def add(self, text: str, reach: Reach) -> None:
        known = self._reach.get(text, 0)
        if not text or known >= reach:
            return
        self._reach[text] = reach
        if reach >= Reach.ANNOTATIONS:
            (self._in_annotations if reach is Reach.ANNOTATIONS else self._in_fields).add(text, spellings_of(text))
        if reach is Reach.FIELDS and is_long_text(text):
            # A template indents such a text, or takes lines out of it.
            lines = (line.strip() for line in text.split("\n"))
            self.follow(Trace(line, "line") for line in lines if len(line) > 2 and not _PEM_FRAME.fullmatch(line))
        if reach is Reach.FIELDS and _SHORTEST_WORD <= len(text) < SHORTEST_DISTINCT:
            self._words.add(text)
            self.add_word(text)

    def add_word(self, word: str) -> None:
        """Has a value scrubbed from messages: a short one wherever it stands alone, not only in quotes."""
        self.add(word, Reach.MESSAGES)
        if 2 < len(word) < SHORTEST_DISTINCT:
            self._short.add(word)

    def follow(self, found: Iterable[Trace]) -> None:
        for text, role, context, core in found:
            if role == "value":
                self._values.setdefault(text, set()).add(_last_part(context))
            elif role == "line":
                self._lines[text] = min(context, self._lines.get(text, context))
            else:
                self._keys.add(text)
            if len(text) < SHORTEST_DISTINCT:
                self._short_traces.add(json.dumps(text)[1:-1])
            else:
                self._traced.add(text, escaped({text}))
                self.add_word(core or text)

    def add_public(self, names: Iterable[str], images: Iterable[str] = ()) -> None:
        """A plan prints what names its objects, so masking a copy of that would hide nothing."""
        self._names.update(names)
        self._images.update(images)

    @property
    def reach_fields(self) -> bool:
        return bool(self._in_fields or self._traced or self._short_traces or self._words)

    def hidden_in_fields(self) -> list[str]:
        return [text for text, reach in self._reach.items() if reach is Reach.FIELDS and text not in self._names]

    def may_be_in(self, json_text: str) -> bool:
        """A quick look, which spares most objects a walk through their fields."""
        return (
            any(text in json_text for text in (*self._short_traces, *self._words))
            or any(self._traced.found_in(json_text))
            or any(self._in_fields.found_in(json_text))
            # Escaped twice, as in JSON within a field.
            or ("\\\\" in json_text and bool(self._in_fields))
        )

    def are_in_annotation(self, text: str) -> bool:
        found = (*self._in_annotations.found_in(text), *self._in_fields.found_in(text))
        return any(spelling not in self._names for spelling, _value in found)

    def is_key(self, key: str) -> bool:
        """A password such as "password" is in many keys that have nothing to do with it."""
        return (key in self._keys and key not in self._names) or not all(map(is_plain_word, self._copies_in(key)))

    def shown(self, name: str, leaf: Any) -> str | None:
        """The value of the field of that name as it may be printed; None if it holds no secret."""
        if leaf is None or (text := text_of(leaf)) in self._names:
            return None
        if is_long_text(leaf):
            shown = self._shown_by_line(leaf)
            return None if shown == leaf else shown
        fields = self._values.get(text, ())
        is_traced = (fields and (len(text) >= SHORTEST_DISTINCT or _last_part(name) in fields)) or (
            len(text) >= SHORTEST_DISTINCT and text in self._lines
        )
        is_copy = self._copies_in(str(leaf)) or (isinstance(leaf, str) and self._has_word(name, leaf))
        return MASK if is_traced or is_copy else None

    def _shown_by_line(self, text: str) -> str:
        copies = self._copies_in(text)
        pieces = {piece for copy in copies for piece in map(str.strip, copy.split("\n")) if piece}

        def shown(line: str) -> str:
            content = line.strip()
            indentation = line[: len(line) - len(line.lstrip())]
            places = [line.find(piece) for piece in pieces if piece in line]
            if content in self._lines:
                start = indentation + self._lines[content]
            elif places or self._has_word("", line):
                start = line_start(line)
            else:
                return line
            is_clean = len(start) <= min(places, default=len(start)) and not self._has_word("", start)
            return (start if is_clean else indentation) + MASK

        return "\n".join(map(shown, text.split("\n")))

    def _copies_in(self, text: str) -> list[str]:
        return [spelling for spelling, value in self._in_fields.found_in(text) if not self._is_public(value)]

    def _has_word(self, name: str, text: str) -> bool:
        """Within a text, a word of letters would be found all over."""
        words = (word for word in self._words if word in text and word not in self._names and name != "name")
        return any(word == text or (not word.isalpha() and re.search(as_word(word), text)) for word in words)

    def _is_public(self, value: str) -> bool:
        if self._reach[value] is Reach.FIELDS:
            return value in self._names
        return is_plain_word(value) or any(value in name for name in (*self._names, *self._images))

    def scrub(self, text: str) -> str:
        """The text without any secret, however a server or a program spelled it."""
        with self._indexing:
            self._index_for_messages()
        found = {spelling for spelling, value in self._in_messages.found_in(text) if value not in self._names}
        text = _with_masks(text, found - self._names)
        for short in sorted(short for short in self._quoted - self._names if short in text):
            quoted = rf"""(?<=["'=]){re.escape(short)}(?=["'\s,]|$)"""
            text = re.sub(as_word(short) if short in self._short else quoted, MASK, text)
        return text

    def _index_for_messages(self) -> None:
        # Most tasks have no message, and so never pay for this.
        known = list(self._reach)
        for value in known[self._indexed_for_messages :]:
            spellings = spellings_of(value)
            lines = {line.strip() for spelling in spellings for line in spelling.splitlines()}
            spellings |= escaped({line for line in lines if len(line) >= 2 * SHORTEST_DISTINCT})
            self._in_messages.add(value, spellings)
            self._quoted.update(spelling for spelling in spellings if 0 < len(spelling) < SHORTEST_DISTINCT)
        self._indexed_for_messages = len(known)


def _last_part(name: str) -> str:
    """The option `set` calls a field by its whole path."""
    return name.rstrip('"]').rpartition(".")[2].rpartition('["')[2]


def _with_masks(text: str, secrets: set[str]) -> str:
    """Secrets can overlap, and masking one first would leave the rest of the other."""
    spans = []
    for secret in secrets:
        start = -1
        while (start := text.find(secret, start + 1)) >= 0:
            spans.append((start, start + len(secret)))
    parts, end = [], 0
    for start, stop in sorted(spans):
        if start >= end:
            parts += [text[end:start], MASK]
        end = max(end, stop)
    return "".join([*parts, text[end:]])
