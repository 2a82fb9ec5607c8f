"""Pieces of manifests that several roles need."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.values import Json
from ...module_utils._merge.merging import json_merge
from .variables import Variables

CERT_MANAGER = "cert-manager.io/v1"
RBAC_GROUP = "rbac.authorization.k8s.io"
RBAC = f"{RBAC_GROUP}/v1"
# Where the bundles of cluster-wide things are recorded: it always exists, and tenants cannot write to it.
RECORDS = "kube-system"


def filled(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def manifest(api_version: str, kind: str, name: str, namespace: str = "", **fields: Any) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": filled(name=name, namespace=namespace), **fields}


def labelled(obj: Json, variables: Variables) -> Json:
    extra = filled(labels=variables.labels("labels"), annotations=variables.labels("annotations"))
    return {**obj, "metadata": json_merge(obj["metadata"], extra)}


def binding(name: str, namespace: str, role: tuple[str, str], subjects: list[Json]) -> Json:
    """`role` is a kind and a name. Without a namespace, the binding is cluster-wide."""
    reference = {"apiGroup": RBAC_GROUP, "kind": role[0], "name": role[1]}
    kind = "RoleBinding" if namespace else "ClusterRoleBinding"
    return manifest(RBAC, kind, name, namespace, roleRef=reference, subjects=subjects)


def grant(name: str, namespace: str, rules: list[Json], account: tuple[str, str]) -> list[Json]:
    """A role, and its binding to `account`, which is a namespace and a name."""
    kind = "Role" if namespace else "ClusterRole"
    subject = {"kind": "ServiceAccount", "namespace": account[0], "name": account[1]}
    return [manifest(RBAC, kind, name, namespace, rules=rules), binding(name, namespace, (kind, name), [subject])]
