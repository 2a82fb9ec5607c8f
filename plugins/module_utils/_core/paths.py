"""Field paths, as plans print them and options take them: `spec.containers[name=web].args[0]`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Union

from .errors import KubeplanError
from .values import ABSENT, Json, clone

# A manifest may leave these list keys out, and the server fills them in.
BUILT_IN_KEY_DEFAULTS = {"protocol": "TCP"}


class Key(tuple):  # type: ignore[type-arg]
    """Picks a list item by the (name, value) pairs of its key fields."""

    __slots__ = ()

    def picks(self, item: Any) -> bool:
        return isinstance(item, dict) and all(
            scalar_text(item.get(name, BUILT_IN_KEY_DEFAULTS.get(name))) == scalar_text(value)
            for name, value in self
            if value is not None
        )


# With no pairs a key picks everything, which is what `[*]` means.
ANY = Key()

Segment = Union[str, int, Key]
Path = tuple[Segment, ...]

_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-]+")
_PLAIN_KEY_VALUE = re.compile(r'[^\s,\[\]="]+')
_QUOTED = r'"(?:[^"\\]|\\.)*"' + r"|'[^']*'"
_PAIR = rf"\s*([\w.-]+)\s*=\s*({_QUOTED}|[^,\]\"']*)"
_NAME_SEGMENT = re.compile(r"[^.\[\]\s]+")
_BRACKET_SEGMENT = re.compile(
    rf"\[(?:(?P<index>\d+)|(?P<quoted>{_QUOTED})|(?P<pairs>{_PAIR}(?:,{_PAIR})*)|(?P<bare>[^\[\]=\"']+))\]"
)


def scalar_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def quote(text: str) -> str:
    """Text in double quotes, with nothing left in it that could steer a terminal or break a line."""
    return printable(json.dumps(text, ensure_ascii=False))


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1].replace("\x7f", r"\u007f") for char in text)


def format_path(path: Path) -> str:
    return "".join(map(_format_segment, path)).lstrip(".")


def _format_segment(segment: Segment) -> str:
    if isinstance(segment, str):
        return f".{segment}" if _PLAIN_NAME.fullmatch(segment) else f"[{quote(segment)}]"
    if isinstance(segment, int):
        return f"[{segment}]"
    pairs = [f"{printable(name)}={_format_key_value(value)}" for name, value in segment if value is not None]
    return f"[{','.join(pairs) or '*'}]"


def _format_key_value(value: Any) -> str:
    text = scalar_text(value) if isinstance(value, (str, int, float, list, dict)) else str(value)
    return text if text.isprintable() and "'" not in text and _PLAIN_KEY_VALUE.fullmatch(text) else quote(text)


def parse_path(text: str, option: str = "path") -> Path:
    """The segments of a path that a user wrote in the named option."""
    segments: list[Segment] = []
    position = 1 if text.startswith(".") else 0
    while position < len(text) or not segments:
        if bracket := _BRACKET_SEGMENT.match(text, position):
            segments.append(_parse_bracket(bracket, text, option))
            position = bracket.end()
            continue
        separated = not segments or text[position] == "."
        name = _NAME_SEGMENT.match(text, position + bool(segments))
        if not (separated and name):
            raise _bad_path(text, option, position)
        segments.append(ANY if name[0] == "*" else name[0])
        position = name.end()
    return tuple(segments)


def _parse_bracket(bracket: re.Match[str], text: str, option: str) -> Segment:
    try:
        if bracket["index"]:
            return int(bracket["index"])
        if bracket["quoted"]:
            return _unquote(bracket["quoted"])
        if bracket["pairs"]:
            return Key((name, _unquote(value.strip())) for name, value in re.findall(_PAIR, bracket["pairs"]))
    except ValueError:
        raise _bad_path(text, option, bracket.start()) from None
    return ANY if bracket["bare"] == "*" else bracket["bare"]


def _unquote(text: str) -> str:
    if text.startswith('"'):
        return str(json.loads(text))
    return text[1:-1] if text.startswith("'") else text


def _bad_path(text: str, option: str, position: int) -> KubeplanError:
    # What does not begin like a path may be a secret that was passed in its place.
    shown = quote(text) if re.match(r"\.?(spec|status|metadata|data|stringData|binaryData)\b", text) else "an entry"
    return KubeplanError(
        f"{option}: {shown} is not a field path (at character {position + 1}). Write paths like spec.replicas, "
        'metadata.labels["app.kubernetes.io/name"], containers[name=web].image, args[0] or containers[*].image.'
    )


def selects(segment: Segment, position: str | int, item: Any) -> bool:
    """Whether a segment picks the item that stands at this map key or list index."""
    if isinstance(segment, Key):
        return not segment or (isinstance(position, int) and segment.picks(item))
    return segment == position


def positions(container: Any, segment: Segment) -> list[Any]:
    """The map keys or list indexes that a segment picks."""
    if isinstance(container, dict):
        if isinstance(segment, Key):
            return [] if segment else list(container)
        return [str(segment)] if str(segment) in container else []
    if isinstance(container, list):
        return [index for index, item in enumerate(container) if selects(segment, index, item)]
    return []


def find(value: Any, pattern: Path) -> Iterator[tuple[Any, Any]]:
    """Each place that a pattern names, as (container, key or index)."""
    for position in positions(value, pattern[0]):
        if len(pattern) == 1:
            yield value, position
        else:
            yield from find(value[position], pattern[1:])


def value_at(value: Any, path: Path) -> Any:
    """The first value that a path names, or ABSENT."""
    if not path:
        return value
    return next((container[position] for container, position in find(value, path)), ABSENT)


def remove_all(value: Any, pattern: Path) -> None:
    for container, position in reversed(list(find(value, pattern))):
        del container[position]


def without_fields(obj: Json, patterns: Iterable[Path]) -> Json:
    copy = clone(obj) if patterns else obj
    for pattern in patterns:
        remove_all(copy, pattern)
    return copy


def overlap(left: Path, right: Path) -> bool:
    """Whether one path lies within the other."""
    shared = min(len(left), len(right))
    return left[:shared] == right[:shared]
