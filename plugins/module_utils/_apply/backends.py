"""Finds the workloads that must answer before the server will take a custom resource."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._cluster.resources import Resource
from .._cluster.webhooks import rule_covers
from .._core.objects import SERVICE
from .._core.values import Json, dig
from .._model.step import Step

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod")


def backends_of(resources: set[Resource], steps: Sequence[Step]) -> list[Step]:
    """Those of the steps' workloads that serve a webhook, also among the steps, for any of the resources."""
    present = [step for step in steps if not step.removes]
    services = {(dig(s, "namespace"), dig(s, "name")) for step in present for s in _hook_services(step, resources) if s}
    selectors = [
        (step.ref.namespace, dig(step.manifest.body, "spec", "selector"))
        for step in present
        if step.ref.group_kind == SERVICE and (step.ref.namespace, step.ref.name) in services
    ]
    return [
        step
        for step in present
        if step.resource.built_in
        and step.ref.kind in _WORKLOADS
        and any(
            ns == step.ref.namespace and labels and labels.items() <= _pod_labels(step).items()
            for ns, labels in selectors
        )
    ]


def _hook_services(step: Step, resources: set[Resource]) -> Iterator[Json | None]:
    body = step.manifest.body
    if any(resource.crd_ref == step.ref for resource in resources):
        yield dig(body, "spec", "conversion", "webhook", "clientConfig", "service")
    if step.ref.group == "admissionregistration.k8s.io":
        for webhook in body.get("webhooks") or []:
            if any(rule_covers(rule, resource) for rule in webhook.get("rules") or [] for resource in resources):
                yield dig(webhook, "clientConfig", "service")


def _pod_labels(step: Step) -> Json:
    pod = step.manifest.body if step.ref.kind == "Pod" else dig(step.manifest.body, "spec", "template")
    return dig(pod, "metadata", "labels") or {}
