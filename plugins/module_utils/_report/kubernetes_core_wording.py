"""Adds to a failure the phrases that playbooks for kubernetes.core look for in `msg`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .._core.values import Json, dig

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


def with_phrases(error: Json, first: Sequence[str] = ()) -> Json:
    message, phrases = error["msg"], list(first)
    if unknown := _UNKNOWN_KIND.search(message):
        phrases.append(f"Failed to find exact match for {unknown[2] or 'v1'}.{unknown[1]}")
    if re.search(r" (is|are) immutable", message):
        phrases = [phrase for phrase in phrases if "patch" not in phrase]
        phrases.append("Failed to patch object: field is immutable")
    if reason := _SERVER_REASONS.get(error.get("status", 0)):
        phrases.append(f'"reason":"{reason}","code":{error["status"]}')
    return {**error, "msg": f"{message}\n({'; '.join(phrases)})"} if phrases else error


def request_phrases(params: Json, error: Json) -> list[str]:
    """Names the request that kubernetes.core would have seen refused."""
    if "metadata.name: missing" in error["msg"] and params["state"] == "present":
        return ["Failed to create object: name or generateName is required"]
    if not error.get("status"):
        return []
    if re.search("cannot (get|list) resource", error["msg"]):
        return ["Failed to retrieve requested object"]
    if params["state"] == "absent" or params["apply"]:
        return [f"Failed to {'delete' if params['state'] == 'absent' else 'apply'} object"]
    # A refused dry run says whether the object exists. After a refused write, the plan does.
    failed = [entry for entry in dig(error, "plan", "objects") or () if entry.get("outcome") == "failed"]
    exists = failed[0]["action"] != "create" if failed else error.get("exists")
    if exists is None:
        return []
    return [f"Failed to {'create' if not exists else 'replace' if params['force'] else 'patch'} object"]
