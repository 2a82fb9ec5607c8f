"""Tells one story through Helm 3, Helm 4 and the collection, each in a namespace of its own, and compares."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from .chart_stories import Move
from .charts import Release
from .controlplane import ControlPlane
from .kubelet import kubelet
from .programs import HELM_VERSIONS
from .workshop import Json, Workshop

SUCCEEDED, HISTORY, HOOKS_RUN = "succeeded", "history", "hooks run"

_COLLECTIONS = {
    "api/v1": ("ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"),
    "apis/apps/v1": ("Deployment",),
    "apis/batch/v1": ("Job",),
    "apis/rbac.authorization.k8s.io/v1": ("Role",),
}
_THE_CLUSTER_S = ("ConfigMap kube-root-ca.crt", "ServiceAccount default")
# What the server assigns, at any depth.
_ASSIGNED = (
    *("status", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "finalizers"),
    *("clusterIP", "clusterIPs", "controller-uid", "batch.kubernetes.io/controller-uid"),
    "deployment.kubernetes.io/revision",
)


class Mismatch(NamedTuple):
    """Something in which the collection agrees with neither Helm."""

    # An object as `Kind name`, or one of the three names above.
    subject: str
    helm: Any
    ours: Any
    # The story so far. The last move has brought this about.
    moves: list[Move]


class _Player:
    def __init__(self, plane: ControlPlane, folder: Path, helm_version: str | None) -> None:
        self.shop = Workshop(plane)
        self.release = Release(self.shop, folder / self.shop.namespace, helm_version or HELM_VERSIONS[-1])
        self._is_helm = helm_version is not None
        self._uids: dict[str, str] = {}

    def play(self, move: Move) -> Json:
        """The state after the move, by subject."""
        start, succeeded = len(self.shop.plane.audit()), True
        if move.verb == "by-hand":
            for item in move.objects:
                self.shop.edit(item, item) if self.shop.get(item) else self.shop.create(item)
        else:
            files = json.loads(json.dumps(move.files).replace("GROUP", self.shop.group))
            self.release.chart(*move.templates, files=files)
            succeeded = self._by_helm(move) if self._is_helm else self._by_the_collection(move)
        history = dict(sorted(self.release.history().items()))
        return {SUCCEEDED: succeeded, HISTORY: history, HOOKS_RUN: self._hooks_run(start), **dict(self._objects())}

    def _by_helm(self, move: Move) -> bool:
        values = self.release.folder / "values.json"
        values.write_text(json.dumps(move.values))
        words = {
            "deploy": ["upgrade", "--install", "shop", self.release.chart_folder, "--reset-values", "-f", values],
            "rollback": ["rollback", "shop", str(move.revision)],
            "uninstall": ["uninstall", "shop"],
        }[move.verb]
        try:
            self.release.helm(*words, *["--atomic"] * move.atomic, *["--keep-history"] * move.keeps_history)
        except AssertionError as error:
            print(f"helm {self.release.helm_version}: {error}")
            return False
        return True

    def _by_the_collection(self, move: Move) -> bool:
        options = {
            "deploy": {"values": move.values, "atomic": move.atomic},
            "rollback": {"revision": move.revision},
            "uninstall": {"state": "absent", "purge": not move.keeps_history},
        }[move.verb]
        result = self.release.run(fails=None, **options)
        if result.get("failed"):
            print(f"the collection: {result['msg']}")
            return False
        again = self.release.run(check=True, **options)
        assert not again["changed"], again.text
        return True

    def _hooks_run(self, start: int) -> list[str]:
        writes = (
            event["objectRef"]
            for event in self.shop.plane.audit()[start:]
            if event["verb"] in ("create", "patch") and "dryRun" not in event["requestURI"]
        )
        names = [ref.get("name", "") for ref in writes if ref.get("namespace") == self.shop.namespace]
        return [name for name, _writes in groupby(name for name in names if name.startswith("hook-"))]

    def _objects(self) -> Iterator[tuple[str, Json]]:
        plane, namespace, before = self.shop.plane, self.shop.namespace, self._uids
        urls = {
            kind: f"/{root}/namespaces/{namespace}/{kind.lower()}s"
            for root, kinds in _COLLECTIONS.items()
            for kind in kinds
        }
        urls["CRD"] = (
            f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldSelector=metadata.name=gadgets.{self.shop.group}"
        )
        self._uids = {}
        for kind, url in urls.items():
            for item in plane.request("GET", url)[1]["items"]:
                metadata = item["metadata"]
                subject = f"{kind} {metadata['name']}".replace(namespace, "NAMESPACE")
                is_a_record = metadata["name"].startswith(("sh.helm.", "kubeplan."))
                if not (is_a_record or subject in _THE_CLUSTER_S or "deletionTimestamp" in metadata):
                    self._uids[subject] = metadata["uid"]
                    content = json.loads(json.dumps(_declared(item)).replace(namespace, "NAMESPACE"))
                    yield subject, {**content, "replaced": before.get(subject, metadata["uid"]) != metadata["uid"]}


def _declared(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_declared, value))
    if not isinstance(value, dict):
        return value
    names = (name for name in value if name not in _ASSIGNED and not name.startswith("kubeplan.core/"))
    return {name: inner for name in names if (inner := _declared(value[name])) != {}}


def mismatches(plane: ControlPlane, folder: Path, moves: Iterable[Move]) -> Iterator[Mismatch]:
    """A subject that differs is named once, and compared again when it has agreed."""
    ours, *helms = players = [_Player(plane, folder, version) for version in (None, *HELM_VERSIONS)]
    told: list[Move] = []
    differing: set[str] = set()
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        for player in players:
            stack.enter_context(kubelet(player.shop))
        for move in moves:
            told = [*told, move]
            state, *theirs = pool.map(_Player.play, [ours, *helms], [move] * len(players))
            # Where one Helm fails at what the other does, its story ends.
            alike = [(helm, seen) for helm, seen in zip(helms, theirs) if seen[SUCCEEDED] == state[SUCCEEDED]]
            if not alike:
                yield Mismatch(SUCCEEDED, theirs[-1][SUCCEEDED], state[SUCCEEDED], told)
                return
            helms, theirs = map(list, zip(*alike))
            subjects = {subject for seen in (state, *theirs) for subject in seen}
            now = {subject for subject in subjects if all(seen.get(subject) != state.get(subject) for seen in theirs)}
            yield from (Mismatch(s, theirs[-1].get(s), state.get(s), told) for s in sorted(now - differing))
            differing = now - {HOOKS_RUN}
