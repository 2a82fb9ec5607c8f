"""k8s_cluster_info: the server's version, its kinds, and how it was reached."""

from __future__ import annotations

from collections import defaultdict
from importlib import metadata
from urllib.parse import urlsplit

from .._connection.settings import Settings
from .._core.values import Json
from .._pipeline.run import Run


def describe_cluster(params: Json, run: Run) -> Json:
    apis: dict[str, Json] = defaultdict(dict)
    preferred: dict[str, str] = {}
    with run.connect(params) as cluster:
        version = {"client": metadata.version("kubernetes"), "server": {"kubernetes": cluster.read("/version")}}
        for resource in cluster.discovery.resources():
            apis[resource.api_version][resource.kind] = {
                "name": resource.plural,
                "singular_name": resource.singular,
                "short_names": list(resource.short_names),
                "categories": list(resource.categories),
                "namespaced": resource.namespaced,
                "preferred": preferred.setdefault(resource.group, resource.version) == resource.version,
            }
        warnings = [*cluster.warnings(), *(f"{api} is unavailable." for api in sorted(cluster.discovery.unreadable))]
    connection = _connection(params, cluster.settings)
    result = {"changed": False, "apis": dict(apis), "version": version, "connection": connection}
    return {**result, "warnings": warnings} if warnings else result


def _connection(params: Json, settings: Settings) -> Json:
    """It holds no credential: a proxy's login is cut out, and an option that may be PEM text shows only as a path."""
    proxy = urlsplit(settings.proxy or "")
    paths = {option: params[option] for option in ("ca_cert", "client_cert") if "-----" not in (params[option] or "")}
    return {
        "host": settings.server,
        "verify_ssl": settings.verify,
        "ssl_ca_cert": paths.get("ca_cert"),
        "cert_file": paths.get("client_cert"),
        "proxy": proxy._replace(netloc=proxy.netloc.rpartition("@")[2]).geturl() or None,
        "username": params["username"],
        "password": None,
    }
