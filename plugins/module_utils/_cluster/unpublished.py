"""Learns from the CRDs themselves what the server has yet to publish. With several API servers that takes seconds."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from .._core.objects import find_condition, is_terminating
from .._core.parallel import run_all
from .._core.values import Json
from .answers import ApiError
from .resources import CRDS, Resource, resources_of_crd
from .transport import METADATA_ONLY, Transport


def crd_names(transport: Transport) -> set[str]:
    """Empty for an account that may not list them."""
    try:
        crds = transport.request("GET", CRDS.url(), headers=METADATA_ONLY).json().get("items") or []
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
    crds = filter(None, run_all(partial(read_crd, transport), sorted(names), concurrency))
    coming = (crd for crd in crds if not (is_terminating(crd) or find_condition(crd, "NamesAccepted", "False")))
    return [resource for crd in coming for resource in resources_of_crd(crd)]
