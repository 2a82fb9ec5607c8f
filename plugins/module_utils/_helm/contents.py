"""What a release holds, as documents: its manifest and its hooks. Also what differs between two of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import Any

from .._core.errors import KubeplanError, combine
from .._core.objects import BUILT_IN_GROUPS, CRD, split_api_version, with_mark
from .._core.paths import Key, Path, Segment
from .._core.values import ABSENT, Json, dig, same
from .._deletion.guards.keep_policy import KEEP_POLICY
from .._manifests.documents import Document, Origin, SourceText, Traits, read_documents
from .._manifests.reader import read_as_helm

NAME_MARK = ("metadata", "annotations", "meta.helm.sh/release-name")
NAMESPACE_MARK = ("metadata", "annotations", "meta.helm.sh/release-namespace")
MANAGER_MARK = ("metadata", "labels", "app.kubernetes.io/managed-by")
_TEXT_MAPS = {"labels", "annotations", "data", "stringData", "binaryData", "matchLabels", "nodeSelector", "parameters"}
_SOURCE = re.compile(r"^---[ \t]*\r?\n# Source: (.*)$", re.M)


class Contents:
    def __init__(self, release: Json) -> None:
        self.release = release

    @cached_property
    def objects(self) -> list[Document]:
        start, *parts = _SOURCE.split(self.release.get("manifest") or "")
        named = [("the release's manifest", start), *zip(parts[::2], parts[1::2])]
        return [document for name, text in named for document in parse(name, text)]

    @cached_property
    def hooks(self) -> list[tuple[Json, Document]]:
        stored = self.release.get("hooks") or []
        return [(hook, document) for hook in stored for document in parse(hook["path"], hook["manifest"])]

    @property
    def bodies(self) -> list[Json]:
        return [document.body for document in self.objects] + [document.body for _hook, document in self.hooks]

    def members(self, again: Contents | None) -> list[Document]:
        """The manifest's objects with Helm's marks. What differs in a second render is known only after apply."""
        marks = {MANAGER_MARK: "Helm", NAME_MARK: self.release["name"], NAMESPACE_MARK: self.release["namespace"]}
        documents = with_unknown(self.objects, again.objects if again else self.objects)
        return [document._replace(body=_marked(document.body, marks)) for document in documents]

    def is_explained_by(self, seeing: Contents, blind: Contents) -> bool:
        """Whether these stored objects are what a chart renders, but for what it looks up or makes anew.

        `blind` is a render in which the chart found nothing on the cluster, as when it was first installed.
        """
        stored, first, second = (_by_template(contents) for contents in (self, seeing, blind))
        return is_explained(stored, first, second)


def parse(name: str, text: str) -> list[Document]:
    """With no line numbers, since those of a rendered text are not its template's."""
    errors: list[KubeplanError] = []
    # Helm ends the last line, which a block of text there keeps.
    text += "" if text.endswith("\n") else "\n"
    documents = read_documents([SourceText(name, text)], errors, read_as_helm)
    if errors:
        raise combine(errors)
    return [Document(_with_empty_texts(document.body), Origin(name)) for document in documents]


def _with_empty_texts(body: Json) -> Json:
    """`password: {{ "" | b64enc }}` renders a null. In a map of texts, the server stores it as an empty text."""
    is_built_in = split_api_version(str(body.get("apiVersion")))[0] in BUILT_IN_GROUPS
    # A CRD's schema can have fields of any name.
    pending = [("", body if is_built_in and body.get("kind") != CRD[1] else body.get("metadata"))]
    while pending:
        name, value = pending.pop()
        if isinstance(value, list):
            pending += [("", item) for item in value]
        elif isinstance(value, dict):
            # A Service's selector is a map of texts, and a workload's is not.
            if name in _TEXT_MAPS or (name == "selector" and body.get("kind") == "Service"):
                value.update({key: "" for key, item in value.items() if item is None})
            pending += value.items()
    return body


def identity_of(document: Document) -> tuple[str, str]:
    return str(document.body.get("kind")), str(dig(document.body, "metadata", "name"))


def is_kept(obj: Json) -> bool:
    return str(dig(obj, "metadata", "annotations", KEEP_POLICY)).strip().lower() == "keep"


def release_of(live: Json) -> tuple[str | None, str | None]:
    """The namespace and name of the release that an object says it belongs to."""
    return dig(live, *NAMESPACE_MARK), dig(live, *NAME_MARK)


def _marked(body: Json, marks: dict[tuple[str, str, str], str]) -> Json:
    for path, value in marks.items():
        # The planner names a malformed one.
        if isinstance(body.get("metadata"), dict) and isinstance(dig(body, *path[:2]) or {}, dict):
            body = with_mark(body, path, value)
    return body


def with_unknown(documents: list[Document], twins: list[Document]) -> list[Document]:
    """A name can be random too, so twins are found by their place, where both renders have as many objects."""
    if len(twins) != len(documents):
        named = {identity_of(twin): twin for twin in twins}
        twins = [named.get(identity_of(document), document) for document in documents]
    pairs = zip(documents, twins)
    return [one._replace(traits=Traits(unknown=tuple(_as_stored(one.body, twin.body)))) for one, twin in pairs]


def _as_stored(body: Json, twin: Json) -> Iterator[Path]:
    for path in _differences(body, twin, ()):
        yield ("data", *path[1:]) if path[:1] == ("stringData",) and body.get("kind") == "Secret" else path


def _differences(one: Any, other: Any, path: Path) -> Iterator[Path]:
    if same(one, other):
        return
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for key in one:
            yield from _differences(one[key], other[key], (*path, key))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, (item, twin) in enumerate(zip(one, other)):
            yield from _differences(item, twin, (*path, _segment(index, item, twin)))
    else:
        yield path


def _segment(index: int, item: Any, twin: Any) -> Segment:
    """Another writer can put items ahead of this one, so its name serves better than its index."""
    name = dig(item, "name")
    return Key([("name", name)]) if isinstance(name, str) and name == dig(twin, "name") else index


def _by_template(contents: Contents) -> Json:
    found: dict[str, list[Json]] = {}
    for document in (*contents.objects, *(document for _hook, document in contents.hooks)):
        found.setdefault(f"{document.origin.name} {document.body.get('kind')}", []).append(document.body)
    return found


def is_explained(stored: Any, first: Any, second: Any) -> bool:
    """Only where both renders agree can they contradict what is stored."""
    if same(stored, first) or same(stored, second):
        return True
    values = (stored, first, second)
    if all(isinstance(value, dict) for value in values):
        return all(is_explained(*(value.get(key, ABSENT) for value in values)) for key in {*stored, *first})
    if all(isinstance(value, list) for value in values):
        return all(is_explained(*items) for items in zip_longest(*values, fillvalue=ABSENT))
    return stored is not ABSENT and not same(first, second)
