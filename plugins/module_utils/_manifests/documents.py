"""Manifests with their origin, so that an error can name the file and the line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.libraries import yaml
from .._core.paths import Key, Path, Segment, printable
from .._core.values import Json, dig
from .reader import check_value, read_values, without_byte_order_marks, yaml_loader


@dataclass
class SourceText:
    """The text of one file, URL, rendered template or inline definition."""

    name: str
    text: str
    # For each of its documents, the paths whose values were encrypted.
    sensitive: Sequence[Sequence[Path]] = ()

    def line(self, document: int, path: Path) -> int | None:
        """The line of the deepest part of the path that the text has."""
        if document >= len(self._nodes):
            return None
        node = marked = self._nodes[document]
        for segment in path:
            found = _step(node, segment)
            if not found:
                break
            marked, node = found
        return int(marked.start_mark.line) + 1

    @cached_property
    def _nodes(self) -> list[Any]:
        # Only errors need lines, so the text is parsed for them a second time.
        try:
            return list(yaml.compose_all(without_byte_order_marks(self.text), yaml_loader()))
        except (yaml.YAMLError, UnicodeError):
            return []


def _step(node: Any, segment: Segment) -> tuple[Any, Any] | None:
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in node.value if key.value == segment), None)
    for index, item in enumerate(node.value if isinstance(node, yaml.SequenceNode) else []):
        if segment == index or (isinstance(segment, Key) and segment.picks(_scalar_fields(item))):
            return item, item
    return None


def _scalar_fields(node: Any) -> Json:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value: value.value for key, value in pairs if isinstance(value, yaml.ScalarNode)}


@dataclass(frozen=True)
class Origin:
    """Where a manifest stands: in a source's nth document, or in an option's value."""

    name: str = ""
    source: SourceText | None = None
    document: int = 0
    prefix: Path = ()

    def where(self, path: Path = ()) -> str:
        line = self.source.line(self.document, self.prefix + path) if self.source else None
        if line:
            return f"{printable(self.name)}:{line}"
        return printable(self.name) + "".join(f"[{index}]" for index in self.prefix if isinstance(index, int))

    def inside(self, *segments: Segment) -> Origin:
        return Origin(self.name, self.source, self.document, self.prefix + segments)


class Hook(NamedTuple):
    """Makes a document one run of a Helm hook. A source gives the hooks of an event in the order that they run."""

    event: str
    delete_policies: tuple[str, ...] = ("before-hook-creation",)
    # The manifest with which it succeeded in the revision before.
    previous: Json | None = None
    # It may replace an object that is not the release's.
    takes_ownership: bool = False
    # An object that an earlier attempt made stays as it is.
    keeps_existing: bool = False


class Traits(NamedTuple):
    """What a source knows of a document beyond its content. Paths are as stored: data, not stringData."""

    sensitive: tuple[Path, ...] = ()
    # Values that the source makes anew each time, and that are therefore known only after apply.
    unknown: tuple[Path, ...] = ()
    hook: Hook | None = None
    # It comes ahead of every hook and wave, and no rollback deletes it: a chart's crds/ and its Namespace.
    prerequisite: bool = False
    # It is a hook that runs a program, as a Job or a Pod.
    runs: bool = False
    # A program of the same input runs first, which may bring its Namespace or, for a hook, its kind.
    follows_a_program: bool = False
    # It has been made once, and is not made again if it is gone: a Job that expires.
    done_once: bool = False


class Document(NamedTuple):
    body: Json
    origin: Origin
    traits: Traits = Traits()


def read_documents(
    sources: Iterable[SourceText], errors: list[KubeplanError], read: Callable[[str, str], list[Any]] = read_values
) -> list[Document]:
    """The manifests of all sources. Each source that cannot be read adds to `errors`."""
    documents: list[Document] = []
    for source in sources:
        try:
            for index, value in enumerate(read(printable(source.name), source.text)):
                documents += _unpack(value, Origin(source.name, source, index), errors)
        except KubeplanError as error:
            errors.append(error)
    return documents


def inline_documents(definition: Any, errors: list[KubeplanError], name: str = "definition") -> list[Document]:
    """The manifests in an option's value: a dict, text, or a list of either."""
    if isinstance(definition, str):
        return read_documents([SourceText(name, definition)], errors)
    if isinstance(definition, list):
        parts = (inline_documents(item, errors, f"{name}[{index}]") for index, item in enumerate(definition))
        return [document for part in parts for document in part]
    try:
        check_value(name, definition)
    except KubeplanError as error:
        errors.append(error)
        return []
    return list(_unpack(definition, Origin(name), errors))


def _unpack(value: Any, origin: Origin, errors: list[KubeplanError]) -> Iterator[Document]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unpack(item, origin.inside(index), errors)
    elif _is_list_object(value):
        item_kind = value["kind"][: -len("List")]
        implied = {"kind": item_kind, "apiVersion": value.get("apiVersion")} if item_kind else {}
        for index, item in enumerate(value["items"] or []):
            filled = {**implied, **item} if isinstance(item, dict) else item
            yield from _unpack(filled, origin.inside("items", index), errors)
    elif isinstance(value, dict):
        if value:
            yield Document(value, origin)
    elif value is not None:
        problem = "this is not a manifest. Expected a map with apiVersion, kind and metadata."
        errors.append(KubeplanError(f"{origin.where()}: {problem}"))


def _is_list_object(value: Any) -> bool:
    kind = dig(value, "kind")
    if not (isinstance(kind, str) and kind.endswith("List") and isinstance(value.get("items", 0), (list, type(None)))):
        return False
    # A custom kind such as AllowList may have a name, and items that are not manifests.
    return not dig(value, "metadata", "name") or kind == "List" or any(dig(i, "metadata") for i in value["items"] or [])
