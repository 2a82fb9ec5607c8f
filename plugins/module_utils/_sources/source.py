"""A source turns a task's options into manifests. All that follows is the same for every source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from .._core.errors import KubeplanError
from .._core.stand_ins import Trace
from .._manifests.documents import Document


class Input(NamedTuple):
    documents: tuple[Document, ...] = ()
    # What could not be read. Any of these stops the task before its first write.
    errors: tuple[KubeplanError, ...] = ()
    warnings: tuple[str, ...] = ()
    # The names of files that hold nothing at all, as a failed generator leaves them. Nothing is pruned beside these.
    blank: tuple[str, ...] = ()
    # What templates have made of secrets on the way.
    traces: tuple[Trace, ...] = ()


class Source(Protocol):
    def read(self) -> Input: ...


def read_all(sources: Iterable[Source]) -> Input:
    parts = [source.read() for source in sources]
    return Input(*(tuple(item for part in column for item in part) for column in zip(*parts)))
