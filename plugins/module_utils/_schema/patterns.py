"""Match a schema's `pattern` as Go does: with google-re2 where it is installed, else in the common syntax alone.

Python's `re` can take exponential time where Go cannot, so the fallback uses it only on single characters. It turns a
pattern into a function from a set of positions in the text, kept as the bits of an integer, to those that it can reach.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

# Only what Go and Python read alike. Flags, named classes and word boundaries are left out.
_ESCAPE = r"\\(?:[dswDSWfnrtv]|x[0-9a-fA-F]{2}|[ -/:-@\[-`{-~])"
_CHARACTER = re.compile(rf"{_ESCAPE}|\[\^?(?:{_ESCAPE}|(?!--|&&|~~|\|\|)[^\[\]\\])+\]|[^\\\[()|*+?{{^$]")
_REPEAT = re.compile(r"(?:([*+?])|\{(0|[1-9][0-9]{0,3})(,([1-9][0-9]{0,3})?)?\})\??")
_GROUP = re.compile(r"\((?:\?:)?")
# Under a second. A step costs more in a long text.
_MOST_WORK = 1_000_000
_CHARACTERS_PER_UNIT = 2000


class _CannotTell(Exception):
    pass


def search(pattern: str, value: str) -> bool | None:
    """Whether the pattern matches anywhere in the value; None if that cannot be told."""
    try:
        return _searcher(pattern)(value)
    except (_CannotTell, re.error, RecursionError, UnicodeEncodeError):
        return None


@lru_cache(maxsize=1024)
def _searcher(pattern: str) -> Callable[[str], bool]:
    try:
        from re2 import Options, compile, error  # type: ignore[import-untyped]  # noqa: A004, PLC0415 - optional
    except ImportError:
        return _Fallback(pattern).search
    options = Options()
    options.log_errors = False
    try:
        compiled = compile(pattern, options)
    except error:
        raise _CannotTell from None
    return lambda value: compiled.search(value) is not None


class _Text:
    def __init__(self, value: str) -> None:
        self.value = value
        self.end = 1 << len(value)
        self._masks: dict[re.Pattern[str], int] = {}
        self._work = 0

    def spend(self, steps: int = 1) -> None:
        self._work += steps * (1 + len(self.value) // _CHARACTERS_PER_UNIT)
        if self._work > _MOST_WORK:
            raise _CannotTell

    def before(self, character: re.Pattern[str]) -> int:
        """The positions that such a character follows."""
        if character not in self._masks:
            self.spend(100)
            bits = {ord(char): "1" if character.match(char) else "0" for char in set(self.value)}
            self._masks[character] = int(self.value.translate(bits)[::-1] or "0", 2)
        return self._masks[character]


_Step = Callable[[_Text, int], int]
_ANCHORS: dict[str, _Step] = {"^": lambda _text, at: at & 1, "$": lambda text, at: at & text.end}


class _Fallback:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._position = pattern, 0
        self._step = self._alternatives()
        if self._position != len(pattern):
            raise _CannotTell

    def search(self, value: str) -> bool:
        # Python counts a vertical tab as a space, and Go does not.
        if "\v" in value:
            raise _CannotTell
        text = _Text(value)
        return bool(self._step(text, 2 * text.end - 1))

    def _take(self, syntax: re.Pattern[str] | str) -> re.Match[str] | None:
        found = re.compile(syntax).match(self._pattern, self._position)
        self._position = found.end() if found else self._position
        return found

    def _alternatives(self) -> _Step:
        branches: list[list[_Step]] = [[]]
        while not self._take(r"(?=\))|\Z"):
            if self._take(r"\|"):
                branches.append([])
            else:
                atom, repeat = self._atom(), self._take(_REPEAT)
                branches[-1].append(_repeated(atom, repeat) if repeat else atom)
        return _either(branches)

    def _atom(self) -> _Step:
        if found := self._take(_CHARACTER):
            character = re.compile(found[0], re.ASCII)
            return lambda text, at: (at & text.before(character)) << 1
        if found := self._take("[$^]"):
            return _ANCHORS[found[0]]
        if self._take(_GROUP):
            group = self._alternatives()
            if self._take(r"\)"):
                return group
        raise _CannotTell


def _either(branches: list[list[_Step]]) -> _Step:
    def step(text: _Text, at: int) -> int:
        reached = 0
        for branch in branches:
            text.spend(1 + len(branch))
            here = at
            for part in branch:
                here = here and part(text, here)
            reached |= here
        return reached

    return step


def _repeated(part: _Step, repeat: re.Match[str]) -> _Step:
    sign, low, comma, high = repeat.groups()
    least = int(low or sign == "+")
    most = 1 if sign == "?" else int(high) if high else None if sign or comma else least

    def step(text: _Text, at: int) -> int:
        text.spend(least)
        for _ in range(least):
            at = at and part(text, at)
        reached, count = at, least
        while at and (most is None or count < most):
            text.spend()
            at = part(text, at) & ~reached
            reached |= at
            count += 1
        return reached

    return step
