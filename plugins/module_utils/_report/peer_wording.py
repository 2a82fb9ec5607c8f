"""Adds to a failure the phrases that playbooks for kubernetes.core look for in `msg`."""

from __future__ import annotations

import re

from .._core.values import Json

_SERVER_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    409: "Conflict",
    422: "Invalid",
    500: "InternalError",
    503: "ServiceUnavailable",
}
_UNKNOWN_KIND = re.compile(r"unknown kind (\w+)(?: in (\S+))?\.(?:\s|$)")


def with_peer_wording(result: Json) -> Json:
    if not result.get("failed"):
        return result
    message, phrases = result["msg"], []
    if unknown := _UNKNOWN_KIND.search(message):
        phrases.append(f"Failed to find exact match for {unknown[2] or 'v1'}.{unknown[1]}")
    if re.search(r" (is|are) immutable", message):
        phrases.append("Failed to patch object: field is immutable")
    if reason := _SERVER_REASONS.get(result.get("status", 0)):
        phrases.append(f'"reason":"{reason}","code":{result["status"]}')
    return {**result, "msg": f"{message}\n({'; '.join(phrases)})"} if phrases else result
