"""Keeps the values of `set_values` off helm's command line, where every user of the host can read them.

Only helm's flags make integers and reach into lists, so the flags stay. Each text in them is emptied, and then set
again by --set-file, which helm applies last, from a file in memory.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import Path, overlap
from .._core.values import Json
from .values import Assignment, leaves, overlaid

_ORDER = ("--set-json", "--set", "--set-string", "--set-file")
_KEY = re.compile(r"((?:[^=,\\]|\\.)*)=", re.S)
_VALUE = re.compile(r"((?:[^,\\]|\\.)*)\\?(?:,|\Z)", re.S)
_LIST = re.compile(r"\{((?:[^}\\]|\\.)*)\},?", re.S)
_AFTER_JSON = re.compile(r"\s*,?")
_SEGMENT = re.compile(r"\[(\d+)\]|((?:[^.\[\\]|\\.)+)", re.S)
_INTEGER = re.compile(r"0|(?:[+-][0-9]|[1-9])[0-9]*")
# A template prints a smaller float as it prints an integer.
_FIRST_WITH_EXPONENT = 1_000_000

# Takes a value's path and the value.
IsSecret = Callable[[Path, Any], bool]


class Pair(NamedTuple):
    flag: str
    # As helm takes it. It is empty for a whole JSON object.
    key: str
    value: Any

    @property
    def path(self) -> Path:
        return tuple(int(index) if index else _unescaped(name) for index, name in _SEGMENT.findall(self.key))

    @property
    def replaces(self) -> list[Path]:
        return [self.path] if self.key else list(_merged_paths(self.value, ()))


def pairs_of(assignment: Assignment) -> Iterator[Pair]:
    flag, text, content = assignment
    if content is not None:
        yield Pair(flag, text, content)
        return
    if flag == "--set-json" and text.lstrip().startswith("{"):
        yield Pair(flag, "", _json_at(text, 0)[0])
        return
    position = 0
    while position < len(text):
        if not (key := _KEY.match(text, position)) or not key[1]:
            raise KubeplanError(r"set_values: an entry does not read key=value. Write a comma in a value as \,")
        value, position = _json_at(text, key.end()) if flag == "--set-json" else _plain_at(flag, text, key.end())
        yield Pair(flag, key[1], value)


def without_values(assignments: Sequence[Assignment], is_secret: IsSecret) -> tuple[Json, list[Assignment]]:
    """Further values, and flags to apply after them, which together do what the assignments do."""
    pairs = [pair for flag in _ORDER for each in assignments if each.flag == flag for pair in pairs_of(each)]
    numbers: Json = {}
    flags: list[Assignment] = []
    for at, pair in enumerate(pairs):
        if pair.flag == "--set-file":
            flags.append(Assignment(pair.flag, pair.key, pair.value))
            continue
        if _is_number(pair.value) and is_secret(pair.path, pair.value) and _passes_as_a_float(pair):
            numbers = overlaid(numbers, _nested(pair.path, pair.value))
            continue
        private = {
            path: leaf
            for path, leaf in leaves(pair.value)
            if "" not in path and (isinstance(leaf, str) or (_is_number(leaf) and is_secret(pair.path + path, leaf)))
        }
        flags.append(_flag_of(pair._replace(value=_emptied(pair.value, (), private))))
        later = [path for other in pairs[at + 1 :] for path in other.replaces]
        flags += [
            Assignment("--set-file", key_of(pair.key, path), str(leaf))
            for path, leaf in private.items()
            if leaf != "" and not any(overlap(pair.path + path, other) for other in later)
        ]
    return numbers, flags


def _plain_at(flag: str, text: str, position: int) -> tuple[Any, int]:
    if not text.startswith("{", position):
        # The pattern matches an empty value too.
        value = next(_VALUE.finditer(text, position))
        return _typed(flag, value[1]), value.end()
    if not (listed := _LIST.match(text, position)):
        raise KubeplanError(r"set_values: a value that begins with { is a list, and must end with }. Or write \{")
    return [_typed(flag, item) for item in re.findall(r"((?:[^,\\]|\\.)*),", f"{listed[1]},", re.S)], listed.end()


def _json_at(text: str, position: int) -> tuple[Any, int]:
    position = len(text) - len(text[position:].lstrip())
    if text[position : position + 1] in ("", ","):
        return None, position + 1
    try:
        value, end = json.JSONDecoder().raw_decode(text, position)
    except ValueError:
        raise KubeplanError("set_values: with value_type json, an entry reads key=JSON, and this is no JSON.") from None
    return value, next(_AFTER_JSON.finditer(text, end)).end()


def _typed(flag: str, written: str) -> Any:
    text = _unescaped(written)
    if flag == "--set-string":
        return text
    if text.lower() in ("true", "false", "null"):
        return json.loads(text.lower())
    return int(text) if _INTEGER.fullmatch(text) and len(text) < 40 and -(2**63) <= int(text) < 2**63 else text


def _flag_of(pair: Pair) -> Assignment:
    if pair.flag == "--set-json":
        return Assignment(pair.flag, f"{pair.key}{'=' * bool(pair.key)}{json.dumps(pair.value)}")
    items = ",".join("" if leaf == "" else json.dumps(leaf) for _path, leaf in leaves(pair.value))
    return Assignment(pair.flag, f"{pair.key}={{{items}}}" if isinstance(pair.value, list) else f"{pair.key}={items}")


def _emptied(value: Any, path: Path, private: dict[Path, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _emptied(item, (*path, key), private) for key, item in value.items()}
    if isinstance(value, list):
        return [_emptied(item, (*path, index), private) for index, item in enumerate(value)]
    return "" if path in private else value


def key_of(start: str, path: Path) -> str:
    parts = (
        f"[{part}]" if isinstance(part, int) else "." + re.sub(r"[\\.,=\[]", r"\\\g<0>", str(part)) for part in path
    )
    return start + "".join(parts) if start else "".join(parts)[1:]


def _merged_paths(value: Any, path: Path) -> Iterator[Path]:
    if not isinstance(value, dict):
        yield path
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _merged_paths(item, (*path, key))


def _passes_as_a_float(pair: Pair) -> bool:
    """Values files have only floats, and replace a list whole. Any other secret number goes as text."""
    is_alike = pair.flag == "--set-json" or abs(pair.value) < _FIRST_WITH_EXPONENT
    return is_alike and all(isinstance(segment, str) for segment in pair.path)


def _nested(path: Path, value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.S)
