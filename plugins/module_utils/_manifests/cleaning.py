"""Brings a manifest to the form in which it is compared and sent."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator

from .._core.objects import (
    COUNTER_ANNOTATIONS,
    LAST_APPLIED_PATH,
    MANAGED_BY_PATH,
    PART_OF_PATH,
    content,
    without_marks,
)
from .._core.paths import Path
from .._core.values import Json, canonical, without

_NOT_THE_USERS = (
    MANAGED_BY_PATH,
    PART_OF_PATH,
    LAST_APPLIED_PATH,
    *(("metadata", "annotations", name) for name in COUNTER_ANNOTATIONS),
)
_NOT_TEXT = "must be text. Put it in quotes."
_NOT_A_MAP = "must be a map."


def identity_problems(body: Json) -> Iterator[tuple[Path, str]]:
    """What keeps a manifest from being looked up at all."""
    if not isinstance(body.get("metadata") or {}, dict):
        yield ("metadata",), _NOT_A_MAP
        return
    metadata = body.get("metadata") or {}
    yield from (((name,), _NOT_TEXT) for name in ("apiVersion", "kind") if not isinstance(body.get(name) or "", str))
    for name in ("name", "generateName", "namespace"):
        if not isinstance(metadata.get(name), (str, type(None))):
            yield ("metadata", name), _NOT_TEXT


def text_map_problems(body: Json) -> Iterator[tuple[Path, str]]:
    """Checked here because the server's answer to these quotes the value and names no key."""
    maps: dict[Path, object] = {("metadata", name): body["metadata"].get(name) for name in ("labels", "annotations")}
    if body["apiVersion"] == "v1" and body["kind"] in ("ConfigMap", "Secret"):
        maps.update({(name,): body.get(name) for name in ("data", "stringData", "binaryData")})
    for path, entries in maps.items():
        if not isinstance(entries, dict):
            yield from [] if entries is None else [(path, _NOT_A_MAP)]
            continue
        for key, value in entries.items():
            if not isinstance(value, (str, type(None))):
                yield (*path, key), _NOT_TEXT
            elif value and _holds_base64(body, path) and _normal_base64(value) is None:
                remedy = "put plain text in stringData" if path == ("data",) else "put plain text in data"
                yield (*path, key), f"is not base64. Encode it, or {remedy}."


def cleaned(body: Json, has_status: bool) -> Json:
    """Without what `kubectl get` adds, and what only a controller may write."""
    body = as_stored(without_marks(content(body, has_status), *_NOT_THE_USERS))
    if body["kind"] == "ClusterRole" and body.get("aggregationRule"):
        # A controller writes an aggregated role's rules, whatever the manifest says.
        return without(body, "rules")
    return body


def as_stored(body: Json) -> Json:
    """With base64 respelled, and a Secret's stringData turned into data, as the server would."""
    body = dict(body)
    for name in ("data", "binaryData"):
        if _holds_base64(body, (name,)) and body.get(name):
            body[name] = {key: value and _normal_base64(value) for key, value in body[name].items()}
    if _holds_base64(body, ("data",)) and "stringData" in body:
        texts = body.pop("stringData") or {}
        encoded = {key: text and base64.b64encode(text.encode()).decode() for key, text in texts.items()}
        body.update({"data": {**(body.get("data") or {}), **encoded}} if encoded else {})
    return body


def name_hash(body: Json) -> str:
    """The suffix that `append_hash` adds. It equals kubernetes.core's, so that existing objects keep their names."""
    metadata = body["metadata"]
    fields = {"data": body.get("data", ""), "kind": body["kind"]}
    fields.update({"name": metadata["name"]} if metadata.get("name") else {})
    fields.update({"type": body.get("type", "")} if body["kind"] == "Secret" else {})
    text = canonical(fields)
    if not metadata.get("name"):
        text = f'{text[:-1]},"generateName":{json.dumps(metadata["generateName"])}}}'
    return hashlib.sha256(text.encode()).hexdigest()[:10].translate(str.maketrans("013ae", "ghkmt"))


def _holds_base64(body: Json, path: Path) -> bool:
    return body["apiVersion"] == "v1" and (body["kind"], *path) in (("Secret", "data"), ("ConfigMap", "binaryData"))


def _normal_base64(text: str) -> str | None:
    try:
        return base64.b64encode(base64.b64decode(text.replace("\r", "").replace("\n", ""), validate=True)).decode()
    except ValueError:
        return None
