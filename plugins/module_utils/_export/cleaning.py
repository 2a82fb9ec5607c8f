"""Turns a live object into the manifest that a person would have written for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from .._core.objects import (
    BUILT_IN_GROUPS,
    COUNTER_ANNOTATIONS,
    LAST_APPLIED,
    MANAGED_BY,
    PART_OF,
    SERVER_METADATA,
    SERVICE,
    ref_of,
)
from .._core.paths import ANY, format_path
from .._core.values import ABSENT, Json, without
from .._ownership.holds import HOLD_PATH, HOLD_UNTIL_PATH
from .._schema.defaults import without_defaults
from .._schema.marks import Path
from .._schema.resolve import subschema
from .authorship import Place, claims_of, is_control_plane, last_applied

_RBAC = "rbac.authorization.k8s.io"
_BOOKKEEPING: list[Path] = [
    *(("metadata", name) for name in (*SERVER_METADATA, "generateName", "ownerReferences")),
    *(("metadata", "annotations", name) for name in (LAST_APPLIED, MANAGED_BY, *COUNTER_ANNOTATIONS)),
    # In a manifest, a hold would keep every later change to that manifest from being applied.
    HOLD_PATH,
    HOLD_UNTIL_PATH,
    ("metadata", "labels", PART_OF),
    ("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"),
]
# Fields that the server fills in from its own state. They are a choice only if someone claims them.
_ASSIGNED: dict[tuple[str, str], list[tuple[Any, ...]]] = {
    ("", "PersistentVolumeClaim"): [("spec", "storageClassName"), ("spec", "volumeName")],
    ("", "Pod"): [
        ("spec", "nodeName"),
        ("spec", "ephemeralContainers"),
        *(("metadata", "labels", f"topology.kubernetes.io/{name}") for name in ("region", "zone")),
    ],
    ("networking.k8s.io", "Ingress"): [("spec", "ingressClassName")],
    SERVICE: [("spec", "healthCheckNodePort"), ("spec", "ports", ANY, "nodePort")],
}
# Defaults that people write out all the same, and that other tools ask for.
_CUSTOMARY = [("roleRef", "apiGroup"), ("subjects", ANY, "apiGroup"), ("spec", "podSelector")]
# A manifest may hold a starting value for these, but the controller's value is not part of it.
_YIELDED = ("caBundle", "replicas")

# A manifest, and the path and the manager of each field that was left to a controller outside Kubernetes.
Cleaned = tuple[Json, list[tuple[str, str]]]


def clean(live: Json, has_status: bool, schema: Callable[[], Json | None], hand_managers: Sequence[str]) -> Cleaned:
    """The schema is asked for only when it is needed."""
    ref = ref_of(live)
    root = Place(live, claims_of(live, hand_managers), last_applied(live))
    keeps_status = "status" in live and not has_status and root.child("status").has_author
    left_out = [] if keeps_status else ["status"]
    left_out += ["rules"] if ref.group_kind == (_RBAC, "ClusterRole") and live.get("aggregationRule") else []
    root = root._replace(value=without(live, *left_out))
    pruning = _Pruning(_ASSIGNED.get(ref.group_kind, []) if root.claims else [], schema)
    pruned = root._replace(value=pruning.visit(root, (), in_shared_item=False))

    def keep(path: Path) -> bool:
        place = reduce(Place.child, path, pruned)
        # The server allocates an address after it has noted who sent what.
        is_chosen = ref.group_kind == SERVICE and path == ("spec", "clusterIP") and place.has_author
        return place.value is not None and (place.is_declared or is_chosen or _general(path) in customary)

    built_in = ref.group in BUILT_IN_GROUPS
    customary = _CUSTOMARY if built_in else []
    manifest = without_defaults(pruned.value, None if built_in else schema(), keep)
    if live["metadata"].get("ownerReferences"):
        # On another cluster the owner has another uid, and the garbage collector would delete the object.
        pruning.omit(root.child("metadata").child("ownerReferences"), ("metadata", "ownerReferences"))
    return _in_usual_order(manifest), pruning.omitted


def _general(path: Path) -> tuple[Any, ...]:
    return tuple(segment if isinstance(segment, str) else ANY for segment in path)


class _Pruning:
    """Copies an object without what controllers and allocators have put into it."""

    def __init__(self, assigned: list[tuple[Any, ...]], schema: Callable[[], Json | None]) -> None:
        self._assigned = assigned
        self._schema = schema
        self.omitted: list[tuple[str, str]] = []

    def visit(self, place: Place, path: Path, in_shared_item: bool) -> Any:
        value = place.value
        if path in _BOOKKEEPING or self._is_assigned(place, path):
            return ABSENT
        is_foreign = bool(path and place.claims) and not place.has_author
        is_item = bool(path) and isinstance(path[-1], int)
        if is_foreign and (is_item or place.claims.is_leaf):
            return value if self._is_needed(place, path, in_shared_item and not is_item) else self.omit(place, path)
        if not isinstance(value, (dict, list)):
            return value
        segments = list(value) if isinstance(value, dict) else range(len(value))
        visited = {key: self.visit(place.child(key), (*path, key), in_shared_item or is_item) for key in segments}
        kept = {key: child for key, child in visited.items() if child is not ABSENT}
        if value and not kept and not is_item and (is_foreign or path[-1] in ("annotations", "finalizers", "labels")):
            return ABSENT
        return kept if isinstance(value, dict) else list(kept.values())

    def _is_assigned(self, place: Place, path: Path) -> bool:
        if path[:2] == ("metadata", "finalizers") and len(path) == 3:
            # Nothing would ever remove a finalizer that was copied without its controller.
            return not place.is_declared
        return bool(self._assigned) and _general(path) in self._assigned and not place.has_author

    def _is_needed(self, place: Place, path: Path, in_shared_item: bool) -> bool:
        """Whether a controller has rather changed the author's field, such as an image, than added one of its own."""
        if path[-1] in _YIELDED and not self._is_required(path):
            return False
        if path[0] == "metadata":
            return place.applied is not None
        # Whoever changes one item of an atomic list comes to hold all of it.
        is_atomic_list = isinstance(place.value, list) and not is_control_plane(place.claims.set_by() or "")
        return place.applied is not None or in_shared_item or is_atomic_list or self._is_required(path)

    def _is_required(self, path: Path) -> bool:
        parent = subschema(self._schema() or {}, path[:-1]) or {}
        return path[-1] in (parent.get("required") or ())

    def omit(self, place: Place, path: Path) -> Any:
        name = place.claims.set_by() or ""
        if not is_control_plane(name):
            self.omitted.append((format_path(path), name))
        return ABSENT


def _in_usual_order(manifest: Json) -> Json:
    metadata = _led_by(manifest["metadata"], "name", "namespace", "labels", "annotations")
    return _led_by({**manifest, "metadata": metadata}, "apiVersion", "kind", "metadata")


def _led_by(mapping: Json, *keys: str) -> Json:
    return {**{key: mapping[key] for key in keys if key in mapping}, **mapping}
