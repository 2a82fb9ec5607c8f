"""Reads a role's meta/argument_specs.yml as the options that the converter takes."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

import yaml

from ...module_utils._core.values import Json

# Ansible's documentation tools refuse a key that they do not know, so a description names its format in italics.
_FORMAT_BY_TERM = {
    "name": "name",
    "namespace": "namespace",
    "namespaces": "namespace",
    "labels": "labels",
    "annotations": "labels",
    "quantity": "quantity",
    "quantities": "quantities",
    "duration": "duration",
    "host names": "host",
    "ip addresses": "address",
    "release number": "release",
    "ca bundle": "ca_bundle",
    "pem text": "pem",
    "list of dicts": "list",
}


@cache
def declared_options(role_path: str) -> Json:
    text = Path(role_path, "meta", "argument_specs.yml").read_text(encoding="utf-8")
    spec = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["argument_specs"]["main"]
    return {name: _option(declared) for name, declared in spec["options"].items()}


def _option(declared: Json) -> Json:
    description = declared.get("description") or ""
    description = description if isinstance(description, str) else " ".join(description)
    terms = [term.lower() for term in re.findall(r"\bI\(([^)]+)\)", description)]
    form = next((_FORMAT_BY_TERM[term] for term in terms if term in _FORMAT_BY_TERM), None)
    option = {
        **declared,
        "format": form or ("secret" if declared.get("no_log") else None),
        "description": re.sub(r"\b[A-Z]\(([^)]+)\)", r"\1", description),
    }
    if form in ("name", "namespace") and "default" in declared:
        # An empty variable must not stand for whatever namespace the kubeconfig names.
        option["required"] = True
    if "options" in declared:
        option["options"] = {name: _option(inner) for name, inner in declared["options"].items()}
        # The spec says raw to keep Ansible's validator, which refuses camelCase and quotes values, off the keys.
        if declared.get("type") == "list":
            option["elements"] = "dict"
        elif form != "list":
            option["type"] = "dict"
        if [name for name, inner in declared["options"].items() if inner.get("required")] == ["name"]:
            option["shorthand"] = "name"
    return option
