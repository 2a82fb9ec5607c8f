"""The role cert_manager: which release manifest to install."""

from __future__ import annotations

import re

from ...module_utils._core.values import Json
from .manifests import RECORDS
from .variables import Variables


def release(variables: Variables, present: bool) -> Json:
    task = {"bundle": "cert-manager", "namespace": RECORDS, "prune_data": variables.flag("prune_data")}
    if not present:
        return task
    return {**task, "src": variables.values.get("src") or _url(variables), "set": variables.mapping("set")}


def _url(variables: Variables) -> str:
    version = variables.text("version")
    if not re.fullmatch(r"v?\d+\.\d+\.\d+(-[\w.]+)?", version):
        variables.complain("version", f"is {version!r}. Give a whole release number, such as v1.21.1.")
    return f"{variables.text('releases_url').rstrip('/')}/v{version.lstrip('v')}/cert-manager.yaml"
