"""The role tenant_namespace."""

from __future__ import annotations

from ...module_utils._core.quantities import parse_quantity
from ...module_utils._core.values import Json
from .manifests import RBAC_GROUP, RECORDS, binding, filled, labelled, manifest
from .variables import Variables

_LIMIT_KEYS = "default|limits default_request|default_requests|requests min max max_limit_request_ratio"
_CONTAINER_RESOURCES = {"cpu", "memory", "ephemeral-storage"}
_CLUSTER_ROLES = {"admin": "admin", "editor": "edit", "viewer": "view"}


def tenant(variables: Variables, present: bool) -> Json:
    name = variables.namespace("name", "the namespace's name")
    if name.startswith("kube-"):
        variables.complain("name", "begins with kube-, which Kubernetes keeps for itself. Choose another name.")
    task = {"bundle": f"tenant-{name}", "namespace": RECORDS}
    if not present:
        return task
    objects = [labelled(_namespace(variables, name), variables)]
    if hard := _quantities(variables, "quota"):
        objects.append(manifest("v1", "ResourceQuota", "tenant", name, spec={"hard": hard}))
    if limits := _limits(variables):
        objects.append(manifest("v1", "LimitRange", "tenant", name, spec={"limits": limits}))
    if variables.flag("network_policy"):
        objects.append(manifest("networking.k8s.io/v1", "NetworkPolicy", "tenant", name, spec=_isolation(variables)))
    for people, role in _CLUSTER_ROLES.items():
        subjects = [
            {"apiGroup": RBAC_GROUP, "kind": kind, "name": subject}
            for kind in ("Group", "User")
            for subject in variables.texts(f"{people}_{kind.lower()}s")
        ]
        objects += [binding(f"tenant-{people}s", name, ("ClusterRole", role), subjects)] if subjects else []
    return {**task, "objects": objects}


def _namespace(variables: Variables, name: str) -> Json:
    namespace = manifest("v1", "Namespace", name)
    if level := variables.text("pod_security"):
        namespace["metadata"]["labels"] = {f"pod-security.kubernetes.io/{mode}": level for mode in ("enforce", "warn")}
    return namespace


def _quantities(variables: Variables, key: str) -> dict[str, str]:
    """`requests: {cpu: 4}` stands for `requests.cpu: 4`."""
    entries = Variables(variables.mapping(key), f"{variables.prefix}{key}.", variables.findings)
    found = {}
    for name, value in entries.values.items():
        if isinstance(value, dict):
            found.update({f"{name}.{inner}": amount for inner, amount in _quantities(entries, name).items()})
        elif (amount := parse_quantity(value)) is None or amount < 0:
            entries.complain(name, f"is {value!r}. Give a quantity such as 10, 500m or 8Gi.")
        else:
            found[name] = str(value)
    return found


def _limits(variables: Variables) -> list[Json]:
    if isinstance(variables.values["limits"], list):
        return variables.mappings("limits")
    given = variables.mapping("limits")
    if set(given) <= _CONTAINER_RESOURCES:
        item = filled(default=_quantities(variables, "limits"))
    else:
        limits = variables.section("limits", _LIMIT_KEYS)
        item = filled(
            default=_quantities(limits, "default"),
            defaultRequest=_quantities(limits, "default_request"),
            min=_quantities(limits, "min"),
            max=_quantities(limits, "max"),
            maxLimitRequestRatio=_quantities(limits, "max_limit_request_ratio"),
        )
    return [{"type": "Container", **item}] if item else []


def _isolation(variables: Variables) -> Json:
    peers: list[Json] = [{"podSelector": {}}]
    for name in variables.namespaces("allowed_namespaces"):
        peers.append({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}})
    return {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": peers}]}
