"""Follows a secret through any template: render once more with a stand-in for it, and see what differs."""

from __future__ import annotations

import base64
import hashlib
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .paths import scalar_text

# A character is replaced within its class, so that a number stays one, and so does hexadecimal.
_CLASSES = ("123456789", "abcdef", "ABCDEF", string.ascii_lowercase[6:], string.ascii_uppercase[6:])
_CLASS_OF = {char: members for members in _CLASSES for char in members}
# What a template needs in order to parse a value: a PEM frame, a URL's scheme, escapes, and the frame of JSON.
_FRAME = re.compile(r"(-----[A-Z0-9 ]+-----|^[a-z][a-z0-9+]*://)")
_JSON_FRAME = re.compile(r'("[^"\\]*"\s*:|\\u[0-9a-fA-F]{4}|\\.|(?<=[\s:,\[])(?:true|false|null)(?=\s*[,\]}]))')
_LINE_START = re.compile(r"""\s*(?:- )?(?:["']?[\w./-]+["']?(?:: +| *= *))?""")
_NAME_A_TYPE = ("apiVersion", "kind")


class Trace(NamedTuple):
    """A text that derives from a secret."""

    text: str
    # "value": all that a field holds. "line": one line of a longer text. "key": a key of a map.
    role: str
    # For a value, the name of its field. For a line, its start, which does not derive from the secret.
    context: str = ""
    # The words that derive from the secret, if others stand around them. A message may keep those others.
    core: str = ""


def stand_in(value: Any) -> Any:
    """A value of the same type and shape, in which every letter and digit is another."""
    if isinstance(value, dict):
        return {key: stand_in(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(stand_in, value))
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return value
    if not isinstance(value, str):
        digits, letter, exponent = repr(value).partition("e")
        return type(value)(_scrambled(digits) + letter + exponent)
    with suppress(ValueError):
        decoded = base64.b64decode(value, validate=True).decode("ascii")
        if len(decoded) > 3 and "".join(decoded.split()).isprintable():
            return base64.b64encode(stand_in(decoded).encode()).decode()
    parts = (_JSON_FRAME if value.lstrip().startswith(("{", "[")) else _FRAME).split(value)
    other = "".join(part if index % 2 else _scrambled(part) for index, part in enumerate(parts))
    return other if other != value else re.sub(r"\S", "x", value)


def _scrambled(text: str) -> str:
    # The same text always gets the same stand-in, or a preview and its run could mask different things.
    steps = hashlib.shake_128(text.encode(errors="replace")).digest(len(text))
    return "".join(map(_other_character, text, steps))


def _other_character(char: str, step: int) -> str:
    if members := _CLASS_OF.get(char):
        return members[(members.index(char) + 1 + step % (len(members) - 1)) % len(members)]
    if char == "0":
        return "1"
    return char if char.isascii() else "\u00e4" if char != "\u00e4" else "\u00f6"


def traces(real: Any, other: Any) -> list[Trace]:
    """What a render has that the one with stand-ins lacks. If that one failed, `other` is None: all of it."""
    theirs = set(parts_of(other))
    starts = {part.context for part in theirs if part.role == "line"}
    ours = dict.fromkeys(parts_of(real))
    # A stand-in can also switch a template to another branch, whose keys are no secret. Those have other shapes.
    new_keys = {(part.context, len(part.text)) for part in theirs - ours.keys() if part.role == "key"}
    words = {word for part in theirs for word in part.text.split()}
    return [
        part._replace(context=part.context * (part.role == "value" or part.context in starts), core=_core(part, words))
        for part in ours
        if part not in theirs and (part.role != "key" or (part.context, len(part.text)) in new_keys)
    ]


def _core(part: Trace, public_words: set[str]) -> str:
    secret = [word for word in re.finditer(r"\S+", part.text) if word[0] not in public_words]
    core = part.text[secret[0].start() : secret[-1].end()] if secret else ""
    return "" if core == part.text else core


def traces_beyond(real: Any, public: str) -> list[Trace]:
    """For when the render with stand-ins has failed: all that does not stand word for word in the public input."""
    return [part for part in traces(real, None) if part.text not in public]


def parts_of(value: Any, name: str = "") -> Iterator[Trace]:
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in _NAME_A_TYPE:
                yield Trace(str(key), "key", name)
                yield from parts_of(item, field_name(value, key))
    elif isinstance(value, list):
        for item in value:
            yield from parts_of(item, name)
    elif is_long_text(value):
        lines = (line for line in value.split("\n") if line.strip())
        yield from (Trace(line.strip(), "line", line_start(line.strip())) for line in lines)
    elif value not in (None, ""):
        yield Trace(text_of(value), "value", name)


def field_name(container: dict[Any, Any], key: Any) -> str:
    """What a field is called. An item of an env list has its name beside its value."""
    name = container.get("name") if key == "value" else None
    return name if isinstance(name, str) else str(key)


def text_of(leaf: Any) -> str:
    """The server stores 2.0 as 2."""
    return scalar_text(int(leaf) if isinstance(leaf, float) and leaf.is_integer() else leaf).strip()


def is_long_text(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value.strip()


def line_start(line: str) -> str:
    """Its indentation and the name that it assigns to, as in `  password: `."""
    start = _LINE_START.match(line)
    return start[0] if start and line[start.end() :].strip("= \r") else line[: len(line) - len(line.lstrip())]
