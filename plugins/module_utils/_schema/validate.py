"""Check an object against its schema, with no server. Whatever is in doubt passes."""

from __future__ import annotations

import difflib
import json
from dataclasses import dataclass, replace
from typing import Any

from . import formats, patterns
from .builtin.required import enforced_fields
from .constraints import broken_bounds, enum_mismatch, type_mismatch
from .defaults import with_defaults
from .marks import DISCARDED, GO_TYPE, PRESERVE, RECURSIVE, Path, Schema, field_schema, go_type, item_schema


@dataclass(frozen=True)
class Problem:
    """`code` is unknown, type, required, duplicate or value. The message never quotes a value, which may be secret."""

    path: Path
    message: str
    code: str


def validate(obj: Any, schema: Schema) -> list[Problem]:
    """All that the schema shows to be wrong with the object."""
    return list(dict.fromkeys(_walk(obj, schema).problems))


def unchecked(obj: Any, schema: Schema) -> list[tuple[Path, str]]:
    """The rules that apply to this object and that only the server can judge."""
    return list(dict.fromkeys(_walk(obj, schema).skipped))


def _walk(obj: Any, schema: Schema) -> _Walk:
    walk = _Walk()
    if GO_TYPE in schema:
        walk.skipped.append(((), "the server's own rules for this built-in kind"))
    walk.visit(with_defaults(obj, schema), schema, (), _Place())
    return walk


@dataclass(frozen=True)
class _Place:
    """What the enclosing schemas mean for a value."""

    decoded: bool = False  # in a Go type: null is the zero value
    discarded: bool = False  # in a status that the server drops before it validates
    open: bool = False  # an item of a list that preserves unknown fields
    partial: bool = False  # in allOf, anyOf, oneOf or not, which name only the fields that they constrain


class _Walk:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.skipped: list[tuple[Path, str]] = []
        # False once a pass rests on a lenient test, which `not` and `oneOf` must not turn into a failure.
        self.certain = True

    def visit(self, value: Any, schema: Schema, path: Path, place: _Place) -> None:
        if GO_TYPE in schema or DISCARDED in schema:
            decoded, discarded = place.decoded or GO_TYPE in schema, place.discarded or DISCARDED in schema
            place = replace(place, decoded=decoded, discarded=discarded)
        if value is None and (place.decoded or schema.get("nullable") or "type" not in schema):
            self.certain = False
            return
        if isinstance(value, list) and schema.get("type") == "string" and formats.is_known(schema.get("format", "")):
            # The server takes a list for a formatted string: as bytes in Go, by oversight in a custom resource.
            self._skip(path, "a list in place of a formatted string")
            return
        mismatch = type_mismatch(value, schema)
        if mismatch:
            if place.decoded or not place.discarded:
                self._report(path, mismatch, "type")
            return
        if isinstance(value, dict):
            self._fields(value, schema, path, place)
        elif isinstance(value, list):
            self._items(value, schema, path, place)
        elif place.decoded:
            self._decoding(value, schema, path)
        if not place.discarded:
            self._rules(value, schema, path, place)

    def _report(self, path: Path, message: str | None, code: str = "value") -> None:
        if message:
            self.problems.append(Problem(path, message, code))

    def _skip(self, path: Path, what: str) -> None:
        self.skipped.append((path, what))
        self.certain = False

    def _fields(self, value: dict[Any, Any], schema: Schema, path: Path, place: _Place) -> None:
        known = schema.get("properties") or {}
        is_open = place.open or place.partial or schema.get(PRESERVE) or schema.get("additionalProperties")
        inner = replace(place, open=False) if place.open else place
        for key, child in value.items():
            child_schema = field_schema(schema, key)
            if child_schema is not None:
                self.visit(child, child_schema, (*path, str(key)), inner)
            elif not is_open and (known or not place.decoded):
                self._report((*path, str(key)), _unknown_field(str(key), known), "unknown")
        if not place.discarded:
            for name in enforced_fields(schema) if place.decoded else schema.get("required") or ():
                if name not in value or (place.decoded and value[name] is None):
                    self._report((*path, name), "required field is missing", "required")

    def _items(self, value: list[Any], schema: Schema, path: Path, place: _Place) -> None:
        items = item_schema(schema) or {PRESERVE: True}
        inner = replace(place, open=True) if schema.get(PRESERVE) else place
        for index, item in enumerate(value):
            self.visit(item, items, (*path, index), inner)
        if not place.discarded:
            self._duplicates(value, schema, path)

    def _duplicates(self, value: list[Any], schema: Schema, path: Path) -> None:
        list_type, keys = schema.get("x-kubernetes-list-type"), schema.get("x-kubernetes-list-map-keys") or ()
        seen: dict[str, int] = {}
        for index, item in enumerate(value if list_type in ("map", "set") else ()):
            if list_type == "set":
                identity, what = json.dumps(item, sort_keys=True, default=str), "the same value"
            elif isinstance(item, dict):
                key = {name: item[name] for name in keys if isinstance(item.get(name), (str, int, float))}
                if not key:
                    continue
                identity, what = repr(key), ",".join(f"{name}={part}" for name, part in key.items())
            else:
                continue
            if seen.setdefault(identity, index) != index:
                self._report((*path, index), f"duplicate entry: item {seen[identity]} has {what} too", "duplicate")

    def _decoding(self, value: Any, schema: Schema, path: Path) -> None:
        """What Go refuses while it reads a value, before any validation."""
        if isinstance(value, str):
            if go_type(schema) == "Quantity" and not formats.is_quantity(value):
                self._report(path, "must be a quantity such as 500m, 2 or 1Gi")
            self._format(value, schema, path)
        elif schema.get("format") in ("int32", "int64") and isinstance(value, (int, float)):
            bits = int(schema["format"][3:])
            if not -(2 ** (bits - 1)) <= value < 2 ** (bits - 1):
                self._report(path, f"must fit in {bits} bits")

    def _format(self, value: str, schema: Schema, path: Path) -> None:
        name = str(schema.get("format", ""))
        if formats.is_checked_here(name):
            expected = formats.expected_instead(name, value)
            self._report(path, expected and f"must be {expected}")
            self.certain = False
        elif formats.is_server_only(name):
            self._skip(path, f"the format {name}")

    def _rules(self, value: Any, schema: Schema, path: Path, place: _Place) -> None:
        if not (place.decoded and value == ""):
            self._report(path, enum_mismatch(value, schema))
        for message in broken_bounds(value, schema):
            self._report(path, message)
        if isinstance(value, str) and schema.get("pattern"):
            matches = patterns.search(str(schema["pattern"]), value)
            if matches is None:
                self._skip(path, f"the pattern {schema['pattern']}")
            elif not matches:
                self._report(path, f"must match the pattern {schema['pattern']}")
        for rule in schema.get("x-kubernetes-validations") or ():
            self._skip(path, "the CEL rule: " + " ".join(str(rule.get("message") or rule.get("rule")).split()))
        if RECURSIVE in schema:
            self._skip(path, "the content of a type that contains itself")
        if not place.decoded:
            if isinstance(value, str):
                self._format(value, schema, path)
            if value == "" and schema.get("format") == "byte":
                self._report(path, "must be base64 text, and not empty")
            self._combinations(value, schema, path)

    def _combinations(self, value: Any, schema: Schema, path: Path) -> None:
        for part in schema.get("allOf") or ():
            self.problems.extend(self._branch(value, part, path).problems)
        for keyword in ("anyOf", "oneOf"):
            branches = [self._branch(value, part, path) for part in schema.get(keyword) or ()]
            passed = [branch for branch in branches if not branch.problems]
            if branches and not passed:
                reasons = dict.fromkeys(_relative(branch.problems[0], path) for branch in branches)
                self._report(path, f"fits none of the allowed forms ({'; or '.join(reasons)})")
            elif keyword == "oneOf" and sum(branch.certain for branch in passed) > 1:
                names = [str(name) for part in schema[keyword] for name in part.get("required") or ()]
                hint = f"; choose among {', '.join(dict.fromkeys(names))}" if names else ""
                self._report(path, f"fits more than one of the forms that exclude each other{hint}")
        if isinstance(schema.get("not"), dict):
            branch = self._branch(value, schema["not"], path)
            if branch.certain and not branch.problems:
                self._report(path, f"has a form that the schema rules out: {json.dumps(schema['not'], default=str)}")

    def _branch(self, value: Any, schema: Schema, path: Path) -> _Walk:
        branch = _Walk()
        branch.visit(value, schema, path, _Place(partial=True))
        self.skipped.extend(branch.skipped)
        self.certain = self.certain and branch.certain
        return branch


def _relative(problem: Problem, path: Path) -> str:
    inside = ".".join(map(str, problem.path[len(path) :]))
    return f"{inside}: {problem.message}" if inside else problem.message


def _unknown_field(name: str, known: dict[str, Any]) -> str:
    by_lower = {key.lower(): key for key in known}
    close = difflib.get_close_matches(name.lower().replace("_", ""), list(by_lower), n=1, cutoff=0.7)
    if close:
        return f"unknown field; did you mean {by_lower[close[0]]}?"
    # A field at the wrong depth is the other common slip.
    for key, child in known.items():
        if key != "status" and name in ((item_schema(child) or child).get("properties") or ()):
            return f"unknown field; did you mean to put it under {key}?"
    return f"unknown field; the fields here are {', '.join(sorted(known))}" if 0 < len(known) <= 8 else "unknown field"
