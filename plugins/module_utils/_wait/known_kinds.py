"""When well-known custom kinds are ready, in the form of `wait_rules`. The first rule that covers a kind holds."""

from __future__ import annotations

from .._core.values import Json


def _conditions(under: str = "status", **statuses: object) -> Json:
    return {f"{under}.conditions[type={name}].status": status for name, status in statuses.items()}


KNOWN_KINDS: list[Json] = [
    {"api_version": "gateway.networking.k8s.io", "kind": "Gateway", "ready": _conditions(Programmed=True)},
]
