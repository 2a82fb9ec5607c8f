"""Names that say that their value is a secret."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .paths import Key, Path
from .values import Json, dig, maps_at

_CREDENTIAL = (
    r"pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)|token|client[-_]?secret"
    r"|(?:api|access|private|secret|encryption|licen[cs]e|master|signing|ssh)[-_]?key"
)
# In Kubernetes, a name that ends in "secret" or "credentials" mostly holds the name of a Secret.
_SURELY = re.compile(rf"(?:{_CREDENTIAL})$", re.I)
_PERHAPS = re.compile(rf"(?:{_CREDENTIAL}|pass|pwd|secret|credentials?|salt)$", re.I)
_GROUP = re.compile(r"(?:.*[-_])?(?:secrets|passwords|tokens|credentials)|secret(?:Env|Data|Values)", re.I)
_SECRET_TEXT = re.compile(r"://[^/\s:]*:[^/\s]+@|PRIVATE KEY-----")
# A switch, a file's path, or a reference to another variable.
_NO_VALUE = re.compile(r"(?i:true|false|yes|no|on|off|none|null)?|(?:/[a-z0-9._-]+){2,}|\$\(\w+\)")
_POD_SPECS = (("spec",), ("spec", "template", "spec"), ("spec", "jobTemplate", "spec", "template", "spec"))


def names_a_credential(name: str) -> bool:
    return bool(_SURELY.search(name)) and not name.lower().startswith("existing")


def may_name_a_secret(name: str) -> bool:
    return bool(_PERHAPS.search(name)) and not name.lower().startswith("existing")


def names_a_group_of_secrets(name: str) -> bool:
    return bool(_GROUP.fullmatch(name))


def has_the_form_of_a_secret(text: str) -> bool:
    return bool(_SECRET_TEXT.search(text))


def could_be_a_credential(value: Any) -> bool:
    return not _NO_VALUE.fullmatch(value) if isinstance(value, str) else type(value) in (int, float)


def is_plain_word(text: str) -> bool:
    """Such as `postgres` or `production`, which also stand in many places that have nothing to do with a secret."""
    return bool(re.fullmatch(r"[a-z]{1,12}", text))


def named_secrets(obj: Json) -> Iterator[Path]:
    """The keys of a ConfigMap and the variables of a container whose names say that they hold a credential."""
    if obj.get("kind") == "ConfigMap" and isinstance(data := obj.get("data"), dict):
        yield from (("data", key) for key in data if names_a_credential(key) and could_be_a_credential(data[key]))
    for path, container in containers_of(obj):
        for variable in maps_at(container, "env"):
            if names_a_credential(str(variable.get("name"))) and could_be_a_credential(variable.get("value")):
                yield (*path, "env", Key([("name", variable["name"])]), "value")


def containers_of(obj: Json) -> Iterator[tuple[Path, Json]]:
    for path in _POD_SPECS:
        for section in ("initContainers", "containers") if dig(obj, *path, "containers") else ():
            yield from (((*path, section, Key([("name", c.get("name"))])), c) for c in maps_at(obj, *path, section))
