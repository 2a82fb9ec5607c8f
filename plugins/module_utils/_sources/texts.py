"""The sources that need no more reading: texts of files, URLs and templates, and the option `definition`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path
from .._core.sensitive import IDENTITY_PATHS
from .._core.values import Json
from .._manifests.documents import Document, SourceText, inline_documents, read_documents
from .source import Input

# A comment is no blank: someone wrote it, perhaps by commenting objects out. `null` is how a tool prints nothing.
_BLANK = re.compile(r"(?:[\s\ufeff]|---|\.\.\.|null)*")


class Texts(NamedTuple):
    texts: Sequence[SourceText]
    errors: Sequence[KubeplanError] = ()

    def read(self) -> Input:
        errors = list(self.errors)
        documents = tuple(map(_with_sensitive_paths, read_documents(self.texts, errors)))
        return Input(documents, tuple(errors), blank=tuple(text.name for text in self.texts if is_blank(text.text)))

    def as_json(self) -> Json:
        texts = [[text.name, text.text, [list(map(list, paths)) for paths in text.sensitive]] for text in self.texts]
        return {"texts": texts, "errors": list(map(str, self.errors))}

    @classmethod
    def from_json(cls, data: Json) -> Texts:
        texts = [
            SourceText(name, text, [[tuple(s if isinstance(s, str) else ANY for s in p) for p in ps] for ps in paths])
            for name, text, paths in data.get("texts", ())
        ]
        return cls(texts, list(map(KubeplanError, data.get("errors", ()))))


class Definition(NamedTuple):
    value: Any

    def read(self) -> Input:
        errors: list[KubeplanError] = []
        documents = tuple(inline_documents(self.value, errors))
        return Input(documents, tuple(errors), blank=tuple(_blank_parts(self.value, "definition")))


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
