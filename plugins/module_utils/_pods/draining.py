"""Which Pods a drain evicts, what stands in its way, and the evictions themselves."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.pacing import backoff
from .._cluster.writes import Writes
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref, is_terminating, ref_of
from .._core.parallel import run_all
from .._core.values import Json, dig, maps_at
from .._model.manifest import Manifest
from .._model.step import Action, Step, Verified
from .._ownership.holds import hold_on
from .budgets import Budgets, is_finished
from .container import PODS

# Without wait_timeout, a drain gives up once budgets have allowed no eviction for this long.
PATIENCE_SECONDS = 600
_REMINDER_SECONDS = 30
_MOST_NAMED = 20


class DrainOptions(NamedTuple):
    """The fields of `delete_options`."""

    force: bool = False
    ignore_daemonsets: bool = False
    delete_emptydir_data: bool = False
    disable_eviction: bool = False
    terminate_grace_period: int | None = None
    wait_timeout: int | None = None
    wait_sleep: int = 5


class Evictions(NamedTuple):
    steps: tuple[Step, ...]
    obstacles: list[KubeplanError]
    warnings: list[str]


def is_mirror(pod: Json) -> bool:
    return dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror") is not None


def stays(pod: Json) -> bool:
    """The kubelet or a DaemonSet would bring it straight back."""
    return is_mirror(pod) or (_is_daemon(pod) and not is_finished(pod))


def _is_daemon(pod: Json) -> bool:
    return any(owner.get("kind") == "DaemonSet" for owner in maps_at(pod, "metadata", "ownerReferences"))


def _is_unmanaged(pod: Json) -> bool:
    return not (pod["metadata"].get("ownerReferences") or is_finished(pod))


def _has_local_data(pod: Json) -> bool:
    return not is_finished(pod) and any("emptyDir" in volume for volume in maps_at(pod, "spec", "volumes"))


def plan_evictions(cluster: Cluster, pods: Sequence[Json], options: DrainOptions, is_preview: bool) -> Evictions:
    pods = [pod for pod in pods if not is_terminating(pod)]
    leaving = [pod for pod in pods if not stays(pod)]
    # Each begins with kubernetes.core's words, which playbooks test for.
    unasked = {
        "cannot delete Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet: {}. "
        "Nothing would recreate them. To evict them, set delete_options.force.": [
            pod for pod in leaving if _is_unmanaged(pod) and not options.force
        ],
        "cannot delete Pods with local storage: {}. To lose what their emptyDir volumes hold, set "
        "delete_options.delete_emptydir_data.": [
            pod for pod in leaving if _has_local_data(pod) and not options.delete_emptydir_data
        ],
        "cannot delete DaemonSet-managed Pods: {}. To leave them running, set delete_options.ignore_daemonsets.": [
            pod for pod in pods if stays(pod) and not is_mirror(pod) and not options.ignore_daemonsets
        ],
    }
    obstacles = [KubeplanError(text.format(_named(found))) for text, found in unasked.items() if found]
    budgets, pace = Budgets(cluster), _Pace(options, len(leaving))
    blocked: dict[str, list[Json]] = {}
    evictions = []
    for pod in leaving:
        covering = [] if options.disable_eviction else [ref_of(budget) for budget in budgets.covering(pod)]
        if hold_on(pod):
            blocked.setdefault("it is on hold. Remove the annotation kubeplan.core/hold, or wait", []).append(pod)
        elif covering and (reason := budgets.obstacle(pod)):
            blocked.setdefault(reason, []).append(pod)
        else:
            evictions.append(_Eviction(pod, options, covering, pace))
    # Those that may have to wait come last, so that they hold up no other.
    evictions.sort(key=lambda eviction: bool(eviction.budgets))
    tried = run_all(lambda eviction: _dry_run(cluster, eviction, is_preview), evictions, cluster.concurrency)
    for eviction, (_planned, refusal) in zip(evictions, tried):
        if refusal:
            blocked.setdefault(refusal, []).append(eviction.pod)
    obstacles += [KubeplanError(f"cannot evict {_named(found)}: {reason}.") for reason, found in blocked.items()]
    mirrors = [pod for pod in pods if is_mirror(pod)]
    warnings = [f"cannot delete mirror Pods using API server: {_named(mirrors)}."] if mirrors else []
    return Evictions(tuple(step for step, _refusal in tried), obstacles, [*warnings, *budgets.warnings])


def _named(pods: Sequence[Json]) -> str:
    return listed((f"{ref.namespace}/{ref.name}" for ref in map(ref_of, pods)), _MOST_NAMED)


def _step(eviction: _Eviction) -> Step:
    pod, options = eviction.pod, eviction.options
    remarks = {
        "deleted whatever its budget says": options.disable_eviction,
        f"when {listed(eviction.budgets)} allows": eviction.budgets,
        "nothing recreates it": _is_unmanaged(pod),
        "its emptyDir data is lost": _has_local_data(pod),
    }
    return Step(
        Manifest(PODS, ref_of(pod), pod),
        Action.EVICT,
        live=pod,
        note="; ".join(remark for remark, holds in remarks.items() if holds),
        fingerprint=[options.disable_eviction, options.terminate_grace_period],
        operation=eviction,
        removes=True,
    )


def _dry_run(cluster: Cluster, eviction: _Eviction, is_preview: bool) -> tuple[Step, str | None]:
    """The step, and why the server would refuse it for good."""
    step = _step(eviction)
    try:
        eviction.send(cluster.dry_run)
    except ApiError as error:
        if error.is_not_found or error.is_dry_run_refused or (error.is_not_permitted and is_preview):
            return replace(step, verified=Verified.NONE), None
        if error.is_not_permitted:
            return (
                step,
                "this account may not. It needs create on pods/eviction or, with disable_eviction, delete on pods",
            )
        if error.status not in (409, 429):
            return step, str(error).rstrip(".")
    return step, None


class _Pace:
    """What the evictions of one drain share: how many are done, and how long they may still wait."""

    def __init__(self, options: DrainOptions, total: int) -> None:
        self._timeout = options.wait_timeout
        self._total = total
        self._done = 0
        self._deadline: float | None = None
        self._lock = threading.Lock()

    def remaining(self) -> float:
        if self._deadline is None:
            self._deadline = time.monotonic() + (
                PATIENCE_SECONDS if self._timeout is None else self._timeout or math.inf
            )
        return self._deadline - time.monotonic()

    def advance(self) -> str:
        with self._lock:
            self._done += 1
            if self._timeout is None:
                self._deadline = time.monotonic() + PATIENCE_SECONDS
            return f"{self._done} of {self._total}"


@dataclass(frozen=True)
class _Eviction:
    pod: Json
    options: DrainOptions
    budgets: list[Ref]
    pace: _Pace

    def send(self, writes: Writes) -> Json:
        # A StatefulSet gives the same name to the successor, which may run on another node.
        request: Json = {"preconditions": {"uid": self.pod["metadata"].get("uid")}}
        if self.options.terminate_grace_period:
            request["gracePeriodSeconds"] = self.options.terminate_grace_period
        return (writes.delete if self.options.disable_eviction else writes.evict)(PODS, ref_of(self.pod), request)

    def perform(self, writes: Writes, progress: Callable[[str], None]) -> Json | None:
        ref, reminded = ref_of(self.pod), -math.inf
        for attempt in count():
            remaining = self.pace.remaining()
            try:
                answer = self.send(writes)
            except ApiError as error:
                if error.is_not_found or (error.status == 409 and "UID" in error.message):
                    self.pace.advance()
                    return {} if error.uncertain else None
                if error.status not in (409, 429) or remaining <= 0:
                    raise self._refused(error) from None
                if time.monotonic() - reminded > _REMINDER_SECONDS:
                    progress(f"{ref} waits: {_cause(error)}")
                    reminded = time.monotonic()
            else:
                progress(f"{ref} is evicted ({self.pace.advance()}).")
                return answer
            time.sleep(min(remaining, backoff(attempt + 2, longest=max(self.options.wait_sleep, 0.2))))
        raise AssertionError

    def _refused(self, error: ApiError) -> KubeplanError:
        remedy = (
            "See why the other Pods of its budget are not ready, or raise delete_options.wait_timeout."
            if error.is_held_by_budget
            else "Remove the cause."
        )
        return KubeplanError(
            f"{ref_of(self.pod)} could not be evicted: {_cause(error)} {remedy} "
            "The node stays cordoned, and the next drain goes on from here.",
            **{**error.details, "object": str(ref_of(self.pod))},
        )


def _cause(error: ApiError) -> str:
    said = [cause.get("message", "") for cause in error.causes if error.is_held_by_budget]
    return f"{(said[0] if said else error.message).rstrip('.')}."
