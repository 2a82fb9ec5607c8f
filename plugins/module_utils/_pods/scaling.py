"""How many Pods a workload is to have."""

from __future__ import annotations

from typing import NamedTuple

from .._core.objects import JOB, ref_of
from .._core.values import Json, dig


def count_field(workload: Json) -> str:
    return "parallelism" if ref_of(workload).group_kind == JOB else "replicas"


def count_of(workload: Json) -> int | None:
    return dig(workload, "spec", count_field(workload))


class Scaling(NamedTuple):
    replicas: int
    # What a workload must have in order to be scaled.
    current_replicas: int | None
    resource_version: str | None

    def operations(self, live: Json) -> list[Json]:
        stays = self.mismatch(live) or count_of(live) == self.replicas
        return [] if stays else [{"op": "add", "path": f"/spec/{count_field(live)}", "value": self.replicas}]

    def mismatch(self, live: Json) -> str | None:
        version = live["metadata"].get("resourceVersion")
        if self.resource_version and self.resource_version != version:
            expected, actual = f"expected resource version {self.resource_version}", version
        elif self.current_replicas not in (None, count_of(live)):
            expected, actual = f"current replicas {self.current_replicas}", count_of(live)
        else:
            return None
        return f"{expected} does not match with actual {actual} for {ref_of(live)}, so it is not scaled."
