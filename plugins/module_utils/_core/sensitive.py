"""Keeps a Secret's values, and the fields that a task calls sensitive, out of all output."""

from __future__ import annotations

import base64
import hmac
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from .objects import MANAGED_BY, MANAGED_BY_PATH, PART_OF_PATH, Ref, ref_of
from .paths import Path, find, format_path, scalar_text
from .values import Json, canonical, clone, dig

MASK = "(sensitive)"

IDENTITY_PATHS: tuple[Path, ...] = (
    ("apiVersion",),
    ("kind",),
    *(("metadata", name) for name in ("name", "generateName", "namespace", "uid", "resourceVersion")),
)
_SECRET_PATHS: tuple[Path, ...] = (("data",), ("stringData",))
# Below this length a value is likely to be part of an ordinary word.
_SHORTEST_DISTINCT = 6
_EVERY_START = re.compile(f"(?=(.{{{_SHORTEST_DISTINCT}}}))", re.S)
_ESCAPED_IN_JSON = re.compile(r'["\\]|[^ -~]')
_LONGEST_PASSWORD = 256
_USUAL_ROOTS = ("spec", "data", "stringData", "binaryData", "metadata", "status")
_ANNOTATIONS = tuple(
    (*owner, "metadata", "annotations")
    for owner in ((), ("spec", "template"), ("spec", "jobTemplate"), ("spec", "jobTemplate", "spec", "template"))
)
# Tools keep a manifest in an annotation as JSON or YAML, or packed and then in base64. A digest lets guesses be tested.
_MAY_EMBED = re.compile(r"""\{\s*\\?["']|:\s.*\n|:\n|[A-Za-z0-9+/_]{32}""")


class Hidden:
    """A value that can be compared, but that prints as the mask."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return scalar_text(self.value) == scalar_text(exposed(other)) and type(self.value) is type(exposed(other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return MASK


def exposed(value: Any) -> Any:
    return value.value if isinstance(value, Hidden) else value


def has_hidden(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_hidden, value.values()))
    if isinstance(value, (list, tuple)):
        return any(map(has_hidden, value))
    return isinstance(value, Hidden)


def masked(value: Any) -> Any:
    """Plain JSON, with the mask in place of each hidden value."""
    return _map_leaves(value, lambda leaf: MASK if isinstance(leaf, Hidden) else leaf)


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_leaves(item, change) for item in value]
    return change(value)


class _Spellings:
    """Some values as they can be spelled, for finding their copies."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._all: list[str] = []
        self._by_start: dict[str, set[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._all)

    def add(self, value: str) -> None:
        for spelling in () if value in self._values else _escaped(_encoded(value)):
            start = spelling[:_SHORTEST_DISTINCT]
            if len(start) == _SHORTEST_DISTINCT and spelling not in self._by_start.setdefault(start, set()):
                self._by_start[start].add(spelling)
                self._all.append(spelling)
        self._values.add(value)

    def occur_in(self, text: str) -> bool:
        # Going through the shorter of the two keeps a task with many Secrets linear.
        if len(self._all) <= len(text):
            return any(spelling in text for spelling in self._all)
        starts = filter(self._by_start.__contains__, _EVERY_START.findall(text))
        return any(spelling in text for start in starts for spelling in tuple(self._by_start[start]))


class Secrets:
    """Knows which fields are sensitive. It learns their values, to hide copies and to scrub them from messages."""

    def __init__(self, sensitive_fields: Sequence[Path] = (), run_key: str = "") -> None:
        self._fields = {path: _readings(path) for path in sensitive_fields}
        self._matched: set[Path] = set()
        self._has_seen_objects = False
        self._marked: dict[Ref, tuple[Path, ...]] = {}
        self._marked_in_kind: dict[str, dict[Path, None]] = {}
        # A marked label may repeat its object's name, which messages must keep.
        self._names: set[str] = set()
        self._run_key = run_key.encode()
        # Only ever added to, so its length tells whether what was derived from it is up to date.
        self._values: dict[tuple[str, type], Any] = {}
        self._by_seal: dict[str, Any] = {}
        self._spelled: tuple[int, list[str]] = (0, [])
        self._hidden_anywhere = _Spellings()
        self._hidden_in_annotations = _Spellings()

    def mark_sensitive(self, ref: Ref, paths: Iterable[Path]) -> None:
        """Has these paths hidden in every version of the object. Call it for each object of the input."""
        self._marked[ref] = marked = (*self._marked.get(ref, ()), *paths)
        if marked:
            self._marked_in_kind.setdefault(ref.kind, {}).update(dict.fromkeys(marked))
            self._names.update(ref)

    def learn(self, value: Any) -> None:
        """Has a value, or each one in a map or list, scrubbed from messages and hidden in any field that holds it."""
        _map_leaves(value, lambda leaf: self._wrap(leaf, self._hidden_anywhere))

    def warnings(self) -> list[str]:
        # What does not begin like a path may be the secret itself.
        return [
            f"sensitive_fields[{index}]{f' ({format_path(path)})' if path[0] in _USUAL_ROOTS else ''} matches no field "
            "of this task's objects, so it hides nothing. Check the path."
            for index, path in enumerate(self._fields)
            if self._has_seen_objects and path not in self._matched
        ]

    def covers(self, obj: Json) -> bool:
        """Whether the object can have something to hide."""
        return bool(
            self._fields
            or self._own_paths(obj)
            or (self._hidden_in_annotations and any(self._copies(obj, False)))
            or (self._hidden_anywhere and self._hidden_anywhere.occur_in(canonical(obj)))
        )

    def learn_from(self, obj: Json) -> None:
        """Has the object's sensitive values scrubbed from messages, and hidden in annotations."""
        self.learn_and_hide(obj)

    def learn_and_hide(self, obj: Json) -> Json:
        """The object with each sensitive leaf wrapped in Hidden; the object itself if it can have none."""
        if not self.covers(obj):
            return obj
        self._has_seen_objects = True
        copy: Json = clone(obj)
        own = self._own_paths(obj)
        places = [place for pattern in own for place in find(copy, pattern)]
        for path, readings in self._fields.items():
            if found := [place for pattern in readings for place in find(copy, pattern)]:
                self._matched.add(path)
                places += found
        for container, position in places:
            container[position] = _map_leaves(container[position], lambda v: self._wrap(v, self._hidden_in_annotations))
        for entries, key in list(self._copies(copy, bool(own or places))):
            entries[key] = self._wrap(entries[key])
        if self._hidden_anywhere:
            copy = _map_leaves(copy, self._wrap_if_learned)
        # What names the object is printed in any case.
        for container, position in (place for path in IDENTITY_PATHS for place in find(copy, path)):
            container[position] = exposed(container[position])
        return copy

    def _own_paths(self, obj: Json) -> tuple[Path, ...]:
        paths = _SECRET_PATHS if obj.get("kind") == "Secret" else ()
        in_kind = self._marked_in_kind.get(str(obj.get("kind")))
        if not (in_kind and obj.get("apiVersion") and "metadata" in obj):
            return paths
        # One that the server names, or that has left the input, may be a marked object under another name.
        may_be_one = any(dig(obj, *path) for path in (("metadata", "generateName"), MANAGED_BY_PATH, PART_OF_PATH))
        return paths + self._marked.get(ref_of(obj), tuple(in_kind) if may_be_one else ())

    def _copies(self, obj: Json, has_secrets: bool) -> Iterator[tuple[Json, str]]:
        """The annotations that hold a known secret, or that may hold this object's earlier ones."""
        for entries in (dig(obj, *path) for path in _ANNOTATIONS):
            for key, text in entries.items() if isinstance(entries, dict) else ():
                if not isinstance(text, str) or key == MANAGED_BY:
                    continue
                if (has_secrets and _MAY_EMBED.search(text)) or self._hidden_in_annotations.occur_in(text):
                    yield entries, key

    def learn_and_mask(self, obj: Json) -> Json:
        return masked(self.learn_and_hide(obj)) if self.covers(obj) else obj

    def learn_and_seal(self, obj: Json) -> Json:
        """The object with a keyed hash for each sensitive value, so that it can be kept for a later task."""
        return _map_leaves(self.learn_and_hide(obj), lambda v: self._seal(v.value) if isinstance(v, Hidden) else v)

    def unseal(self, obj: Json) -> Json:
        """Puts back the values that this task knows too. Any other stays a hash, which equals no real value."""
        if len(self._by_seal) < len(self._values):
            self._by_seal.update({self._seal(v): v for v in list(self._values.values())[len(self._by_seal) :]})
        return _map_leaves(obj, lambda v: self._by_seal.get(v, v) if isinstance(v, str) else v)

    def _seal(self, value: Any) -> str:
        return base64.b64encode(hmac.digest(self._run_key, json.dumps(value).encode(), "sha256")).decode()

    def scrub(self, text: str) -> str:
        """The text without any sensitive value seen so far, however a server or a webhook spelled it."""
        for spelling in [spelling for spelling in self._longest_first() if spelling in text]:
            if len(spelling) >= _SHORTEST_DISTINCT:
                text = text.replace(spelling, MASK)
            elif spelling:
                text = re.sub(rf"""(?<=["'=]){re.escape(spelling)}(?=["'\s,]|$)""", MASK, text)
        return text

    def _longest_first(self) -> list[str]:
        count, spellings = self._spelled
        if count < len(self._values):
            known = list(self._values)
            texts = {text for text, _type in known} - self._names
            spellings = sorted({each for text in texts for each in _spellings(text)}, key=len, reverse=True)
            self._spelled = len(known), spellings
        return spellings

    def _wrap(self, value: Any, spellings: _Spellings | None = None) -> Any:
        if isinstance(value, Hidden):
            return value
        if value is not None:
            text = scalar_text(value)
            self._values[text, type(value)] = value
            if spellings is not None:
                spellings.add(text)
        return Hidden(value)

    def _wrap_if_learned(self, value: Any) -> Any:
        is_learned = type(value) in (str, int) and self._hidden_anywhere.occur_in(str(value))
        return self._wrap(value) if is_learned else value


def _readings(path: Path) -> list[Path]:
    """data.app.conf can only mean data["app.conf"], and a warning would come after the value was printed."""
    tails = (at for at in range(1, len(path) - 1) if all(isinstance(segment, str) for segment in path[at:]))
    return [path, *((*path[:at], ".".join(map(str, path[at:]))) for at in tails)]


def _encoded(value: str) -> set[str]:
    texts = {value}
    with suppress(ValueError):
        texts.add(base64.b64decode(value, validate=True).decode())
    texts |= {text.strip() for text in texts}
    for data in [text.encode(errors="replace") for text in texts]:
        texts.add(base64.b64encode(data).decode())
        if _SHORTEST_DISTINCT <= len(data) <= _LONGEST_PASSWORD:
            # As it stands in a URL, and within a longer text in base64, at each of the three offsets.
            inner = (data[skip : len(data) - (len(data) - skip) % 3] for skip in range(3) if len(data) - skip >= 6)
            texts |= {quote(data, safe=""), data.hex(), *(base64.b64encode(part).decode() for part in inner)}
    return texts


def _escaped(texts: set[str]) -> set[str]:
    special = (text for text in texts if _ESCAPED_IN_JSON.search(text))
    return texts | {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in special for escaped in (True, False)}


def _spellings(value: str) -> set[str]:
    texts = _encoded(value)
    lines = {line.strip() for text in texts for line in text.splitlines()}
    return _escaped(texts | {line for line in lines if len(line) >= 2 * _SHORTEST_DISTINCT})
