"""Fields that cannot stand beside a sibling. The common ones are listed, for previews that can have no dry run."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.paths import Key, Path, value_at, without_fields
from .._core.values import ABSENT, Json, without
from .._ownership.managers import Manager

_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc", "sleep")
_ONE_OF = {
    **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop"), _HANDLERS),
    "env": ("value", "valueFrom"),
    "valueFrom": ("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
}
# For each map with a `type`: the member that only one type may have, and that type.
_BY_TYPE = {
    "strategy": ("rollingUpdate", "RollingUpdate"),
    "updateStrategy": ("rollingUpdate", "RollingUpdate"),
    "seccompProfile": ("localhostProfile", "Localhost"),
    "appArmorProfile": ("localhostProfile", "Localhost"),
}
_MIRRORS = (("serviceAccountName", "serviceAccount"), ("serviceAccount", "serviceAccountName"))


class Sibling(NamedTuple):
    """An undeclared field that stays in a map in which the manifest sets something new."""

    # The new values.
    beside: list[Any]
    # Those with whom its removal would conflict.
    rivals: list[Manager]


def with_field(obj: Json, path: Path, value: Any) -> Json:
    """A copy with the value, or ABSENT, at a path that ends in a field's name."""
    copy = without_fields(obj, [path])
    parent = value_at(copy, path[:-1])
    if isinstance(parent, dict) and value is not ABSENT:
        parent[path[-1]] = value
    return copy


def displaced(path: Path, declared: Json, live: Json, target: Json) -> list[str]:
    """The undeclared members of one map that the declared ones rule out."""
    name = path[-2] if isinstance(path[-1], Key) else path[-1]
    members: list[str] = []
    if name == "volumes" and len(declared) > 1:
        members = list(target)
    elif name in _ONE_OF and any(declared.get(member) not in (None, "") for member in _ONE_OF[name]):
        members = list(_ONE_OF[name])
    elif name in _BY_TYPE and declared.get("type") not in (None, "", _BY_TYPE[name][1]):
        members = [_BY_TYPE[name][0]]
    elif name == "spec" and "containers" in live:
        # The server copies either of these to the other, which would undo a change to one.
        members = [copy for original, copy in _MIRRORS if target.get(original) != live.get(original)]
    return [member for member in members if member in target and member not in declared]


def without_stale_node_ports(declared: Json, target: Json) -> Json:
    """A Service that leaves NodePort or LoadBalancer may not keep the ports that it was given."""
    spec = target.get("spec")
    if not isinstance(spec, dict) or spec.get("type") in ("NodePort", "LoadBalancer"):
        return target
    ports = spec.get("ports")
    wanted = declared["spec"].get("ports") if isinstance(declared.get("spec"), dict) else None
    if not _has_node_port(ports) or _has_node_port(wanted):
        return target
    return {
        **target,
        "spec": {**spec, "ports": [without(p, "nodePort") if isinstance(p, dict) else p for p in ports or []]},
    }


def _has_node_port(ports: object) -> bool:
    return isinstance(ports, list) and any(isinstance(port, dict) and "nodePort" in port for port in ports)
