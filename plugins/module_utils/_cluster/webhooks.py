"""The cluster's mutating webhooks, read once and only when an update needs to know of them."""

from __future__ import annotations

import threading
from functools import cache

from .._core.values import Json
from .answers import ApiError
from .resources import Resource
from .transport import Transport

_URL = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


def rule_covers(rule: Json, resource: Resource) -> bool:
    groups, names = set(rule.get("apiGroups") or []), set(rule.get("resources") or [])
    return bool(groups & {"*", resource.group} and names & {"*", "*/*", resource.plural, f"{resource.plural}/*"})


class Webhooks:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._lock = threading.Lock()
        self._hooks = cache(self._read)

    def mutate_only_new(self, resource: Resource) -> bool:
        """Whether a webhook may change new objects of this kind and not their updates."""
        with self._lock:
            hooks = self._hooks()
        for hook in hooks or ():
            rules = [rule for rule in hook.get("rules") or [] if rule_covers(rule, resource)]
            operations = {operation for rule in rules for operation in rule.get("operations") or []}
            if "CREATE" in operations and not operations & {"UPDATE", "*"}:
                return True
        return hooks is None

    def _read(self) -> list[Json] | None:
        try:
            configurations = self._transport.request("GET", _URL).json().get("items") or []
        except ApiError:
            return None
        return [hook for configuration in configurations for hook in configuration.get("webhooks") or []]
