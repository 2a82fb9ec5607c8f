"""Small manifests that tests start from."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

RBAC = "rbac.authorization.k8s.io/v1"
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def obj(api_version: str, kind: str, name: str, metadata: Json | None = None, **fields: Any) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def config_map(name: str = "settings", **data: str) -> Json:
    return obj("v1", "ConfigMap", name, data=data)


def secret(name: str = "login", **texts: str) -> Json:
    return obj("v1", "Secret", name, stringData=texts)


def pod_template(app: str, pod: Json | None = None, **container: Any) -> Json:
    spec = {"containers": [{"name": "app", "image": "shop:1", **container}], **(pod or {})}
    return {"metadata": {"labels": {"app": app}}, "spec": spec}


def deployment(name: str = "web", spec: Json | None = None, pod: Json | None = None, **container: Any) -> Json:
    workload = {"selector": {"matchLabels": {"app": name}}, "template": pod_template(name, pod, **container)}
    return obj("apps/v1", "Deployment", name, spec={**workload, **(spec or {})})


def job(name: str = "migrate", **container: Any) -> Json:
    return obj("batch/v1", "Job", name, spec={"template": pod_template(name, {"restartPolicy": "Never"}, **container)})


def service(name: str = "web", **spec: Any) -> Json:
    return obj("v1", "Service", name, spec={"ports": [{"port": 80}], **spec})


def volume_claim(name: str = "data", **spec: Any) -> Json:
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return obj("v1", "PersistentVolumeClaim", name, spec={**wanted, **spec})


def crd(group: str, spec: Json | None = None, kind: str = "Gadget", scope: str = "Namespaced") -> Json:
    """A CRD with one version, v1, and a status subresource. `spec` is the schema of the resource's spec."""
    root = {"type": "object", "properties": {"spec": spec or ANYTHING, "status": ANYTHING}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    definition = {
        "group": group,
        "scope": scope,
        "names": names,
        "versions": [{**version, "subresources": {"status": {}}}],
    }
    return obj("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{names['plural']}.{group}", spec=definition)


def gadget(group: str, name: str = "one", **spec: Any) -> Json:
    return obj(f"{group}/v1", "Gadget", name, spec=spec)


def fields(**properties: Json | str) -> Json:
    """An object's schema; a property may be given by its type alone."""
    typed = {name: {"type": schema} if isinstance(schema, str) else schema for name, schema in properties.items()}
    return {"type": "object", "properties": typed}
