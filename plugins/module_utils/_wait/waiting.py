"""Waits for many objects at once, under one timeout."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.following import Follower
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref, held_by, is_terminating
from .._core.parallel import attempt_all
from .._core.paths import printable
from .._core.values import Json, dig
from .diagnosis import diagnose
from .readiness import READY, Verdict, judge

_STORAGE_CLASSES = Resource("storage.k8s.io", "v1", "StorageClass", "storageclasses", namespaced=False)
_FIRST_PROGRESS_SECONDS = 1.0
_PROGRESS_SECONDS = 10.0
_MOST_DIAGNOSED = 20


@dataclass
class Awaited:
    resource: Resource
    ref: Ref
    # The latest state seen; None once the object is gone.
    obj: Json | None
    verdict: Verdict = READY


class WaitFailedError(KubeplanError):
    def __init__(self, message: str, unready: list[Ref]) -> None:
        super().__init__(message)
        self.unready = unready


class Waiter:
    """The timeout starts with the first wait, and all later waits share it."""

    def __init__(self, cluster: Cluster, timeout: float, poll_seconds: float, progress: Callable[[str], None]) -> None:
        self._cluster = cluster
        self._timeout = timeout
        self._poll_seconds = poll_seconds
        self._progress = progress
        self._deadline: float | None = None
        self._binds_late: dict[str, bool] = {}

    def remaining(self) -> float:
        self._deadline = self._deadline or time.monotonic() + self._timeout
        return self._deadline - time.monotonic()

    def until_ready(
        self,
        objects: Sequence[Awaited],
        condition: Json | None = None,
        at_most: float | None = None,
        may_vanish: bool = False,
    ) -> None:
        def verdict(awaited: Awaited) -> Verdict:
            if awaited.obj is None:
                return READY if may_vanish else Verdict(False, "it was deleted", failed=True)
            if may_vanish and is_terminating(awaited.obj):
                return Verdict(False, f"it is being deleted{held_by(awaited.obj)}")
            # A built-in kind with no status can never have the condition.
            wanted = condition if awaited.resource.has_status or not awaited.resource.built_in else None
            found = judge(awaited.obj, wanted)
            return READY if not (found.ready or found.failed or wanted) and self._needs_consumer(awaited.obj) else found

        self.until(objects, verdict, "be ready", at_most)

    def until_gone(self, objects: Sequence[Awaited]) -> None:
        uids = {awaited.ref: dig(awaited.obj, "metadata", "uid") for awaited in objects}

        def verdict(awaited: Awaited) -> Verdict:
            if awaited.obj is None or awaited.obj["metadata"].get("uid") != uids[awaited.ref]:
                return READY
            return Verdict(False, f"it is still being deleted{held_by(awaited.obj)}")

        self.until(objects, verdict, "be gone")

    def until(
        self, objects: Sequence[Awaited], verdict: Callable[[Awaited], Verdict], goal: str, at_most: float | None = None
    ) -> None:
        for awaited in objects:
            awaited.verdict = verdict(awaited)
        pending = {awaited.ref: awaited for awaited in objects if not awaited.verdict.ready}
        if pending and not any(awaited.verdict.failed for awaited in pending.values()):
            seconds = self.remaining() if at_most is None else min(self.remaining(), at_most)
            self._follow(pending, verdict, goal, time.monotonic() + seconds)
        if pending:
            raise self._failure(list(pending.values()), goal)

    def _follow(
        self, pending: dict[Ref, Awaited], verdict: Callable[[Awaited], Verdict], goal: str, end: float
    ) -> None:
        report_at = time.monotonic() + _FIRST_PROGRESS_SECONDS
        with Follower(self._cluster, [(a.resource, a.ref) for a in pending.values()], self._poll_seconds) as follower:
            while pending and (now := time.monotonic()) < end:
                if now >= report_at:
                    first = next(iter(pending.values()))
                    others = f" and {len(pending) - 1} more" if len(pending) > 1 else ""
                    left = f"{self.remaining():.0f} s left"
                    self._progress(
                        printable(f"Waiting for {first.ref}{others} to {goal} ({left}): {first.verdict.reason}")
                    )
                    report_at = now + _PROGRESS_SECONDS
                seen = follower.next(min(end, report_at) - now)
                if seen is None or seen[0] not in pending:
                    continue
                awaited = pending[seen[0]]
                awaited.obj = seen[1]
                awaited.verdict = verdict(awaited)
                if awaited.verdict.failed:
                    return
                if awaited.verdict.ready:
                    follower.drop(pending.pop(awaited.ref).ref)

    def _failure(self, unready: list[Awaited], goal: str) -> WaitFailedError:
        failed = [awaited for awaited in unready if awaited.verdict.failed]
        # The wording of the timeout is kubernetes.core's, which playbooks test for.
        heading = f"Timed out waiting on resources to {goal}, after {self._timeout:g} seconds:"
        lines, listed = (
            [f"Stopped waiting, since these cannot come to {goal}:" if failed else heading],
            failed or unready,
        )
        known = [awaited for awaited in listed[:_MOST_DIAGNOSED] if awaited.obj]
        findings = attempt_all(lambda a: diagnose(self._cluster, a.obj or {}), known, self._cluster.concurrency)
        details = {a.ref: found for a, found in zip(known, findings) if not isinstance(found, KubeplanError)}
        for awaited in listed:
            lines.append(f"- {awaited.ref}: {awaited.verdict.reason}")
            lines += [f"    {line}" for line in details.get(awaited.ref, []) if line != awaited.verdict.reason]
        return WaitFailedError("\n".join(map(printable, lines)), [awaited.ref for awaited in unready])

    def _needs_consumer(self, obj: Json) -> bool:
        """A claim of a WaitForFirstConsumer class stays Pending until some Pod uses it."""
        name = dig(obj, "spec", "storageClassName") if obj["kind"] == "PersistentVolumeClaim" else None
        if not name:
            return False
        if name not in self._binds_late:
            try:
                mode = dig(self._cluster.get(_STORAGE_CLASSES, "", name), "volumeBindingMode")
            except ApiError:
                return any("WaitForFirstConsumer" in line for line in diagnose(self._cluster, obj))
            self._binds_late[name] = mode == "WaitForFirstConsumer"
        return self._binds_late[name]
