"""One served kind, and the URLs of its objects."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from .._core.errors import KubeplanError
from .._core.objects import BUILT_IN_GROUPS, CRD, Ref
from .._core.values import Json, dig

_PLAIN_SEGMENT = re.compile("[a-z0-9][a-z0-9.-]*")
_CUSTOM_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "update", "watch")


class Resource(NamedTuple):
    group: str
    version: str
    kind: str
    plural: str
    namespaced: bool
    verbs: tuple[str, ...] = _CUSTOM_VERBS
    short_names: tuple[str, ...] = ()
    singular: str = ""
    has_status: bool = False
    categories: tuple[str, ...] = ()
    # Each subresource that has a kind of its own, such as scale/Scale. A chart can ask for these.
    subresources: tuple[str, ...] = ()

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def group_kind(self) -> tuple[str, str]:
        return self.group, self.kind

    @property
    def built_in(self) -> bool:
        return self.group in BUILT_IN_GROUPS

    @property
    def is_unknown(self) -> bool:
        """It stands for a kind that no CRD defines yet, so only its group, version and kind are known."""
        return not self.plural

    @property
    def crd_ref(self) -> Ref:
        return Ref(*CRD, "", f"{self.plural}.{self.group}")

    def answers_to(self, word: str) -> bool:
        names = (self.kind.lower(), self.plural, self.singular, *self.short_names)
        name, _dot, group = word.lower().partition(".")
        return bool(name) and name in names and group in ("", self.group)

    def url(self, namespace: str = "", name: str = "") -> str:
        collection = _collection_url(self.group, self.version, namespace if self.namespaced else "", self.plural)
        return collection + _url_segment(name) if name else collection


NAMESPACES = Resource("", "v1", "Namespace", "namespaces", namespaced=False, has_status=True)
CRDS = Resource(CRD[0], "v1", CRD[1], "customresourcedefinitions", namespaced=False, has_status=True)


def is_path_segment(name: str) -> bool:
    """Any other name would reach a different URL than its own."""
    return name not in ("", ".", "..") and "/" not in name and "%" not in name


@lru_cache(maxsize=256)
def _collection_url(group: str, version: str, namespace: str, plural: str) -> str:
    parts = ["apis", group, version] if group else ["api", version]
    parts += ["namespaces", namespace] if namespace else []
    return "".join(map(_url_segment, [*parts, plural]))


def _url_segment(name: str) -> str:
    if _PLAIN_SEGMENT.fullmatch(name):
        return f"/{name}"
    if not is_path_segment(name):
        raise KubeplanError("A name or namespace may not be '.' or '..', or hold '/' or '%'.")
    return f"/{quote(name, safe='')}"


def resources_of_crd(crd: Json) -> list[Resource]:
    """What a CRD would serve. A malformed one serves nothing; the server will say why."""
    group, names, versions = (dig(crd, "spec", field) for field in ("group", "names", "versions"))
    kind, plural, short_names, categories = (dig(names, key) for key in ("kind", "plural", "shortNames", "categories"))
    if not (all(isinstance(word, str) for word in (group, kind, plural)) and isinstance(versions, list)):
        return []
    return [
        Resource(
            group,
            str(version.get("name")),
            kind,
            plural,
            namespaced=dig(crd, "spec", "scope") == "Namespaced",
            short_names=tuple(map(str, short_names)) if isinstance(short_names, list) else (),
            singular=str(names.get("singular") or ""),
            has_status=dig(version, "subresources", "status") is not None,
            categories=tuple(map(str, categories)) if isinstance(categories, list) else (),
            subresources=("scale/Scale",) if dig(version, "subresources", "scale") else (),
        )
        for version in versions
        if dig(version, "served")
    ]
