"""Markdown's building blocks: escaping that keeps users' text as text, and a comment's limited room."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...module_utils._core.paths import printable

# GitHub refuses a comment above 65,536 characters. The rest is for the notes on what is left out, and for a
# pipeline's own words.
_MOST_BYTES = 63_000
_LONGEST_LINE = 1000
_LONGEST_CELL = 400
_MOST_ADDRESSES = 10


class Comment:
    def __init__(self) -> None:
        self.room = _MOST_BYTES
        self.parts: list[str] = []
        self.left_out: Counter[str] = Counter()

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """What is added inside gets only this much of the room that is left."""
        spared = int(self.room * (1 - fraction))
        self.room -= spared
        yield
        self.room += spared

    def take(self, wanted: int) -> bool:
        fits = wanted <= self.room
        self.room -= wanted * fits
        return fits

    def add(self, parts: Iterable[str], what: str = "tables") -> None:
        for part in parts:
            if self.take(size(part) + 1):
                self.parts.append(part)
            else:
                self.left_out[what] += 1

    def add_lines(self, title: str, lines: list[str], what: str) -> None:
        fits = lines and self.take(size(section(title, [])) + 1)
        kept = [line for line in map(escaped, lines) if self.take(size(line))] if fits else []
        self.parts += [section(title, kept)] * bool(kept)
        self.left_out[what] += len(lines) - len(kept)


def section(title: str, lines: Iterable[str], attributes: str = "", is_open: bool = False) -> str:
    """HTML and not a code fence, so that no text can end the block and every renderer escapes alike."""
    text = "\n".join(lines)
    return f"<details{' open' * is_open}><summary>{title}</summary>\n\n<pre{attributes}>\n{text}\n</pre>\n\n</details>"


def table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def escaped(line: str) -> str:
    line = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
    return re.sub(r"[&<`]|(?<=\])\(|(?<!-)>", _entity, printable(line.expandtabs(4)))


def code(text: str) -> str:
    """A code element keeps @names from becoming mentions. Addresses are broken up, or they would become links."""
    shown = re.sub(r"[&<`*_~|\[\]\\@$]|(?<!-)>|:(?=//)|(?<=www)\.", _entity, printable(text[:_LONGEST_LINE]))
    if len(shown) > _LONGEST_CELL:
        shown = re.sub(r"&[^;]*$", "", shown[:_LONGEST_CELL]) + "..."
    return f"<code>{shown.replace('&#64;', '<!---->&#64;', _MOST_ADDRESSES)}</code>"


def _entity(found: re.Match[str]) -> str:
    return {"&": "&amp;", "<": "&lt;", ">": "&gt;"}.get(found[0], f"&#{ord(found[0])};")


def size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1


def escaped_size(line: str) -> int:
    return size(escaped(line))


def diagram_label(text: str) -> str:
    """Mermaid has entities of its own."""
    return '"' + re.sub(r"[^A-Za-z0-9 .,-]", lambda found: f"#{ord(found[0])};", printable(text[:_LONGEST_CELL])) + '"'
