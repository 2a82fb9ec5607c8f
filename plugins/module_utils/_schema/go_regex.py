"""Match a schema's `pattern` as Go does.

Python's `re` reads `$`, `\\d`, `(?i)` and `[[:alpha:]]` differently, and can take exponential time where Go cannot.
So a pattern becomes a function from a set of positions in the text, kept as the bits of an integer, to the positions
that it can reach from there.
"""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable
from functools import lru_cache

_Test = Callable[[str], bool]
_WORD = string.ascii_letters + string.digits + "_"
_GRAPH = "".join(map(chr, range(33, 127)))
_PERL_CLASSES = {"d": string.digits, "s": "\t\n\f\r ", "w": _WORD}
_POSIX_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "ascii": "".join(map(chr, range(128))),
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(32), 127])),
    "digit": string.digits,
    "graph": _GRAPH,
    "lower": string.ascii_lowercase,
    "print": _GRAPH + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "word": _WORD,
    "xdigit": string.hexdigits,
}
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v"))


class _Unsupported(Exception):
    """Not a Go pattern, or one that needs tables which Python lacks, such as Unicode scripts."""


class _Text:
    def __init__(self, value: str) -> None:
        self.value = value
        self.end = 1 << len(value)
        self.everywhere = 2 * self.end - 1
        self._masks: dict[_Test, int] = {}

    def before(self, test: _Test) -> int:
        """The positions whose next character passes the test."""
        if test not in self._masks:
            bits = {ord(char): "1" if test(char) else "0" for char in set(self.value)}
            self._masks[test] = int(self.value.translate(bits)[::-1] or "0", 2)
        return self._masks[test]


_Step = Callable[[_Text, int], int]


def search(pattern: str, value: str) -> bool | None:
    """Whether the pattern matches anywhere in the value; None if that cannot be told."""
    step = _compile(pattern)
    if step is None:
        return None
    text = _Text(value)
    return bool(step(text, text.everywhere))


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> _Step | None:
    try:
        return _Parser(pattern).parse()
    except (_Unsupported, RecursionError):
        return None


def _is_newline(char: str) -> bool:
    return char == "\n"


def _is_word(char: str) -> bool:
    return char in _WORD


def _word_edges(text: _Text) -> int:
    return text.before(_is_word) ^ (text.before(_is_word) << 1)


_ANCHORS: dict[str, _Step] = {
    r"\A": lambda text, at: at & 1,
    r"\z": lambda text, at: at & text.end,
    r"\b": lambda text, at: at & _word_edges(text),
    r"\B": lambda text, at: at & ~_word_edges(text),
    "^": lambda text, at: at & (1 | text.before(_is_newline) << 1),
    "$": lambda text, at: at & (text.end | text.before(_is_newline)),
}


def _one(test: _Test) -> _Step:
    return lambda text, at: (at & text.before(test)) << 1


def _negated(test: _Test) -> _Test:
    return lambda char: not test(char)


def _between(low: str, high: str) -> _Test:
    return lambda char: low <= char <= high


def _either(branches: list[list[_Step]]) -> _Step:
    def step(text: _Text, at: int) -> int:
        reached = 0
        for branch in branches:
            here = at
            for part in branch:
                if not here:
                    break
                here = part(text, here)
            reached |= here
        return reached

    return step


def _repeated(part: _Step, least: int, most: int | None) -> _Step:
    def step(text: _Text, at: int) -> int:
        for _ in range(least):
            at = at and part(text, at)
        reached, count = at, least
        while at and (most is None or count < most):
            at = part(text, at) & ~reached
            reached |= at
            count += 1
        return reached

    return step


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._rest = pattern
        self._flags: set[str] = set()

    def parse(self) -> _Step:
        step = self._alternatives()
        if self._rest:
            raise _Unsupported
        return step

    def _take(self, syntax: str) -> re.Match[str] | None:
        found = re.match(syntax, self._rest, re.DOTALL | re.ASCII)
        if found:
            self._rest = self._rest[found.end() :]
        return found

    def _alternatives(self) -> _Step:
        branches: list[list[_Step]] = [[]]
        while self._rest and self._rest[0] != ")":
            parts = branches[-1]
            if self._take(r"\|"):
                branches.append([])
            elif found := self._take(r"\(\?([imsU]*)(?:-([imsU]+))?\)"):
                self._set_flags(found)
            elif found := self._take(r"\\Q(.*?)(?:\\E|\Z)"):
                parts.extend(_one(self._folded(_between(char, char))) for char in found[1])
            elif bounds := self._bounds():
                if not parts:
                    raise _Unsupported
                parts[-1] = _repeated(parts[-1], *bounds)
            else:
                parts.append(self._atom())
        return _either(branches)

    def _set_flags(self, found: re.Match[str]) -> None:
        self._flags = (self._flags | set(found[1] or "")) - set(found[2] or "")

    def _bounds(self) -> tuple[int, int | None] | None:
        if found := self._take(r"([*+?])\??"):
            return int(found[1] == "+"), 1 if found[1] == "?" else None
        if found := self._take(r"\{(0|[1-9]\d{0,3})(,(0|[1-9]\d{0,3})?)?\}\??"):
            most = found[3] if found[2] else found[1]
            return int(found[1]), int(most) if most else None
        return None

    def _atom(self) -> _Step:
        if found := self._take(r"\((?:\?P?<\w+>|\?([imsU]*)(?:-([imsU]+))?:|(?!\?))"):
            outer = self._flags
            self._set_flags(found)
            group = self._alternatives()
            self._flags = outer
            if not self._take(r"\)"):
                raise _Unsupported
            return group
        if self._rest[0] == "(":
            raise _Unsupported
        if found := self._take(r"\\[AzbB]|[$^]"):
            whole_text = {} if "m" in self._flags else {"^": r"\A", "$": r"\z"}
            return _ANCHORS[whole_text.get(found[0], found[0])]
        if self._take(r"\."):
            return _one(bool if "s" in self._flags else _negated(_is_newline))
        if found := self._take(r"\[(\^?)"):
            members = self._bracket()
            return _one(_negated(members) if found[1] else members)
        if named := self._named_class():
            return _one(named)
        char = self._literal()
        return _one(self._folded(_between(char, char)))

    def _bracket(self) -> _Test:
        tests: list[_Test] = []
        while not (tests and self._take(r"\]")):
            if found := self._take(r"\[:(\^?)([a-z]+):\]"):
                if found[2] not in _POSIX_CLASSES:
                    raise _Unsupported
                tests.append(self._folded(_POSIX_CLASSES[found[2]].__contains__, negate=bool(found[1])))
            elif named := self._named_class():
                tests.append(named)
            else:
                low = self._literal()
                tests.append(self._folded(_between(low, self._literal() if self._take(r"-(?!\])") else low)))
        return lambda char: any(test(char) for test in tests)

    def _named_class(self) -> _Test | None:
        if found := self._take(r"\\([dswDSW])"):
            return self._folded(_PERL_CLASSES[found[1].lower()].__contains__, negate=found[1].isupper())
        if found := self._take(r"\\([pP])(?:([LMNPSZ])|\{(\^?)([LMNPSZ][a-z]?|C[cfos])\})"):
            category = found[2] or found[4]
            negate = (found[1] == "P") != bool(found[3])
            return self._folded(lambda char: unicodedata.category(char).startswith(category), negate=negate)
        return None

    def _literal(self) -> str:
        if found := self._take(r"\\x(?:([0-9a-fA-F]{2})|\{0*(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\})"):
            return chr(int(found[1] or found[2], 16))
        if found := self._take(r"\\(0[0-7]{0,2}|[1-7][0-7]{1,2})"):
            return chr(int(found[1], 8))
        if found := self._take(r"\\([afnrtv]|[^A-Za-z0-9])"):
            return _CONTROLS.get(found[1], found[1])
        if found := self._take(r"[^\\]"):
            return found[0]
        raise _Unsupported

    def _folded(self, test: _Test, negate: bool = False) -> _Test:
        def in_any_case(char: str) -> bool:
            forms = (char, char.lower(), char.upper(), char.casefold(), char.casefold().upper())
            return any(test(form) for form in forms if len(form) == 1)

        folded = in_any_case if "i" in self._flags else test
        return _negated(folded) if negate else folded
