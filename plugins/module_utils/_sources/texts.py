"""The sources that need no more reading: texts of files, URLs and templates, and the option `definition`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path
from .._core.sensitive import IDENTITY_PATHS
from .._core.stand_ins import Trace
from .._core.values import Json
from .._manifests.documents import Document, SourceText, inline_documents, read_documents
from .._manifests.reader import read_values
from .source import Input

# A comment is no blank: someone wrote it, perhaps by commenting objects out. `null` is how a tool prints nothing.
_BLANK = re.compile(r"(?:[\s\ufeff]|---|\.\.\.|null)*")


@dataclass
class TracedText(SourceText):
    """A text that a template or a program has made, perhaps of secrets."""

    traces: list[Trace] = field(default_factory=list)


class Texts(NamedTuple):
    texts: Sequence[SourceText]
    errors: Sequence[KubeplanError] = ()

    def read(self) -> Input:
        errors = list(self.errors)
        documents = tuple(map(_with_sensitive_paths, read_documents(self.texts, errors)))
        blank = tuple(dict.fromkeys(text.name for text in self.texts if is_blank(text.text)))
        traces = tuple(trace for text in self.texts for trace in _traces_of(text))
        return Input(documents, tuple(errors), blank=blank, traces=traces)

    def as_json(self) -> Json:
        texts = [
            [
                text.name,
                text.text,
                [list(map(list, paths)) for paths in text.sensitive],
                list(map(list, _traces_of(text))),
            ]
            for text in self.texts
        ]
        return {"texts": texts, "errors": list(map(str, self.errors))}

    @classmethod
    def from_json(cls, data: Json) -> Texts:
        texts = [
            TracedText(name, text, [list(map(_path_of, each)) for each in paths], [Trace(*trace) for trace in traces])
            for name, text, paths, traces in data.get("texts", ())
        ]
        return cls(texts, list(map(KubeplanError, data.get("errors", ()))))


class Definition(NamedTuple):
    value: Any

    def read(self) -> Input:
        errors: list[KubeplanError] = []
        documents = tuple(inline_documents(self.value, errors))
        return Input(documents, tuple(errors), blank=tuple(_blank_parts(self.value, "definition")))


def wholly_sensitive(source: SourceText) -> SourceText:
    """Of a file that was encrypted as a whole, only what names its objects is shown."""
    everything: list[Path] = [()]
    try:
        count = len(read_values(source.name, source.text))
    except KubeplanError:
        return source
    return SourceText(source.name, source.text, [everything] * count)


def _traces_of(text: SourceText) -> list[Trace]:
    return text.traces if isinstance(text, TracedText) else []


def _path_of(segments: Sequence[Any]) -> Path:
    return tuple(segment if isinstance(segment, str) else ANY for segment in segments)


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def _blank_parts(value: Any, name: str) -> Iterator[str]:
    if value == {} or (isinstance(value, str) and is_blank(value)):
        yield name
    for index, item in enumerate(value) if isinstance(value, list) else ():
        yield from _blank_parts(item, f"{name}[{index}]")


def _with_sensitive_paths(document: Document) -> Document:
    origin = document.origin
    if not (origin.source and origin.document < len(origin.source.sensitive)):
        return document
    prefix = tuple(ANY if isinstance(segment, int) else segment for segment in origin.prefix)
    own = (
        path[len(prefix) :]
        for path in origin.source.sensitive[origin.document]
        if path[: len(prefix)] == prefix[: len(path)]
    )
    sensitive = tuple(narrowed for path in own for narrowed in _without_identity(document.body, path))
    return document._replace(traits=document.traits._replace(sensitive=sensitive))


def _without_identity(body: Json, path: Path) -> Iterator[Path]:
    """A plan must name its objects, and labels and annotations are shared with other writers."""
    value: Any = body
    if path in ((), ("metadata",), ("metadata", "labels"), ("metadata", "annotations")):
        for segment in path:
            value = value.get(segment) if isinstance(value, dict) else None
        for key in value if isinstance(value, dict) else ():
            yield from _without_identity(body, (*path, key))
    elif path not in IDENTITY_PATHS:
        yield path
