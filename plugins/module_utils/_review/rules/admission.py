"""A step that changes what the cluster admits: a webhook, or a policy of Kubernetes, Kyverno or Gatekeeper."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._core.values import canonical, without
from ..._model.step import Action, Step
from ..findings import Finding, sides

_GROUPS = ("admissionregistration.k8s.io", "kyverno.io", "gatekeeper.sh")
_NOT_BEHAVIOUR = ("apiVersion", "metadata", "status")


def check(step: Step) -> Iterator[Finding]:
    if not step.ref.group.endswith(_GROUPS):
        return
    if step.action in (Action.CREATE, Action.DELETE):
        yield Finding((), f"{'adds' if step.action is Action.CREATE else 'removes'} an admission check")
        return
    before, after = (_in_any_order(without(side, *_NOT_BEHAVIOUR)) for side in sides(step))
    paths = [change.path for change in step.changes if change.path[0] not in _NOT_BEHAVIOUR]
    if paths and before != after:
        yield Finding(paths[0], "changes an admission check")


def _in_any_order(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_any_order(item) for key, item in value.items()}
    return sorted(canonical(_in_any_order(item)) for item in value) if isinstance(value, list) else value
