"""The end of a Pod's logs, less the secrets that the Pod was given.

The task scrubs the secrets that it knows from every message. A Pod may also hold Secrets that the task has never seen,
so those are read here. If one of them cannot be read, the log is withheld.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from typing import Any

from .._cluster.client import Cluster
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.sensitive import MASK, Secrets
from .._core.values import Json, dig, maps_at

_SECRETS = Resource("", "v1", "Secret", "secrets", namespaced=True)
_MOST_CONTAINERS = 3
_MOST_BYTES = 1 << 20
_LONGEST_LINE = 1000
# A node that does not answer must not hold up a rollback.
_READ_SECONDS = 5
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# A service account's token, and a password in a URL, can reach a container without a Secret.
_CREDENTIAL = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+|://[^\s/:@]*:[^\s/]+@")


def log_ends(cluster: Cluster, pod: Json, most_lines: int, only_troubled: bool = True) -> list[str]:
    """Lines for a message: a heading for each container that has written something, and then its last lines."""
    namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
    logs = {
        heading: log
        for heading, query in list(_runs(pod, only_troubled))[:_MOST_CONTAINERS]
        if (log := _read_log(cluster, namespace, name, {**query, "tailLines": most_lines})).strip()
    }
    secrets = Secrets()
    for secret_name in sorted(set(_secret_names(pod["spec"]))) if logs else ():
        try:
            secret = cluster.get(_SECRETS, namespace, secret_name)
        except KubeplanError:
            why = f"it may hold values of the Secret {secret_name}, which could not be read"
            return [f"its log is not shown, since {why}. See: kubectl logs --all-containers -n {namespace} {name}"]
        secrets.learn(list(_texts_in(secret)))
    return [line for heading, log in logs.items() for line in (heading, *_quoted(log, secrets))]


def _runs(pod: Json, only_troubled: bool) -> Iterator[tuple[str, Json]]:
    """A heading and a query for the latest run of each container."""
    for status in maps_at(pod, "status", "initContainerStatuses") + maps_at(pod, "status", "containerStatuses"):
        name, state = status.get("name"), status.get("state") or {}
        if only_troubled and (status.get("ready") or dig(state, "terminated", "exitCode") == 0):
            continue
        if "running" in state or "terminated" in state:
            yield f"the log of container {name} ends with:", {"container": name}
        elif dig(status, "lastState", "terminated"):
            # While a container waits for its restart, the kubelet serves the log of the run that has failed.
            yield f"the log of container {name}'s last run ends with:", {"container": name}


def _read_log(cluster: Cluster, namespace: str, name: str, query: Json) -> str:
    path = f"/api/v1/namespaces/{namespace}/pods/{name}/log"
    try:
        log = cluster.read_text(path, {**query, "limitBytes": _MOST_BYTES}, once_within=_READ_SECONDS)
    except KubeplanError:
        # The failure being explained matters more than a missing detail.
        return ""
    # The limit cuts anywhere, and half of a secret would not be recognised.
    return log if len(log.encode()) < _MOST_BYTES else log.rpartition("\n")[0]


def _secret_names(value: Any, key: str = "") -> Iterator[str]:
    """The Secrets that a Pod's containers can read: by variable, by volume, or through a volume's driver."""
    if isinstance(value, list):
        for item in value:
            yield from _secret_names(item, key)
    elif isinstance(value, dict):
        name = value.get("secretName") or (key in ("secret", "secretRef", "secretKeyRef") and value.get("name"))
        if name:
            yield str(name)
        for member_key, member in value.items():
            yield from _secret_names(member, member_key)


def _texts_in(secret: Json | None) -> Iterator[str]:
    """Each line counts by itself, since a log's last lines may start in the middle of a value."""
    for encoded in (dig(secret, "data") or {}).values():
        text = base64.b64decode(encoded or "").decode(errors="replace")
        yield from (text, *text.splitlines())


def _quoted(log: str, secrets: Secrets) -> Iterator[str]:
    for line in secrets.scrub(_COLOUR.sub("", log)).rstrip().split("\n"):
        # A long line is left out whole: a cut could leave half of a secret that only the task knows.
        if len(line) > _LONGEST_LINE:
            yield f"  (a line of {len(line)} characters)"
        else:
            yield f"  | {' '.join(map(_unless_credential, line.rstrip().split(' ')))}"


def _unless_credential(word: str) -> str:
    return MASK if _CREDENTIAL.search(word) else word
