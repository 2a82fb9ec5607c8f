"""Where each object's file goes."""

from __future__ import annotations

import re

from .._cluster.resources import Resource
from .._core.values import digest

MANIFESTS = "manifests"
PLAYBOOK = "site.yml"

# Lower case only, since some file systems take Admin and admin for one name.
_SAFE = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,118}[a-z0-9])?")
_RESERVED = re.compile(rf"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|{re.escape(PLAYBOOK)}")


def safe_name(name: str) -> str:
    """A file name for any text. No name that is kept as it is holds `~`, so two texts never share one."""
    if _SAFE.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:80].strip("-")
    return f"{readable or 'x'}~{digest(name)[:12]}"


def manifest_path(resource: Resource, namespace: str, name: str) -> str:
    scope = f"namespaces/{safe_name(namespace)}" if namespace else "cluster"
    kind = resource.plural if resource.built_in else f"{resource.plural}.{resource.group}"
    return f"{MANIFESTS}/{scope}/{safe_name(kind)}/{safe_name(name)}.yaml"
