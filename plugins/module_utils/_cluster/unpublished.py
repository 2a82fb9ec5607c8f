"""Learns from the CRDs themselves what the server has yet to publish. With several API servers that takes seconds."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.objects import find_condition, is_terminating
from .._core.parallel import attempt_all
from .._core.values import Json
from .answers import ApiError
from .resources import CRDS, Resource, resources_of_crd
from .transport import Transport

_NAMES_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


def crd_names(transport: Transport) -> set[str]:
    """Empty for an account that may not list them."""
    try:
        crds = transport.request("GET", CRDS.url(), headers={"Accept": _NAMES_ONLY}).json().get("items") or []
    except ApiError:
        return set()
    return {crd["metadata"]["name"] for crd in crds}


def read_crd(transport: Transport, name: str) -> Json | None:
    """None if it is gone or may not be read."""
    try:
        return transport.request("GET", CRDS.url(name=name)).json()
    except ApiError:
        return None


def promised_by(transport: Transport, names: Iterable[str], concurrency: int) -> list[Resource]:
    """What these CRDs serve or are about to. One that is gone or may not be read promises nothing."""

    def read(name: str) -> list[Resource]:
        crd = read_crd(transport, name)
        if not crd or is_terminating(crd) or find_condition(crd, "NamesAccepted", "False"):
            return []
        return resources_of_crd(crd)

    promised: list[Resource] = []
    for outcome in attempt_all(read, sorted(names), concurrency):
        if isinstance(outcome, Exception):
            raise outcome
        promised += outcome
    return promised
