"""Waits for many objects at once, under one timeout."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.reading import read_objects
from .._cluster.resources import Resource
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref, held_by, is_terminating, same_object
from .._core.parallel import attempt_all
from .._core.paths import printable
from .._core.values import Json, dig
from .diagnosis import diagnose, log_after_success
from .following import Follower
from .freshness import EarlierStatus
from .readiness import judge, judge_finished
from .rules import Rule
from .verdict import READY, Verdict

_STORAGE_CLASSES = Resource("storage.k8s.io", "v1", "StorageClass", "storageclasses", namespaced=False)
_FIRST_PROGRESS_SECONDS = 1.0
_PROGRESS_SECONDS = 10.0
_MOST_DIAGNOSED = 20
_MOST_NAMED = 3
# How long a controller gets to take back a status that it wrote ahead of our write.
_GRACE_SECONDS = 5.0
_DELETED = Verdict(False, "it was deleted", failed=True)


@dataclass
class Awaited:
    resource: Resource
    ref: Ref
    # The latest state seen; None once the object is gone.
    obj: Json | None
    # As it was ahead of our write; None if it is new or was not written.
    before: Json | None = None
    verdict: Verdict = READY


# Its second argument tells whether controllers are still within their grace.
_Judge = Callable[[Awaited, bool], Verdict]


class WaitFailedError(KubeplanError):
    def __init__(self, message: str, unready: list[Ref]) -> None:
        super().__init__(message)
        self.unready = unready


@dataclass
class Waiter:
    """The timeout starts with the first wait, and all later waits share it."""

    cluster: Cluster
    timeout: float
    poll_seconds: float
    progress: Callable[[str], None]
    rules: Sequence[Rule] = ()
    _deadline: float | None = None
    _binds_late: dict[str, bool] = field(default_factory=dict)

    def remaining(self) -> float:
        self._deadline = self._deadline or time.monotonic() + self.timeout
        return self._deadline - time.monotonic()

    def until_ready(
        self,
        objects: Sequence[Awaited],
        condition: Json | None = None,
        at_most: float | None = None,
        may_vanish: bool = False,
    ) -> None:
        def look(resource: Resource, obj: Json) -> Verdict:
            # A built-in kind with no status can never have the condition.
            wanted = condition if resource.has_status or not resource.built_in else None
            found = judge(obj, wanted, self.rules)
            return READY if not (found.ready or found.failed or wanted) and self._needs_consumer(obj) else found

        earlier = {
            a.ref: EarlierStatus(a.before, a.obj, partial(look, a.resource))
            for a in objects
            if a.before and a.obj and a.before.get("status") and same_object(a.before, a.obj)
        }

        def verdict(awaited: Awaited, patient: bool) -> Verdict:
            if awaited.obj is None:
                return READY if may_vanish else _DELETED
            if may_vanish and is_terminating(awaited.obj):
                return Verdict(False, f"it is being deleted{held_by(awaited.obj)}")
            found = look(awaited.resource, awaited.obj)
            return earlier[awaited.ref].discount(found, awaited.obj, patient) if awaited.ref in earlier else found

        self._until(objects, verdict, "be ready", at_most)

    def until_finished(self, objects: Sequence[Awaited]) -> None:
        self._until(objects, lambda awaited, _: judge_finished(awaited.obj) if awaited.obj else _DELETED, "finish")
        for awaited in objects:
            for line in log_after_success(self.cluster, awaited.obj or {}):
                self.progress(printable(f"{awaited.ref}: {line}"))

    def until_gone(self, objects: Sequence[Awaited]) -> None:
        old = {awaited.ref: awaited.obj or {} for awaited in objects}

        def verdict(awaited: Awaited, _patient: bool) -> Verdict:
            if awaited.obj is None or not same_object(awaited.obj, old[awaited.ref]):
                return READY
            return Verdict(False, f"it is still being deleted{held_by(awaited.obj)}")

        self._until(objects, verdict, "be gone")

    def _until(self, objects: Sequence[Awaited], judged: _Judge, goal: str, at_most: float | None = None) -> None:
        pending = {awaited.ref: awaited for awaited in objects}
        if _sift(pending, objects, judged, patient=True):
            seconds = self.remaining() if at_most is None else min(self.remaining(), at_most)
            if self._follow(pending, judged, goal, time.monotonic() + seconds):
                if seconds > 0:
                    self._look_again(list(pending.values()))
                _sift(pending, list(pending.values()), judged, patient=False)
        if pending:
            raise self._failure(list(pending.values()), goal)

    def _follow(self, pending: dict[Ref, Awaited], judged: _Judge, goal: str, end: float) -> bool:
        """Returns whether the time ran out."""
        now = time.monotonic()
        report_at, grace_end, patient = now + _FIRST_PROGRESS_SECONDS, now + _GRACE_SECONDS, True
        with Follower(self.cluster, [(a.resource, a.ref) for a in pending.values()], self.poll_seconds) as follower:
            while (now := time.monotonic()) < end:
                if now >= report_at:
                    self._report(list(pending.values()), goal)
                    report_at = now + _PROGRESS_SECONDS
                if patient and now >= grace_end:
                    patient, due = False, list(pending.values())
                    self._look_again([awaited for awaited in due if awaited.before])
                else:
                    seen = follower.next(min(end, report_at, grace_end if patient else end) - now)
                    if seen is None or seen[0] not in pending:
                        continue
                    due = [pending[seen[0]]]
                    due[0].obj = seen[1]
                if not _sift(pending, due, judged, patient):
                    return False
                follower.drop(awaited.ref for awaited in due if awaited.verdict.ready)
        return True

    def _look_again(self, objects: list[Awaited]) -> None:
        """A proxy may still be holding the last events back."""
        with suppress(KubeplanError):
            readings = read_objects(self.cluster, [(awaited.resource, awaited.ref) for awaited in objects])
            for awaited in objects:
                if not isinstance(reading := readings[awaited.ref], KubeplanError):
                    awaited.obj = reading

    def _report(self, pending: list[Awaited], goal: str) -> None:
        names = listed((awaited.ref for awaited in pending), _MOST_NAMED)
        reason = pending[0].verdict.reason if len(pending) == 1 else f"{pending[0].ref}: {pending[0].verdict.reason}"
        self.progress(printable(f"Waiting for {names} to {goal} ({self.remaining():.0f} s left): {reason}"))

    def _failure(self, unready: list[Awaited], goal: str) -> WaitFailedError:
        failed = [awaited for awaited in unready if awaited.verdict.failed]
        # The wording of the timeout is kubernetes.core's, which playbooks test for.
        heading = f"Timed out waiting on resources to {goal}, after {self.timeout:g} seconds:"
        lines = [f"Stopped waiting, since these cannot come to {goal}:" if failed else heading]
        known = [awaited for awaited in (failed or unready)[:_MOST_DIAGNOSED] if awaited.obj]
        findings = attempt_all(lambda a: diagnose(self.cluster, a.obj or {}), known, self.cluster.concurrency)
        details = {a.ref: found for a, found in zip(known, findings) if not isinstance(found, KubeplanError)}
        for awaited in failed or unready:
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
                mode = dig(self.cluster.get(_STORAGE_CLASSES, "", name), "volumeBindingMode")
            except ApiError:
                return any("WaitForFirstConsumer" in line for line in diagnose(self.cluster, obj))
            self._binds_late[name] = mode == "WaitForFirstConsumer"
        return self._binds_late[name]


def _sift(pending: dict[Ref, Awaited], due: Sequence[Awaited], judged: _Judge, patient: bool) -> bool:
    """Judges `due` and takes the ready ones out of `pending`. Returns whether there is cause to wait on."""
    for awaited in due:
        awaited.verdict = judged(awaited, patient)
        if awaited.verdict.ready:
            pending.pop(awaited.ref, None)
    return bool(pending) and not any(awaited.verdict.failed for awaited in due)
