"""Test input: each built-in kind, objects made from a schema, damaged copies, and text that is hard to put in YAML."""

from __future__ import annotations

import copy
import json
import pathlib
import random
from collections.abc import Iterator
from typing import Any

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._schema.validate import validate

Path = tuple[Any, ...]

DATA = pathlib.Path(__file__).parents[1] / "integration" / "data"
# Through JSON, so that the file's anchors do not leave objects sharing their parts.
_BUILT_IN = json.loads(json.dumps(yaml.safe_load((DATA / "builtin_kinds.yaml").read_text())))
each_built_in = pytest.mark.parametrize("sample", _BUILT_IN, ids=lambda obj: f"{obj['kind']}-{obj['metadata']['name']}")

REMOVED = object()
TEXTS = [
    *("web", "Web", "a.example.com", "*.example.com", "example.com/web", "/path", "", "web\n", "wéb", "a b", "x" * 300),
    *("https://example.com", "30s", "1h", "10MB", "1Gi", "12:30", "monday", "MAY", "2030", "warn", "a.json", "١٢"),
    *("10.0.0.1", "::1", "10.0.0.0/8", "2030-01-31T12:00:00Z", "2030-01-31", "YQ==", "YQ"),
]
NUMBERS = [0, 1, 2, 80, 301, -1, 65536, 2**31]
DAMAGE = [REMOVED, None, True, 0.5, 2.0, [], {}, ["a"], [None], {"a": "b"}, *NUMBERS, *TEXTS]
FRAGMENTS = [
    *"\n\n\n\n   \t\r:#-?'\"\\|>%@`&*!,[]{}=~._+019eyNaé😀\x00\x7f\x85\xa0\u2028\ufeff",
    *("---", "...", ": ", " #", "- ", "{{ a }}", "no", "0x", "2030-01-31", "<<", ".inf", "some words " * 12),
]


def awkward_text(chance: random.Random) -> str:
    return "".join(chance.choices(FRAGMENTS, k=chance.randint(0, 6)))


def specimen(schema: dict[str, Any], chance: random.Random, depth: int = 0) -> Any:
    """A value that usually fits the schema. Deeper levels get fewer optional fields, to keep it small."""
    if schema.get("enum"):
        return chance.choice(schema["enum"])
    if schema.get("type") == "array":
        count = max(schema.get("minItems", 0), 1)
        return [specimen(schema["items"], chance, depth + 1) for _ in range(count)]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        if isinstance(schema.get("additionalProperties"), dict):
            fields = {"key": schema["additionalProperties"]}
        optional = chance.sample(sorted(fields), min(len(fields), 3 if depth < 5 else 1))
        names = dict.fromkeys([*schema.get("required", ()), *optional])
        return {name: specimen(fields.get(name, {}), chance, depth + 1) for name in names}
    candidates = chance.sample([*TEXTS, *NUMBERS, True, False], len(TEXTS) + len(NUMBERS) + 2)
    return next((value for value in candidates if not validate(value, schema)), "web")


def paths(value: Any, path: Path = ()) -> Iterator[Path]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from paths(child, (*path, key))


def with_value(obj: dict[str, Any], path: Path, value: Any) -> dict[str, Any]:
    result = copy.deepcopy(obj)
    parent = _at(result, path[:-1])
    if value is REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = copy.deepcopy(value)
    return result


def damaged(obj: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    """A copy with one change outside the object's identity: a value replaced, a field added or an item repeated."""
    path = chance.choice([path for path in paths(obj) if path[0] not in ("apiVersion", "kind", "metadata")])
    old = _at(obj, path)
    if isinstance(old, (dict, list)) and chance.random() < 0.4:
        return with_value(obj, path, {**old, "surplus": 1} if isinstance(old, dict) else old * 2)
    alike = [value for value in DAMAGE if type(value) is type(old)]
    return with_value(obj, path, chance.choice(chance.choice([DAMAGE, [REMOVED, None], alike])))


def _at(value: Any, path: Path) -> Any:
    for key in path:
        value = value[key]
    return value
