"""Watches the objects of a plan that has been applied, and fails as soon as one is no longer ready."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from .._cluster.client import Cluster
from .._cluster.discovery import UnknownKindError
from .._cluster.reading import read_objects
from .._core.errors import KubeplanError
from .._core.objects import JOB, Ref
from .._core.values import Json
from .._wait.following import Follower
from .._wait.rules import Rule
from .._wait.waiting import Awaited, Waiter, WaitFailedError

_STAYING = ("create", "update", "replace", "unchanged")
_POLL_SECONDS = 5.0
_PROGRESS_SECONDS = 30.0


@dataclass
class Soak:
    cluster: Cluster
    rules: Sequence[Rule]
    progress: Callable[[str], None]
    # The seconds for which objects may still be unready, all told.
    tolerance: float

    def run(self, plan: Json, seconds: float) -> int:
        """Returns how many objects were watched."""
        start = time.monotonic()
        objects = {awaited.ref: awaited for awaited in self._watched(plan)}
        try:
            self._check(list(objects.values()))
            self._follow(objects, start + seconds)
            # A watch that has gone deaf must not pass for a quiet one.
            self._check(self._read(list(objects.values())))
        except WaitFailedError as error:
            lasted = time.monotonic() - start
            heading = f"The soak failed after {lasted:.0f} of {seconds:g} seconds, since these are not ready:"
            raise KubeplanError("\n".join([heading, *str(error).splitlines()[1:]])) from None
        return len(objects)

    def _watched(self, plan: Json) -> list[Awaited]:
        found: list[Awaited] = []
        written = set()
        for entry in _awaited_entries(plan):
            try:
                resource = self.cluster.discovery.resolve(entry["kind"], entry["api_version"])
            except UnknownKindError:
                if entry["action"] == "unchanged":
                    continue
                raise
            # A Job ends, and may then be deleted. A built-in kind without a status is always ready.
            if resource.group_kind != JOB and (resource.has_status or not resource.built_in):
                found.append(
                    Awaited(resource, Ref(*resource.group_kind, entry["namespace"] or "", entry["name"]), None)
                )
                written |= {found[-1].ref} if entry["action"] != "unchanged" else set()
        # What is meant to be absent, and already was, is unchanged too.
        return [awaited for awaited in self._read(found) if awaited.obj or awaited.ref in written]

    def _read(self, objects: list[Awaited]) -> list[Awaited]:
        readings = read_objects(self.cluster, [(awaited.resource, awaited.ref) for awaited in objects])
        for awaited in objects:
            if isinstance(reading := readings[awaited.ref], KubeplanError):
                raise KubeplanError(f"{awaited.ref} cannot be watched: {reading}")
            awaited.obj = reading
        return objects

    def _follow(self, objects: dict[Ref, Awaited], end: float) -> None:
        report_at = time.monotonic()
        with Follower(self.cluster, [(a.resource, a.ref) for a in objects.values()], _POLL_SECONDS) as follower:
            while (now := time.monotonic()) < end:
                if now >= report_at:
                    self.progress(f"Soaking: all {len(objects)} watched objects are ready ({end - now:.0f} s left)")
                    report_at = now + _PROGRESS_SECONDS
                if seen := follower.next(min(end, report_at) - now):
                    objects[seen[0]].obj = seen[1]
                    self._check([objects[seen[0]]])

    def _check(self, objects: list[Awaited]) -> None:
        start = time.monotonic()
        Waiter(self.cluster, max(self.tolerance, 0), _POLL_SECONDS, self.progress, self.rules).until_ready(objects)
        self.tolerance -= time.monotonic() - start


def _awaited_entries(plan: Json) -> Iterator[Json]:
    """A unit that says `wait: false` may never be ready, so of a stack only what it has waited for is watched."""
    remaining = iter(plan["objects"])
    for phase in plan.get("phases") or [{"objects": None}]:
        entries = list(islice(remaining, phase["objects"]))
        if "unit" not in phase or phase["waits"]:
            yield from (e for e in entries if e["action"] in _STAYING and not (e.get("hook") or e.get("generated")))
