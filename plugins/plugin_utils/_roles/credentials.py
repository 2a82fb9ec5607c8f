"""Collects an issuer's secret values into one Secret, and gives references to them."""

from __future__ import annotations

import base64
import binascii
import json

from ...module_utils._core.values import Json
from .manifests import manifest
from .variables import Variables


class Credentials:
    def __init__(self, name: str, namespace: str) -> None:
        self._name = name
        self._namespace = namespace
        self._values: dict[str, str] = {}

    def reference(self, variables: Variables, key: str) -> Json | None:
        """To the value of `key`, stored here, or to the existing Secret that `<key>_ref` names."""
        if f"{key}_ref" in variables:
            if key in variables:
                variables.complain(key, f"and {key}_ref exclude each other. Remove one.")
            existing = variables.section(f"{key}_ref", "name key")
            return {
                "name": existing.text("name", "a Secret's name"),
                "key": existing.text("key", "a key of the Secret"),
            }
        if key not in variables:
            return None
        value = variables.values[key]
        # Up to 2.18, Ansible turns templated JSON text into a dict.
        text = json.dumps(value, sort_keys=True) if isinstance(value, dict) else variables.text(key)
        if not text.strip():
            variables.complain(key, "is empty. Give its value, or remove the key.")
        entry = stem = key.replace("_", "-")
        count = 1
        while self._values.setdefault(entry, text) != text:
            count += 1
            entry = f"{stem}-{count}"
        return {"name": self._name, "key": entry}

    def manifests(self) -> list[Json]:
        return [manifest("v1", "Secret", self._name, self._namespace, stringData=self._values)] if self._values else []


def ca_bundle(variables: Variables) -> str:
    """Base64, as the CRD wants it, from PEM text or from PEM that is base64 already."""
    text = variables.text("ca_bundle")
    try:
        pem = text.encode() if "-----" in text else base64.b64decode(text)
    except (binascii.Error, ValueError):
        pem = b""
    if text and (b"BEGIN CERTIFICATE" not in pem or b"PRIVATE KEY" in pem):
        variables.complain("ca_bundle", "must hold PEM certificates and no key. Give the file's content, not its path.")
    return base64.b64encode(pem).decode()
