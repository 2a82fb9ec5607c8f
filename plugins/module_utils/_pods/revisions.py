"""The Pod template that a workload had before its current one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .._cluster.client import Cluster
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of
from .._core.selectors import requirements_of
from .._core.values import Json, clone, dig, same, without
from .owners import controller_of

_HISTORY_KINDS = {("apps", "Deployment"): "ReplicaSet", ("apps", "DaemonSet"): "ControllerRevision"}


class Undoing(NamedTuple):
    templates: Mapping[Ref, Json | None]

    def operations(self, live: Json) -> list[Json]:
        return template_patch(self.templates[ref_of(live)])


def template_patch(template: Json | None) -> list[Json]:
    return [{"op": "replace", "path": "/spec/template", "value": template}] if template else []


def previous_template(cluster: Cluster, workload: Json) -> Json | None:
    ref, metadata = ref_of(workload), workload["metadata"]
    if ref.group_kind not in _HISTORY_KINDS:
        raise KubeplanError(
            f"Cannot perform rollback on resource of kind {ref.kind}. Name a Deployment or a DaemonSet."
        )
    history = cluster.discovery.resolve(_HISTORY_KINDS[ref.group_kind], "apps/v1")
    found = cluster.list(history, ref.namespace, ",".join(requirements_of(workload["spec"]["selector"])))
    revisions = sorted((each for each in found if controller_of(each).get("uid") == metadata.get("uid")), key=_number)
    # Until the controller has seen the latest change, as in a preview, the newest revision is the one to go back to.
    if dig(workload, "status", "observedGeneration") == metadata.get("generation"):
        revisions = revisions[:-1]
    current = clone(workload["spec"]["template"], keep_nulls=False)
    return next((template for template in map(_template, reversed(revisions)) if not same(template, current)), None)


def _number(revision: Json) -> int:
    annotated = dig(revision, "metadata", "annotations", "deployment.kubernetes.io/revision")
    return int(revision.get("revision") or annotated or 0)


def _template(revision: Json) -> Json:
    template = clone(without(revision.get("data", revision)["spec"]["template"], "$patch"), keep_nulls=False)
    template["metadata"].get("labels", {}).pop("pod-template-hash", None)
    return template
