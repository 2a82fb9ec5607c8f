"""What a node's taints become. The server can only replace the list as a whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._core.values import Json, maps_at

# The cluster sets these from a node's state, and would put them back at once.
_CLUSTERS_OWN = "node.kubernetes.io/"
_REMOVAL = {"op": "remove", "path": "/spec/taints"}


class Tainting(NamedTuple):
    taints: Sequence[Json]
    adds: bool
    replaces: bool = False

    def operations(self, live: Json) -> list[Json]:
        taints = self.applied_to(maps_at(live, "spec", "taints"))
        return [{"op": "add", "path": "/spec/taints", "value": taints} if taints else _REMOVAL]

    def applied_to(self, present: Sequence[Json]) -> list[Json]:
        """A taint that stays keeps its place and its timeAdded, from which Pods count how long they tolerate it."""
        named = {(taint["key"], taint.get("effect")): taint for taint in self.taints}
        if not self.adds:
            return [t for t in present if (t["key"], t["effect"]) not in named and (t["key"], None) not in named]
        taints = []
        for taint in present:
            if new := named.pop((taint["key"], taint["effect"]), None):
                taints.append(taint if new.get("value", "") == taint.get("value", "") else new)
            elif not self.replaces or taint["key"].startswith(_CLUSTERS_OWN):
                taints.append(taint)
        # The cluster appends its own. Ahead of them, a new taint has the same place in a preview and in its run.
        place = next((at for at, taint in enumerate(taints) if taint["key"].startswith(_CLUSTERS_OWN)), len(taints))
        return [*taints[:place], *named.values(), *taints[place:]]
