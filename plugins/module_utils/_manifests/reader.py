"""Turns YAML or JSON text into plain values. Its errors name the line and never quote a value."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from .._core.errors import KubeplanError
from .._core.libraries import yaml
from .._core.paths import Path, format_path, printable, scalar_text
from .._core.values import ABSENT, Json, dig
from .scalars import resolve_plain

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 150
MAX_ALIAS_VALUES = 1_000_000
# A long string weighs as several values, so that aliases cannot multiply it past the size limit.
_CHARACTERS_A_VALUE = MAX_BYTES // MAX_ALIAS_VALUES

_TAG_PREFIX = "tag:yaml.org,2002:"
_TAG_TYPES: dict[str, Any] = {"int": int, "float": (int, float), "bool": bool, "null": type(None)}
_MERGE = object()
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIKELY_CAUSES = (
    (r"^ *\t", "Indent with spaces, not tabs."),
    ("\u00a0", "Replace the no-break space, as text copied from a web page has, with a plain one."),
    ("^```", "Remove the Markdown fence."),
    (r"^\s*(//|/\*)", "JSON has no comments, and YAML's begin with #."),
    (r"\{[{%]", "If this is a Jinja template, pass it as template, not src."),
)
_SPACE = re.compile(r"\s*")


def yaml_loader() -> Any:
    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise KubeplanError(f"{name}: larger than the limit of {MAX_BYTES >> 20} MiB for one file. Split it.")


def decode(name: str, data: bytes) -> str:
    check_size(name, len(data))
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise KubeplanError(f"{name}:{line}: not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None


def read_as_helm(name: str, text: str) -> list[Any]:
    """As `read_values`, with all that Helm lets pass."""
    return read_values(name, text, last_key_wins=True, any_tag=True)


def read_values(name: str, text: str, last_key_wins: bool = False, any_tag: bool = False) -> list[Any]:
    """Every document in the text, empty ones as None. By default a repeated key or an unknown tag is an error."""
    check_size(name, len(text))
    text = without_byte_order_marks(text)
    if text.lstrip()[:1] not in ("{", "["):
        return _YamlReader(name, last_key_wins, any_tag).read(text)
    try:
        return list(_read_json(name, text, last_key_wins))
    except json.JSONDecodeError as error:
        if name.lower().endswith(".json"):
            problem = (
                f"invalid JSON: {error.msg} (column {error.colno}). Look for a comment, or a comma too many or few."
            )
            raise KubeplanError(f"{name}:{error.lineno}: {problem}") from None
    except _DuplicateKeyError as error:
        # The YAML reader can tell the line.
        _YamlReader(name).read(text.replace("\t", " "))
        raise KubeplanError(f"{name}: the key {format_path((str(error),))} appears twice. Remove one.") from None
    return _YamlReader(name, last_key_wins, any_tag).read(text)


def without_byte_order_marks(text: str) -> str:
    """Joining files leaves their marks at the starts of lines."""
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def check_value(name: str, value: Any, depth: int = 1) -> None:
    """Holds a value that did not come through the YAML reader to the same limits."""
    if isinstance(value, (dict, list)):
        if depth > MAX_DEPTH:
            raise _too_deep(name)
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            check_value(name, item, depth + 1)
    elif isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        raise KubeplanError(f"{name}: a value holds half of a surrogate pair, which is not text. Encode it in base64.")
    elif isinstance(value, float) and not math.isfinite(value):
        raise KubeplanError(f"{name}: Kubernetes has no infinity or NaN. Quote the value.")


def _too_deep(where: str) -> KubeplanError:
    return KubeplanError(f"{where}: nested deeper than the limit of {MAX_DEPTH} levels.")


class _DuplicateKeyError(Exception):
    pass


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    mapping: Json = {}
    for key, value in pairs:
        if key in mapping:
            raise _DuplicateKeyError(key)
        mapping[key] = value
    return mapping


def _read_json(name: str, text: str, last_key_wins: bool) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=dict if last_key_wins else _unique_keys, parse_int=resolve_plain)
    position = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise _too_deep(name) from None
        check_value(name, value)
        yield value


class _Open:
    """A map or list whose end has not been read yet."""

    __slots__ = ("anchor", "height", "key", "merges", "value", "weight_before")

    def __init__(self, value: Any, anchor: str | None, weight_before: int) -> None:
        self.value = value
        self.anchor = anchor
        self.weight_before = weight_before
        self.key: Any = ABSENT
        self.merges: list[Json] = []
        self.height = 1


class _YamlReader:
    """Builds values from parser events, without recursion, so that a limit stops it at once."""

    def __init__(self, name: str, last_key_wins: bool = False, any_tag: bool = False) -> None:
        self._name = name
        self._any_tag = any_tag
        self._last_key_wins = last_key_wins
        self._documents: list[Any] = []
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._weight = 0
        self._aliased_weight = 0

    def read(self, text: str) -> list[Any]:
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingEndEvent: self._end,
            yaml.SequenceEndEvent: self._end,
            yaml.AliasEvent: self._alias,
        }
        data = text.encode(errors="surrogatepass")
        try:
            for event in iter(yaml_loader()(data).get_event, None):
                if handler := handlers.get(type(event)):
                    handler(event)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            line = data.count(b"\n", 0, error.position) + 1
            raise KubeplanError(
                f"{self._name}:{line}: invalid YAML: {error.reason}. "
                "Remove the character, or escape it in double quotes."
            ) from None
        return self._documents

    def _syntax_error(self, error: Any, text: str) -> KubeplanError:
        line, lines = error.problem_mark.line, text.split("\n")
        if "nesting depth" in str(error.problem):
            # Some builds of libyaml have a limit of their own, which they meet while reading ahead.
            return _too_deep(f"{self._name}:{line + 1}")
        context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        # The parser may notice a fault only on the next line.
        near = "\n".join(lines[max(line - 1, 0) : line + 1])
        remedy = next((f" {advice}" for sign, advice in _LIKELY_CAUSES if re.search(sign, near, re.M)), "")
        return KubeplanError(f"{self._name}:{line + 1}: invalid YAML: {error.problem}{context}.{remedy}")

    def _fail(self, event: Any, problem: str, key: Path = ()) -> NoReturn:
        path = tuple(len(o.value) if isinstance(o.value, list) else o.key for o in self._open)
        field = format_path(tuple(segment for segment in path if isinstance(segment, (str, int))) + key)
        root = self._open[0].value if self._open else None
        metadata = self._open[1].value if path[:1] == ("metadata",) and len(path) > 1 else dig(root, "metadata")
        label = " ".join(
            printable(part) for part in (dig(root, "kind"), dig(metadata, "name")) if isinstance(part, str)
        )
        parts = (f"{self._name}:{event.start_mark.line + 1}", label, field, problem)
        raise KubeplanError(": ".join(part for part in parts if part))

    def _scalar(self, event: Any) -> None:
        value = event.value
        weight = 1 + len(value) // _CHARACTERS_A_VALUE
        if event.tag is not None:
            value = self._tagged(event)
        elif event.implicit[0]:
            value = _MERGE if value == "<<" else resolve_plain(value)
        self._weight += weight
        if event.anchor:
            self._anchors[event.anchor] = (value, weight, 0)
        # Most of any manifest is a map's keys and texts, which need few of `_add`'s questions.
        if type(value) is str and self._open and type((parent := self._open[-1]).value) is dict:
            if parent.key is ABSENT and value not in parent.value:
                parent.key = value
                return
            if type(parent.key) is str:
                parent.value[parent.key], parent.key = value, ABSENT
                return
        if type(value) is float and not math.isfinite(value):
            self._fail(event, "Kubernetes has no infinity or NaN. Quote the value.")
        self._add(event, value)

    def _tagged(self, event: Any) -> Any:
        tag = event.tag[len(_TAG_PREFIX) :] if event.tag.startswith(_TAG_PREFIX) else event.tag
        if tag in ("str", "timestamp", "!", "!unsafe"):
            return event.value
        if tag == "merge":
            return _MERGE
        if tag in _TAG_TYPES and isinstance(value := resolve_plain(event.value), _TAG_TYPES[tag]):
            return value
        if tag == "binary":
            try:
                return base64.b64decode(event.value).decode()
            except ValueError:
                self._fail(event, "!!binary must hold UTF-8 text. Drop the tag to keep the base64.")
        if tag == "!vault":
            self._fail(event, "this file cannot hold a !vault value. Encrypt the whole file, or use template.")
        if self._any_tag and tag not in _TAG_TYPES:
            return event.value
        return self._fail(event, "a YAML tag that does not fit. Quote a value that begins with '!'.")

    def _start(self, event: Any) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise _too_deep(f"{self._name}:{event.start_mark.line + 1}")
        self._open.append(_Open({} if type(event) is yaml.MappingStartEvent else [], event.anchor, self._weight))
        self._weight += 1

    def _end(self, event: Any) -> None:
        closed = self._open.pop()
        for merged in closed.merges:
            for key, value in merged.items():
                closed.value.setdefault(key, value)
        if closed.anchor:
            self._anchors[closed.anchor] = (closed.value, self._weight - closed.weight_before, closed.height)
        self._add(event, closed.value, closed.height)

    def _alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            self._fail(event, "an alias with no finished anchor before it. Quote a value that begins with '*'.")
        value, weight, height = self._anchors[event.anchor]
        self._weight += weight
        self._aliased_weight += weight
        where = f"{self._name}:{event.start_mark.line + 1}"
        if self._aliased_weight > MAX_ALIAS_VALUES:
            raise KubeplanError(f"{where}: aliases expand past the limit of {MAX_ALIAS_VALUES:,} values.")
        if len(self._open) + height > MAX_DEPTH:
            raise _too_deep(where)
        self._add(event, value, height)

    def _add(self, event: Any, value: Any, height: int = 0) -> None:
        parent = self._open[-1] if self._open else None
        if parent and height >= parent.height:
            parent.height = height + 1
        if parent and parent.key is ABSENT and type(parent.value) is dict:
            parent.key = self._key(event, parent.value, value)
            return
        if value is _MERGE:
            value = "<<"
        if not parent:
            self._documents.append(value)
        elif type(parent.value) is list:
            parent.value.append(value)
        elif parent.key is _MERGE:
            merges = value if isinstance(value, list) else [value]
            if not all(isinstance(merged, dict) for merged in merges):
                self._fail(event, "<< takes a map or a list of maps.")
            if self._last_key_wins:
                # Of several maps the first counts, but each wins over a key that stands above the <<.
                parent.value.update(pair for merged in reversed(merges) for pair in merged.items())
            else:
                parent.merges += merges
            parent.key = ABSENT
        else:
            parent.value[parent.key] = value
            parent.key = ABSENT

    def _key(self, event: Any, mapping: Json, key: Any) -> Any:
        if key is _MERGE:
            return key
        if type(key) is not str:
            if key is None or isinstance(key, (dict, list)):
                self._fail(event, "a key must be text. Quote it; if {{ }} is meant as Jinja, use template, not src.")
            key = scalar_text(key)
        if key in mapping and not self._last_key_wins:
            self._fail(event, "duplicate key. Remove one, or put --- between two objects.", (key,))
        return key
