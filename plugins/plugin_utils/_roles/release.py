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
    # Not among the options, which are printed: a mirror's URL may hold a password.
    src = variables.values.get("src") or _url(variables)
    sources = src if isinstance(src, list) else [src]
    if not all(isinstance(source, str) and source for source in sources):
        variables.complain("src", "must be a file, a folder or a URL, or a list of them.")
    return {**task, "objects": sources, "set": variables.mapping("set")}


def _url(variables: Variables) -> str:
    version = variables.text("version")
    if not re.fullmatch(r"v?\d+\.\d+\.\d+(-[\w.]+)?", version):
        variables.complain("version", f"is {version!r}. Give a whole release number, such as v1.21.1.")
    return f"{variables.text('releases_url').rstrip('/')}/v{version.lstrip('v')}/cert-manager.yaml"
