"""Follows named objects as they change: by watch, or by polling for an account that may not watch."""

from __future__ import annotations

import queue
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.pacing import backoff
from .._cluster.reading import read_objects
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of
from .._core.values import Json

# A buffering proxy passes a watch's events on only when it ends, so each is short, and the next resumes it.
_LONGEST_WATCH_SECONDS = 30
# Each watch takes a connection and a thread, so past this many a kind is watched across namespaces.
_MOST_WATCHES = 32


class Follower:
    """Reports (ref, object) for the state that each object has, and has next. A deleted object is None."""

    def __init__(self, cluster: Cluster, wanted: Sequence[tuple[Resource, Ref]], poll_seconds: float) -> None:
        self._cluster = cluster
        self._poll_seconds = max(poll_seconds, 0.2)
        self._watch_seconds = min(max(int(poll_seconds), 1), _LONGEST_WATCH_SECONDS)
        self._seen: queue.SimpleQueue[tuple[Ref, Json | None] | Exception] = queue.SimpleQueue()
        self._followed = {ref for _resource, ref in wanted}
        self._stopped = threading.Event()
        wide = len({(resource, ref.namespace) for resource, ref in wanted}) > _MOST_WATCHES
        self._groups: dict[tuple[Resource, str], list[Ref]] = defaultdict(list)
        for resource, ref in wanted:
            self._groups[resource, "" if wide else ref.namespace].append(ref)

    def __enter__(self) -> Follower:
        for (resource, namespace), refs in self._groups.items():
            # Daemons, since a thread that is reading a quiet watch cannot be woken.
            threading.Thread(target=self._follow, args=(resource, namespace, refs), daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._stopped.set()

    def drop(self, refs: Iterable[Ref]) -> None:
        self._followed.difference_update(refs)

    def next(self, seconds: float) -> tuple[Ref, Json | None] | None:
        try:
            seen = self._seen.get(timeout=max(seconds, 0))
        except queue.Empty:
            return None
        if isinstance(seen, Exception):
            raise seen
        return seen

    def _follow(self, resource: Resource, namespace: str, refs: list[Ref]) -> None:
        may_watch, short_watches = "watch" in resource.verbs, 0
        try:
            while (refs := [ref for ref in refs if ref in self._followed]) and not self._stopped.is_set():
                if not may_watch:
                    self._read(resource, refs)
                    self._stopped.wait(self._poll_seconds)
                    continue
                started = time.monotonic()
                try:
                    self._watch(resource, namespace, refs)
                except ApiError as error:
                    # After an expired version (410) or a server's hiccup, the next round reads afresh.
                    may_watch = error.status in (401, 410) or error.is_transient
                short_watches = short_watches + 1 if time.monotonic() - started < self._watch_seconds / 2 else 0
                self._stopped.wait(backoff(short_watches) if short_watches and may_watch else 0)
        except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
            self._seen.put(error)

    def _watch(self, resource: Resource, namespace: str, refs: list[Ref]) -> None:
        query: Json = {"fieldSelector": f"metadata.name={_escaped(refs[0].name)}"} if len(refs) == 1 else {}
        # The version is taken before the objects are read, so that no change falls between the two.
        page = self._cluster.page(resource, namespace, {**query, "limit": 1})
        if query and refs[0].namespace == namespace:
            self._seen.put((refs[0], next(iter(page["items"]), None)))
        else:
            self._read(resource, refs)
        query["resourceVersion"] = page["metadata"].get("resourceVersion")
        while not self._stopped.is_set() and not self._followed.isdisjoint(refs):
            started = time.monotonic()
            for event in self._cluster.watch(resource, namespace, query, self._watch_seconds):
                obj = {**event["object"], "apiVersion": resource.api_version, "kind": resource.kind}
                query["resourceVersion"] = obj["metadata"].get("resourceVersion")
                if ref_of(obj) in self._followed:
                    self._seen.put((ref_of(obj), None if event["type"] == "DELETED" else obj))
            if abs(time.monotonic() - started - self._watch_seconds) > self._watch_seconds / 2:
                # It broke off, or was never answered.
                return

    def _read(self, resource: Resource, refs: list[Ref]) -> None:
        for ref, reading in read_objects(self._cluster, [(resource, ref) for ref in refs]).items():
            if isinstance(reading, ApiError) and reading.is_unknown_path:
                self._seen.put((ref, None))
            elif not isinstance(reading, KubeplanError):
                self._seen.put((ref, reading))
            elif not (isinstance(reading, ApiError) and reading.is_transient):
                raise KubeplanError(f"{ref}: {reading}", **reading.details)


def _escaped(name: str) -> str:
    return name.replace("\\", "\\\\").replace(",", "\\,").replace("=", "\\=")
