"""One writer at a time: an annotation on the object that records a bundle or a release.

The holder rewrites it every few seconds. Another run takes it over once it has seen it stand still for long enough,
on its own clock, so no two clocks are compared. A lock that is old by the server's clock alone is taken at once.
"""

from __future__ import annotations

import getpass
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.conflicts import MOST_CONFLICTS, pause_after_conflict
from .._cluster.resources import Resource
from .._cluster.writes import MERGE_PATCH, Author, Patch, Writes
from .._core.errors import KubeplanError
from .._core.objects import ref_of, with_mark
from .._core.paths import printable
from .._core.values import Json, dig
from .._ownership.owners import stored_entries

LOCK = "kubeplan.core/lock"
LAPSE_SECONDS = 40.0
# As shares of that: how often the holder renews, how long it trusts a renewal, and how often a waiting run looks.
_RENEWAL, _TRUST, _POLL = 0.2, 0.6, 0.025
# The age at which a lock has lapsed by the server's clock. The margin is for API servers whose clocks differ.
_LAPSE_BY_SERVER_SECONDS = 60.0
_PROGRESS_SECONDS = 10.0


class LockError(KubeplanError):
    """The lock could not be had, or was lost. The run writes nothing more."""


class LockObject(NamedTuple):
    """The object that carries a lock."""

    # As messages name it: "the bundle shop".
    title: str
    resource: Resource
    # What to create if it does not exist.
    blank: Json
    # As it was read ahead of the plan's objects.
    seen: Json | None


def holder_of(obj: Json | None) -> str | None:
    return dig(obj, "metadata", "annotations", LOCK)


class Lock:
    def __init__(self, cluster: Cluster, writes: Writes, lock_object: LockObject, field_manager: str) -> None:
        self._cluster = cluster
        self._writes = writes
        self._lock_object = lock_object
        self._ref = ref_of(lock_object.blank)
        self._author = Author(field_manager)
        self._name = f"{_whoami()} run={uuid.uuid4().hex[:12]}"
        self._beats = 0
        # By two clocks, since the monotonic one stands still while a laptop sleeps.
        self._renewed_at: tuple[float, float] | None = None
        self._mutex = threading.RLock()
        self._released = threading.Event()
        self.obj = lock_object.seen
        # Nobody has written the object since it was seen, so no other run has come between.
        self.undisturbed = not holder_of(lock_object.seen)
        # The plan deletes the lock's Namespace.
        self.may_vanish = False
        # Raises a LockError if a program that knows nothing of this lock has written, as helm does.
        self.check_rivals: Callable[[], None] = lambda: None

    def acquire(self, timeout: float, progress: Callable[[str], None]) -> None:
        started = still_since = time.monotonic()
        report_at, last = started, holder_of(self.obj)
        while True:
            now, holder = time.monotonic(), holder_of(self.obj)
            if holder != last:
                last, still_since = holder, now
            is_late = now - started >= timeout
            is_taken = holder and not self._is_ours() and now - still_since < LAPSE_SECONDS
            if holder and is_taken and not (still_since == started and self._has_lapsed_by_server()):
                waiting = printable(f"{self._lock_object.title} is being written by {holder.partition(' run=')[0]}")
                if is_late:
                    raise LockError(
                        f"Gave up after {timeout:g} seconds: {waiting}. Nothing was written. Run again later, or raise "
                        "lock_timeout. A killed run's lock lapses within a minute."
                    )
                if now >= report_at:
                    progress(f"Waiting for the lock ({timeout - (now - started):.0f} s left): {waiting}")
                    report_at = now + _PROGRESS_SECONDS
                time.sleep(LAPSE_SECONDS * _POLL)
            elif self._try(lambda: self._send({})):
                threading.Thread(target=self._keep_renewing, daemon=True).start()
                return
            self.undisturbed = False
            self._read()

    def check(self) -> None:
        """Raises unless the lock is still held. After a silence, only the server can tell."""
        then = self._renewed_at
        if not then or max(time.monotonic() - then[0], time.time() - then[1]) > LAPSE_SECONDS * _TRUST:
            self.annotate({})

    def annotate(self, annotations: Json) -> None:
        """Renews the lock, and sets these in the same write."""
        self._while_held(lambda: self._send(annotations))

    def release(self, annotations: Json | None) -> None:
        """Sets these in the same write, or with None deletes the object. A lock that was lost is left alone."""

        def let_go() -> None:
            if annotations is None:
                version = {"resourceVersion": dig(self.obj, "metadata", "resourceVersion")}
                try:
                    self._writes.delete(self._lock_object.resource, self._ref, {"preconditions": version})
                    return
                except ApiError as error:
                    # Where the object may not be deleted, the lock at least goes.
                    if error.is_race_on(self._ref.name):
                        raise
            self._patch({**(annotations or {}), LOCK: None})

        self._released.set()
        with suppress(LockError):
            self._while_held(let_go)

    def _while_held(self, write: Callable[[], None]) -> None:
        with self._mutex:
            for attempt in range(MOST_CONFLICTS):
                if self.obj is None and self.may_vanish:
                    return
                if not self._is_ours():
                    break
                if self._try(write):
                    return
                pause_after_conflict(attempt)
                self._read()
            self._renewed_at = None
            holder = holder_of(self.obj)
            by = f" to {holder.partition(' run=')[0]}" if holder else ""
            raise LockError(printable(f"This run lost its lock on {self._lock_object.title}{by}, and stopped writing."))

    def _try(self, write: Callable[[], None]) -> bool:
        """False if someone else's write got in first."""
        try:
            write()
        except ApiError as error:
            if not error.is_race_on(self._ref.name):
                problem = f"{self._ref}, which records {self._lock_object.title}, cannot be written: {error}"
                raise KubeplanError(problem, **error.details) from None
            return False
        return True

    def _send(self, annotations: Json) -> None:
        self._beats += 1
        sent_at, value = (time.monotonic(), time.time()), f"{self._name} beat={self._beats}"
        if self.obj is None:
            body = with_mark(self._lock_object.blank, ("metadata", "annotations", LOCK), value)
            self.obj = self._writes.create(self._lock_object.resource, body, self._author, quiet=True)
        else:
            self._patch({**annotations, LOCK: value})
        self._renewed_at = sent_at

    def _patch(self, annotations: Json) -> None:
        patch = Patch(MERGE_PATCH, {"metadata": {"annotations": annotations}})
        self.obj = self._writes.patch(self._lock_object.resource, self.obj or {}, patch, self._author)

    def _has_lapsed_by_server(self) -> bool:
        """The server dates each write in managedFields, so a dry run tells its time."""
        probe = Patch(MERGE_PATCH, {"metadata": {"annotations": {LOCK: self._name}}})
        try:
            answer = self._cluster.dry_run.patch(self._lock_object.resource, self.obj or {}, probe, self._author)
        except ApiError:
            return False
        then, now = _locked_at(self.obj or {}), _locked_at(answer)
        return bool(then and now and (now - then).total_seconds() >= _LAPSE_BY_SERVER_SECONDS)

    def _read(self) -> None:
        self.obj = self._cluster.get(self._lock_object.resource, self._ref.namespace, self._ref.name)

    def _is_ours(self) -> bool:
        return str(holder_of(self.obj)).startswith(self._name)

    def _keep_renewing(self) -> None:
        while not self._released.wait(LAPSE_SECONDS * _RENEWAL):
            # A renewal that fails shows at the next write, once the last one is no longer trusted.
            with suppress(KubeplanError), self._mutex:
                if not self._released.is_set():
                    self.annotate({})


def _locked_at(obj: Json) -> datetime | None:
    holding = (e for e in stored_entries(obj) if dig(e, "fieldsV1", "f:metadata", "f:annotations", f"f:{LOCK}") == {})
    return max(
        (datetime.fromisoformat(e["time"].replace("Z", "+00:00")) for e in holding if e.get("time")), default=None
    )


def _whoami() -> str:
    user = f"uid {os.getuid()}"
    with suppress(KeyError, OSError):
        user = getpass.getuser()
    job = f", job {os.environ['JOB_ID']}" if os.environ.get("JOB_ID") else ""
    return f"{user}@{socket.gethostname()} (process {os.getpid()}{job})"
