"""A step after which running Pods are replaced."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.paths import overlap
from ..._core.values import dig
from ..._model.step import Action, Step
from ..findings import Finding, map_at, sides
from ..pods import pods_of

# A new template applies only to the Pods that these make later.
_LEAVE_PODS_RUNNING = ("ReplicaSet", "ReplicationController", "PodTemplate")


def check(step: Step) -> Iterator[Finding]:
    before, after = (map_at(side, "spec") for side in sides(step))
    if step.action not in (Action.UPDATE, Action.REPLACE) or step.hook or step.ref.kind.endswith(("Job", "JobSet")):
        return
    if 0 in (before.get("replicas"), after.get("replicas")):
        return
    for pod in pods_of(step):
        # A template's labels and annotations are part of it.
        template = pod.path[:-1] if pod.path[-1] == "spec" and len(pod.path) > 1 else pod.path
        if step.action is Action.REPLACE:
            restarts = dig(step.deletion and step.deletion.options, "propagationPolicy") != "Orphan"
        elif step.ref.group_kind == ("", "Pod"):
            restarts = any(change.path[-1] == "image" for change in step.changes)
        else:
            idle = after.get("paused") or dig(after, "updateStrategy", "type") == "OnDelete"
            changed = any(overlap(change.path, template) for change in step.changes)
            # Where the whole spec is the Pod's, a change of its replicas is none of the template's.
            changed = changed and (len(template) > 1 or {**before, "replicas": 0} != {**after, "replicas": 0})
            restarts = changed and not idle and step.ref.kind not in _LEAVE_PODS_RUNNING
        if restarts and pod.before:
            yield Finding(template, "restarts Pods")
            return
