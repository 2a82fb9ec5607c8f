"""A step that lets more traffic in: by a Service, an Ingress, a route, a Gateway or a NetworkPolicy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product

from ..._core.errors import listed
from ..._core.objects import SERVICE
from ..._core.paths import Path
from ..._core.values import Json, dig, maps_at
from ..._model.step import Action, Step
from ..findings import Finding, map_at, sides, text_at, texts_at
from ..network_policies import is_within, loosened

_GATEWAY_API = "gateway.networking.k8s.io"
_REACH = {"NodePort": 1, "LoadBalancer": 2}
# How load balancers and ingress controllers end the name of their annotation for allowed addresses.
_ALLOW_LISTS = ("source-range", "source-ranges", "inbound-cidrs", "ip_whitelist", "ip_allowlist")
_EVERYWHERE = ["0.0.0.0/0", "::/0"]

# A host, which may have a wildcard or be empty for all; a path; and whether that path alone matches.
_Address = tuple[str, str, bool]


def check(step: Step) -> Iterator[Finding]:
    group, kind = step.ref.group_kind
    before, after = sides(step)
    if (group, kind) == ("networking.k8s.io", "NetworkPolicy"):
        yield from loosened(before, after)
    elif step.action is Action.DELETE:
        return
    elif (group, kind) == SERVICE:
        yield from _of_service(before, after)
    elif (group, kind) == (_GATEWAY_API, "Gateway"):
        yield from _of_gateway(before, after)
    elif (group, kind) == ("networking.k8s.io", "Ingress"):
        yield from _of_route(before, after, _ingress_addresses(before), _ingress_addresses(after), "rules")
    elif group == _GATEWAY_API and kind.endswith("Route"):
        yield from _of_route(before, after, _route_addresses(before), _route_addresses(after), "rules")
    elif (group, kind) == ("route.openshift.io", "Route"):
        old, new = ([(text_at(s, "spec", "host"), text_at(s, "spec", "path"), False)] for s in (before, after))
        yield from _of_route(before, after, old if before else [], new, "host")


def _of_service(before: Json, after: Json) -> Iterator[Finding]:
    old, new = map_at(before, "spec"), map_at(after, "spec")
    was, reach = (_REACH.get(text_at(spec, "type"), 0) for spec in (old, new))
    addresses = texts_at(new, "externalIPs")
    if added := [address for address in addresses if address not in texts_at(old, "externalIPs")]:
        yield Finding(("spec", "externalIPs"), "answers on an external address", listed(added))
    if reach > was:
        yield Finding(("spec", "type"), "is reachable from outside the cluster", text_at(new, "type"))
        return
    if before and (reach or addresses) and (ports := [port for port in _ports(new) if port not in _ports(old)]):
        yield Finding(("spec", "ports"), "opens a port to the outside", listed(ports))
    if reach == _REACH["LoadBalancer"]:
        ranges = "loadBalancerSourceRanges"
        yield from _widened(("spec", ranges), texts_at(old, ranges), texts_at(new, ranges))
        yield from _of_annotations(before, after)


def _ports(spec: Json) -> list[str]:
    return [f"{port.get('port')}/{port.get('protocol') or 'TCP'}" for port in maps_at(spec, "ports")]


def _widened(path: Path, old: list[str], new: list[str]) -> Iterator[Finding]:
    if old and (added := [block for block in new or _EVERYWHERE if not any(is_within(block, o) for o in old)]):
        yield Finding(path, "admits more addresses", listed(added))


def _of_annotations(before: Json, after: Json) -> Iterator[Finding]:
    old, new = (map_at(side, "metadata", "annotations") for side in (before, after))
    if (internal := _internal_marks(old)) and not _internal_marks(new):
        yield Finding(("metadata", "annotations", internal[0]), "is no longer an internal load balancer")
    was, now = ([name for name in side if name.endswith(_ALLOW_LISTS)] for side in (old, new))
    if was:
        blocks = (",".join(text_at(side, name) for name in names) for side, names in ((old, was), (new, now)))
        yield from _widened(
            ("metadata", "annotations", (now or was)[0]), *(b.replace(",", " ").split() for b in blocks)
        )


def _internal_marks(annotations: Json) -> list[str]:
    return [
        name
        for name, value in annotations.items()
        if (name.endswith("internal") and value != "false")
        or (name.endswith(("scheme", "load-balancer-type")) and str(value).lower() == "internal")
    ]


def _of_route(before: Json, after: Json, old: list[_Address], new: list[_Address], field: str) -> Iterator[Finding]:
    known = set(old)
    covers = partial(_covers, one_label=after.get("kind") == "Ingress")
    added = [address for address in new if address not in known and not any(covers(o, address) for o in old)]
    if added:
        yield Finding(("spec", field), "serves more", listed(f"{host or '*'}{path}" for host, path, _exact in added))
    if not before:
        return
    yield from _of_annotations(before, after)
    if dig(before, "spec", "tls") and not dig(after, "spec", "tls"):
        yield Finding(("spec", "tls"), "is served without TLS")
    if entrances := [entrance for entrance in _entrances(after) if not _entered_before(entrance, _entrances(before))]:
        field = "ingressClassName" if after.get("kind") == "Ingress" else "parentRefs"
        yield Finding(("spec", field), "is served by another gateway", listed(entrances))


def _covers(old: _Address, new: _Address, one_label: bool = False) -> bool:
    """An Ingress's wildcard stands for one label of the host. The Gateway API's stands for any number."""
    (old_host, old_path, old_exact), (host, path, exact) = old, new
    below = old_host.startswith("*.") and host.endswith(old_host[1:])
    if old_host not in ("", host) and not (below and (not one_label or host.count(".") == old_host.count("."))):
        return False
    return exact and path == old_path if old_exact else f"{path}/".startswith(f"{old_path.rstrip('/')}/")


def _ingress_addresses(ingress: Json) -> list[_Address]:
    return [("", "/", False)] * bool(dig(ingress, "spec", "defaultBackend")) + [
        (text_at(rule, "host"), text_at(path, "path") or "/", path.get("pathType") == "Exact")
        for rule in maps_at(ingress, "spec", "rules")
        for path in maps_at(rule, "http", "paths")
    ]


def _route_addresses(route: Json) -> list[_Address]:
    rules = maps_at(route, "spec", "rules") or [{}] * bool(route)
    matches = [match for rule in rules for match in maps_at(rule, "matches") or [{}]]
    return [
        (host, text_at(match, "path", "value") or "/", text_at(match, "path", "type") not in ("", "PathPrefix"))
        for host, match in product(texts_at(route, "spec", "hostnames") or [""], matches)
    ]


def _entrances(route: Json) -> list[str]:
    """An Ingress's class, or a route's Gateways as namespace/name, with /listener where it names one."""
    own = text_at(route, "metadata", "namespace")
    named = dig(route, "spec", "ingressClassName") or dig(
        route, "metadata", "annotations", "kubernetes.io/ingress.class"
    )
    return [str(named)] * bool(named) + [
        f"{parent.get('namespace') or own}/{parent.get('name')}/{text_at(parent, 'sectionName')}".rstrip("/")
        for parent in maps_at(route, "spec", "parentRefs")
    ]


def _entered_before(entrance: str, old: list[str]) -> bool:
    return any(f"{entrance}/".startswith(f"{other}/") for other in old)


def _of_gateway(before: Json, after: Json) -> Iterator[Finding]:
    old, new = _listeners(before), _listeners(after)
    for (port, host), reach in new.items():
        around = [was for (p, h), was in old.items() if p == port and _covers((h, "", False), (host, "", False))]
        if not around or reach > max(around):
            effect = "takes routes from more namespaces" if around else "opens a listener"
            yield Finding(("spec", "listeners"), effect, f"{host or '*'}:{port}")


def _listeners(gateway: Json) -> dict[tuple[str, str], int]:
    return {
        (f"{listener.get('port')}/{listener.get('protocol')}", text_at(listener, "hostname")): (
            {"Selector": 1, "All": 2}.get(text_at(listener, "allowedRoutes", "namespaces", "from"), 0)
        )
        for listener in maps_at(gateway, "spec", "listeners")
    }
