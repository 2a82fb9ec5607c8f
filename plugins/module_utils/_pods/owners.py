"""Which object controls a Pod, or a revision of a workload."""

from __future__ import annotations

from .._core.values import Json, maps_at


def controller_of(obj: Json) -> Json:
    """Its owner reference, which is empty if nothing controls the object."""
    return next((owner for owner in maps_at(obj, "metadata", "ownerReferences") if owner.get("controller")), {})
