"""Has the server judge what a schema cannot: CEL rules, and the rules of built-in kinds."""

from __future__ import annotations

import re

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource, is_path_segment
from .._cluster.writes import Author
from .._core.objects import SERVER_METADATA
from .._core.sensitive import Secrets
from .._core.values import Json, without

_MANAGER = "kubeplan"
# A cause reads `Invalid value: <the value>: <the reason>`, with the value as JSON or in Go's notation.
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_VALUE = re.compile(rf'^([A-Z][a-z]+ (?:value|found)): (?:{_QUOTED}|(?:{_QUOTED}|[^"])*?)(?=: |$)', re.DOTALL)


def server_objections(cluster: Cluster, resource: Resource, obj: Json) -> list[tuple[str, str]]:
    """Each field that a dry-run create is refused for, and why. Raises ApiError if the server gives no verdict."""
    secrets = Secrets()
    secrets.learn_from(obj)
    try:
        _create(cluster, resource, obj)
    except ApiError as error:
        if error.reason == "AlreadyExists":
            return []
        if error.status != 422:
            raise ApiError(error.status, secrets.scrub(error.message)) from None
        causes = [(str(cause.get("field") or ""), str(cause.get("message"))) for cause in error.causes]
        return [
            (field.replace("<nil>", ""), secrets.scrub(_VALUE.sub(r"\1", message)))
            for field, message in causes or [("", error.message)]
            # The object itself may be what holds its port or address.
            if "already allocated" not in message
        ]
    return []


def _create(cluster: Cluster, resource: Resource, obj: Json) -> None:
    def attempt(namespace: str) -> None:
        metadata = without(obj["metadata"], *SERVER_METADATA, "namespace")
        if resource.namespaced:
            metadata["namespace"] = namespace
        cluster.dry_run.create(resource, {**obj, "metadata": metadata}, Author(_MANAGER), quiet=True)

    own, usual = obj["metadata"].get("namespace") or "", cluster.settings.namespace
    try:
        attempt(own if is_path_segment(own) else usual)
    except ApiError as error:
        if error.status != 404 or error.subject.get("kind") != "namespaces":
            raise
        # The Namespace may be yet to come, and the rules do not depend on it.
        attempt(usual)
