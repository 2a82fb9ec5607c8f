"""Keeps secrets out of all output.

A task first tells its `Secrets` of everything that it has read: values, traces, manifests and live objects. Only then
does it hide anything. Hiding changes nothing of how other objects are hidden, so order plays no part.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from .objects import CRD, MANAGED_BY, MANAGED_BY_PATH, PART_OF_PATH, SENSITIVE, Ref, ref_of
from .paths import ANY, Key, Path, find, format_path, scalar_text
from .secret_names import containers_of, has_the_form_of_a_secret, may_name_a_secret, named_secrets
from .secret_texts import MASK as MASK  # noqa: PLC0414 - part of this module's interface
from .secret_texts import Reach, SecretTexts
from .sensitive_note import lines_at, lines_of, read_note, write_note
from .stand_ins import Trace, field_name, is_long_text, line_start
from .values import Json, canonical, clone, dig, without

IDENTITY_PATHS: tuple[Path, ...] = (
    ("apiVersion",),
    ("kind",),
    *(("metadata", name) for name in ("name", "generateName", "namespace", "uid", "resourceVersion")),
)
_SECRET_SECTIONS = ("data", "stringData")
_USUAL_ROOTS = ("spec", "data", "stringData", "binaryData", "metadata", "status")
_ANNOTATIONS = tuple(
    (*owner, "metadata", "annotations")
    for owner in ((), ("spec", "template"), ("spec", "jobTemplate"), ("spec", "jobTemplate", "spec", "template"))
)
# Tools keep a manifest in an annotation as JSON or YAML, or packed and then in base64. A digest lets guesses be tested.
_MAY_EMBED = re.compile(r"""\{\s*\\?["']|:\s.*\n|:\n|[A-Za-z0-9+/_]{32}""")

# For each field that holds a secret in some version of an object, the lines that may be shown in any version.
_Marks = dict[Path, set[str]]


class Hidden:
    """A value that can be compared, but that prints as the mask, or as a text whose secret lines are masked."""

    __slots__ = ("shown", "value")

    def __init__(self, value: Any, shown: str = MASK) -> None:
        self.value = value
        self.shown = shown

    def __eq__(self, other: object) -> bool:
        return scalar_text(self.value) == scalar_text(exposed(other)) and type(self.value) is type(exposed(other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return self.shown


def exposed(value: Any) -> Any:
    return value.value if isinstance(value, Hidden) else value


def has_hidden(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_hidden, value.values()))
    if isinstance(value, (list, tuple)):
        return any(map(has_hidden, value))
    return isinstance(value, Hidden)


def masked(value: Any) -> Any:
    """Plain JSON, with each hidden value as it may be shown."""
    return _map_leaves(value, lambda leaf: leaf.shown if isinstance(leaf, Hidden) else leaf)


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_leaves(item, change) for item in value]
    return change(value)


class Secrets:
    """What one task knows to be secret: texts, wherever they stand, and fields, whatever they hold."""

    def __init__(self, sensitive_fields: Sequence[Path] = ()) -> None:
        self.texts = SecretTexts()
        self._fields = {path: readings(path) for path in sensitive_fields}
        self._matched: set[Path] = set()
        self._has_seen_objects = False
        self._marked: dict[Ref, tuple[Path, ...]] = {}
        self._marked_in_kind: dict[str, dict[Path, None]] = {}
        self._declared: dict[Ref, list[tuple[Json, bool]]] = {}
        self._noted: dict[Ref, _Marks] = {}

    def learn(self, value: Any, reach: Reach = Reach.FIELDS) -> None:
        """Of a secret value, or of each one in a map or list."""
        _map_leaves(value, lambda leaf: None if leaf is None else self.texts.add(scalar_text(leaf), reach))

    def learn_from_controller(self, found: Json) -> None:
        """Of the secrets among the task's variables, which only the controller can tell."""
        self.learn(found.get("values"))
        self.follow(found.get("traces") or ())

    def follow(self, traces: Iterable[Sequence[str]]) -> None:
        """Learns of what templates have made of secrets."""
        self.texts.follow(Trace(*trace) for trace in traces)

    def declare(self, ref: Ref, body: Json, encrypted: Iterable[Path] = (), all_known: bool = True) -> None:
        """Of an object of the input. Where it holds a secret, the live object's earlier one is hidden too.

        The `encrypted` paths are hidden in every version. Without `all_known` the object may hold further secrets,
        as does a revision that Helm made.
        """
        self._marked[ref] = marked = (*self._marked.get(ref, ()), *encrypted)
        if marked:
            self._marked_in_kind.setdefault(ref.kind, {}).update(dict.fromkeys(marked))
        self._declared.setdefault(ref, []).append((body, all_known))
        self.texts.add_public(ref, (str(container.get("image")) for _path, container in containers_of(body)))
        self.learn_from(body)

    def learn_from(self, obj: Json) -> None:
        """Of the values in an object's sensitive fields."""
        self._has_seen_objects = True
        for container, position in self._sensitive_places(obj):
            self.learn(container[position], Reach.ANNOTATIONS)
        for key, text in secret_values(obj):
            # A Secret also holds addresses and user names, whose copies are worth reading.
            if may_name_a_secret(key) or key.lower().endswith("key") or has_the_form_of_a_secret(text):
                self.learn(text, Reach.FIELDS_IF_TELLING)
        if (note := read_note(obj)) and (ref := _ref_if_any(obj)):
            for pattern, public in note.items():
                self._noted.setdefault(ref, {}).setdefault(pattern, set()).update(public)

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
        return bool(self._fields) or self.hide(obj) is not obj

    def hide(self, obj: Json) -> Json:
        """The object with each sensitive leaf wrapped in Hidden; the object itself if it can have none."""
        marks, is_suspect = self._marks(obj), self._is_suspect(obj)
        if not (
            marks or is_suspect or self._own_paths(obj) or any(self._sensitive_places(obj)) or any(self._copies(obj))
        ):
            return obj
        copy: Json = clone(obj)
        # All places are found first, since a path can pick an item by a name that is about to be wrapped.
        whole = list(self._sensitive_places(copy))
        in_part = [(place, public) for pattern, public in marks.items() for place in find(copy, pattern)]
        found = list(self._holding_secrets(copy)) if is_suspect else []
        whole += self._copies(copy, may_embed=bool(whole or in_part or self._own_paths(obj)))
        for _pattern, container, position, shown in found:
            container[position] = Hidden(container[position], shown)
        for (container, position), public in in_part:
            container[position] = _map_leaves(container[position], _showing_only(public))
        for container, position in whole:
            container[position] = _map_leaves(container[position], lambda leaf: Hidden(exposed(leaf)))
        # What names the object is printed in any case.
        for container, position in (place for path in IDENTITY_PATHS for place in find(copy, path)):
            container[position] = exposed(container[position])
        # A server that refuses the object may quote what is hidden here.
        _map_leaves(copy, self._learn_if_hidden)
        return copy

    def mask(self, obj: Json) -> Json:
        hidden = self.hide(obj)
        return obj if hidden is obj else self._with_keys_masked(masked(hidden))

    def scrub(self, text: str) -> str:
        """The text without any secret, however a server or a webhook spelled it."""
        return self.texts.scrub(text)

    def note_for(self, obj: Json) -> str | None:
        """The annotation for an object that is about to be written; None if it needs none."""
        patterns = [*self._marks(obj), *self._marked.get(ref_of(obj), ())]
        patterns = [path for path in patterns if obj.get("kind") != "Secret" or path[0] not in _SECRET_SECTIONS]
        shown = masked(self.hide(obj)) if patterns else obj
        public = {path: _public_lines(lines_at(obj, path), lines_at(shown, path)) for path in patterns}
        secret = {path: lines for path, lines in public.items() if None in lines}
        return write_note(secret) if secret else None

    def _sensitive_places(self, obj: Json) -> Iterator[tuple[Any, Any]]:
        for pattern in (*self._own_paths(obj), *named_secrets(obj)):
            yield from find(obj, pattern)
        for path, patterns in self._fields.items():
            for place in (place for pattern in patterns for place in find(obj, pattern)):
                self._matched.add(path)
                yield place

    def _own_paths(self, obj: Json) -> tuple[Path, ...]:
        paths: tuple[Path, ...] = tuple((name,) for name in _SECRET_SECTIONS if obj.get("kind") == "Secret")
        in_kind = self._marked_in_kind.get(str(obj.get("kind")))
        if not (in_kind and (ref := _ref_if_any(obj))):
            return paths
        # One that the server names, or that has left the input, may be a marked object under another name.
        may_be_one = any(dig(obj, *path) for path in (("metadata", "generateName"), MANAGED_BY_PATH, PART_OF_PATH))
        return paths + self._marked.get(ref, tuple(in_kind) if may_be_one else ())

    def _marks(self, obj: Json) -> _Marks:
        ref = _ref_if_any(obj)
        noted = self._noted.get(ref) if ref else None
        marks = {pattern: set(public) for pattern, public in (noted or read_note(obj)).items()}
        versions = self._declared.get(ref, []) if ref and (marks or self.texts.reach_fields) else []
        known = []
        for body, all_known in versions:
            shown = clone(body) if self._is_suspect(body) else body
            for pattern, container, position, text in [] if shown is body else list(self._holding_secrets(shown)):
                marks.setdefault(pattern, set())
                container[position] = text
            known += [shown] * all_known
        for pattern, public in marks.items():
            public.update(line for shown in known for line in lines_at(shown, pattern))
        return marks

    def _is_suspect(self, obj: Json) -> bool:
        if not self.texts.reach_fields:
            return False
        # A schema is large, and no place for a password.
        return self.texts.may_be_in(canonical(obj.get("metadata") if _has_only_schema(obj) else _beside_data(obj)))

    def _holding_secrets(self, obj: Json) -> Iterator[tuple[Path, Any, Any, str]]:
        """Each leaf that holds a secret text: its pattern, its place, and what may be shown of it."""

        def visit(container: Any, path: Path, name: str, under_secret_key: bool) -> Iterator[Any]:
            is_map = isinstance(container, dict)
            for position, item in list(container.items() if is_map else enumerate(container)):
                inner = (*path, position if is_map else _item_pattern(item))
                if inner in passed_over:
                    continue
                field = field_name(container, position) if is_map else name
                is_secret = under_secret_key or (is_map and self.texts.is_key(str(position)))
                if isinstance(item, (dict, list)):
                    yield from visit(item, inner, field, is_secret)
                elif shown := MASK if is_secret else self.texts.shown(field, item):
                    yield inner, container, position, shown

        passed_over = {*IDENTITY_PATHS, ("metadata", "managedFields"), MANAGED_BY_PATH, PART_OF_PATH}
        passed_over |= {(name,) for name in _SECRET_SECTIONS if obj.get("kind") == "Secret"}
        return visit(obj, (), "", False)

    def _copies(self, obj: Json, may_embed: bool = False) -> Iterator[tuple[Json, str]]:
        """The annotations that hold a known secret, or that may hold this object's earlier ones."""
        for entries in (dig(obj, *path) for path in _ANNOTATIONS):
            for key, text in entries.items() if isinstance(entries, dict) else ():
                if not isinstance(text, str) or key in (MANAGED_BY, SENSITIVE):
                    continue
                if (may_embed and _MAY_EMBED.search(text)) or self.texts.are_in_annotation(text):
                    yield entries, key

    def _learn_if_hidden(self, leaf: Any) -> None:
        if isinstance(leaf, Hidden) and leaf.value is not None:
            is_whole = leaf.shown == MASK
            secret = [leaf.value] if is_whole else set(lines_of(leaf.value)) - set(lines_of(leaf.shown))
            # Of a text that only holds a known secret, a message may keep the rest.
            self.learn([text for text in secret if not self.texts.shown("", text)], Reach.MESSAGES)

    def _with_keys_masked(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._with_keys_masked, value))
        if not isinstance(value, dict):
            return value
        return {
            # managedFields repeat the keys of maps and of list items.
            self.scrub(key) if key[:2] in ("f:", "k:", "v:") else MASK if self.texts.is_key(key) else key: (
                self._with_keys_masked(item)
            )
            for key, item in value.items()
        }

    def learn_and_mask(self, obj: Json) -> Json:
        """For an object that is only read, and shown by itself."""
        self.learn_from(obj)
        return self.mask(obj)


def secret_values(obj: Json) -> Iterator[tuple[str, str]]:
    """The keys of a Secret, each with its value in plain, if that is text."""
    for name in _SECRET_SECTIONS if obj.get("kind") == "Secret" else ():
        for key, value in obj[name].items() if isinstance(obj.get(name), dict) else ():
            with suppress(ValueError, TypeError):
                if value:
                    yield key, base64.b64decode(value).decode() if name == "data" else scalar_text(value)


def _public_lines(lines: list[str], shown: list[str]) -> list[str | None]:
    if len(lines) != len(shown):
        return [None]
    return [line if line == as_shown else None for line, as_shown in zip(lines, shown)]


def readings(path: Path) -> list[Path]:
    """data.app.conf can only mean data["app.conf"], and a warning would come after the value was printed."""
    tails = (at for at in range(len(path) - 1) if all(isinstance(segment, str) for segment in path[at:]))
    return [path, *((*path[:at], ".".join(map(str, path[at:]))) for at in tails)]


def _showing_only(public: set[str]) -> Callable[[Any], Any]:
    starts = {line.removesuffix(MASK) if line.endswith(MASK) else line_start(line) for line in public}

    def shown_line(line: str) -> str:
        if line in public or not line.strip():
            return line
        return (line_start(line) if line_start(line) in starts else line[: len(line) - len(line.lstrip())]) + MASK

    def hide(leaf: Any) -> Any:
        value = exposed(leaf)
        if not is_long_text(value):
            return leaf if set(lines_of(value)) <= public else Hidden(value)
        lines = list(map(shown_line, lines_of(leaf.shown if isinstance(leaf, Hidden) else value)))
        # How many lines a secret has is nobody's business either.
        return (
            Hidden(value, "\n".join(lines)) if any(line.strip() not in ("", MASK) for line in lines) else Hidden(value)
        )

    return hide


def _item_pattern(item: Any) -> Key:
    """Items change places between the versions of an object."""
    return Key([("name", item["name"])]) if isinstance(dig(item, "name"), str) else ANY


def _ref_if_any(obj: Json) -> Ref | None:
    is_named = isinstance(obj.get("apiVersion"), str) and "kind" in obj and isinstance(obj.get("metadata"), dict)
    return ref_of(obj) if is_named else None


def _has_only_schema(obj: Json) -> bool:
    return obj.get("kind") == CRD[1]


def _beside_data(obj: Json) -> Json:
    return without(obj, *_SECRET_SECTIONS) if obj.get("kind") == "Secret" else obj
