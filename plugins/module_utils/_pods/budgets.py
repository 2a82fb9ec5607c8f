"""What disruption budgets say of a Pod. Dry runs cannot tell, since each of them finds the budget unused."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache
from typing import Any

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource
from .._core.errors import KubeplanError, listed
from .._core.objects import find_condition, is_terminating, ref_of
from .._core.selectors import label_filter, requirements_of
from .._core.values import Json, dig
from .container import PODS
from .owners import controller_of

_BUDGETS = Resource("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets", namespaced=True)
_MOST_OWNERS = 3


def is_finished(pod: Json) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def can_spare_one(spec: Json, pods: int) -> bool:
    """Whether a budget allows an eviction when all of so many Pods are healthy."""
    if spec.get("maxUnavailable") is not None:
        return _count(spec["maxUnavailable"], pods) > 0
    return _count(spec.get("minAvailable") or 0, pods) < pods


def _count(amount: Any, pods: int) -> int:
    return math.ceil(int(amount[:-1]) * pods / 100) if isinstance(amount, str) else amount


class Budgets:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._in_namespace = cache(self._read)
        self.warnings: list[str] = []

    def covering(self, pod: Json) -> list[Json]:
        """The server asks no budget about a Pod that does not run."""
        if dig(pod, "status", "phase") != "Running":
            return []
        labels = pod["metadata"].get("labels") or {}
        budgets = self._in_namespace(ref_of(pod).namespace)
        return [budget for budget in budgets if label_filter(requirements_of(budget["spec"]["selector"]))(labels)]

    def obstacle(self, pod: Json) -> str | None:
        """Why no amount of waiting would let the Pod be evicted."""
        budgets = self.covering(pod)
        if len(budgets) > 1:
            return (
                f"the server evicts no Pod that has more than one budget ({listed(map(ref_of, budgets))}). "
                "Narrow their selectors"
            )
        if not budgets or self._allows(budgets[0], pod):
            return None
        limit = next(f"{k}: {v}" for k, v in budgets[0]["spec"].items() if k in ("maxUnavailable", "minAvailable"))
        return (
            f"{ref_of(budgets[0])} ({limit}) allows no eviction even when all its Pods are healthy. "
            "Add a replica, loosen the budget, or set delete_options.disable_eviction"
        )

    def _allows(self, budget: Json, pod: Json) -> bool:
        spec = budget["spec"]
        if spec.get("unhealthyPodEvictionPolicy") == "AlwaysAllow" and not find_condition(pod, "Ready", "True"):
            return True
        if dig(budget, "status", "disruptionsAllowed") and _is_observed(budget):
            return True
        peers = self._cluster.list(PODS, ref_of(pod).namespace, ",".join(requirements_of(spec["selector"])))
        count = sum(not (is_finished(peer) or is_terminating(peer)) for peer in peers)
        return can_spare_one(spec, max(count, 1)) or can_spare_one(spec, max(count, self._replicas(pod), 1))

    def _replicas(self, pod: Json) -> int:
        """How many its workload asks for. The others may be about to come, or only planned."""
        obj: Json | None = pod
        replicas = 0
        with suppress(KubeplanError):
            for _level in range(_MOST_OWNERS):
                if obj and (owner := controller_of(obj)):
                    resource = self._cluster.discovery.resolve(owner["kind"], owner["apiVersion"])
                    obj = self._cluster.get(resource, ref_of(pod).namespace, owner["name"])
                    replicas = asked if isinstance(asked := dig(obj, "spec", "replicas"), int) else replicas
        return replicas

    def _read(self, namespace: str) -> list[Json]:
        try:
            budgets = list(self._cluster.list(_BUDGETS, namespace))
        except ApiError as error:
            if not error.is_not_permitted:
                raise
            self.warnings.append("This account may not list PodDisruptionBudgets, so they were not checked beforehand.")
            return []
        return [budget for budget in budgets if dig(budget, "spec", "selector") is not None]


def _is_observed(budget: Json) -> bool:
    return dig(budget, "status", "observedGeneration") == budget["metadata"].get("generation")
