"""Which lists have keys and which maps are atomic, learnt from managedFields so that no schema is needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._core.paths import ANY, BUILT_IN_KEY_DEFAULTS, Key, Path
from .._core.values import ABSENT, Json, canonical, dig
from .._schema.defaults import without_defaults
from .._schema.resolve import subschema
from .claims import SET_MEMBER, Claims, hashable

# For lists that nobody has claimed yet.
_METADATA_KEYS = {"finalizers": (SET_MEMBER,), "ownerReferences": ("uid",)}
_TOP_LEVEL_KEYS = {"webhooks": ("name",), "secrets": ("name",)}
_NESTED_KEYS = {
    **dict.fromkeys(
        ("containers", "initContainers", "ephemeralContainers", "env", "volumes", "imagePullSecrets"), ("name",)
    ),
    **dict.fromkeys(("resourceClaims", "schedulingGates", "claims", "matchConditions"), ("name",)),
    "volumeMounts": ("mountPath",),
    "volumeDevices": ("devicePath",),
    "hostAliases": ("ip",),
    "topologySpreadConstraints": ("topologyKey", "whenUnsatisfiable"),
}

# Maps whose keys are unrelated to each other, so that each is kept or removed alone.
OPEN_MAPS = frozenset({"metadata", "labels", "annotations", "data", "binaryData", "limits", "requests"})
# Often declared empty, which managedFields records just as it does an atomic map.
_NEVER_ATOMIC = OPEN_MAPS | {"resources", "securityContext", "strategy", "updateStrategy", "template", "spec"}


class SchemaNeeded(Exception):
    """managedFields cannot settle this. The caller fetches the kind's schema, and starts again with that."""


class Shape:
    def __init__(self, built_in: bool, schema: Json | None = None) -> None:
        """`schema` is None for a kind that has none, and ABSENT while it has not been fetched."""
        self.built_in = built_in
        self._schema = schema

    @property
    def schema(self) -> Json | None:
        if self._schema is ABSENT:
            raise SchemaNeeded
        return self._schema

    def without_defaults(self, content: Json) -> Json:
        """An object's content without the server's defaults and assigned values."""
        return without_defaults(content, None if self.built_in else self.schema)

    def _schema_at(self, path: Path) -> Json | None:
        return subschema(self.schema, path) if self.schema else None

    def key_names(self, claims: Claims, path: Path, items: Sequence[Any] = ()) -> tuple[str, ...]:
        """A list's key fields; none for an atomic list. `items` are what the list should hold."""
        if claims.items():
            return self._claimed_key_names(claims, path, items)
        name = path[-1]
        if not isinstance(name, str) or any(isinstance(segment, int) for segment in path):
            return ()
        if path[-2:-1] == ("metadata",):
            return _METADATA_KEYS.get(name, ())
        if not self.built_in:
            return ()
        if len(path) == 1:
            return _TOP_LEVEL_KEYS.get(name, ())
        if name == "ports":
            return ("port", "protocol") if path == ("spec", "ports") else ("containerPort", "protocol")
        return _NESTED_KEYS.get(name, ())

    def _claimed_key_names(self, claims: Claims, path: Path, items: Sequence[Any]) -> tuple[str, ...]:
        names = tuple(sorted({name for names in claims.key_names() for name in names}))
        if self.built_in:
            return names
        # Claims that disagree, or that do not tell the items apart, may be older than the CRD.
        fit = len(claims.key_names()) == 1 and len({self.key_of(item, names, path) for item in items}) == len(items)
        schema = None if fit else self._schema_at(path)
        if not schema:
            return names
        is_set = schema.get("x-kubernetes-list-type") == "set"
        return (SET_MEMBER,) if is_set else tuple(sorted(schema.get("x-kubernetes-list-map-keys") or ()))

    def key_of(self, item: Any, names: tuple[str, ...], path: Path) -> Key:
        if names == (SET_MEMBER,) or not isinstance(item, dict):
            return Key([(SET_MEMBER, canonical(item))])
        pairs = ((name, self._default(path, name) if item.get(name) is None else item[name]) for name in names)
        return Key((name, hashable(value)) for name, value in pairs if value is not None)

    def is_atomic_map(self, claims: Claims, path: Path, live: Any, declared: Json | None = None) -> bool:
        # An item can be stored empty, if its key is an empty name.
        if not (claims.is_leaf and (live or (live == {} and isinstance(path[-1], Key)))):
            return False
        if path[-2:-1] == ("metadata",) or path == ("metadata",):
            return False
        if self.built_in and path[-1] in _NEVER_ATOMIC:
            return False
        # What is in a map that was declared empty may have come from defaults or a webhook.
        schema = self._schema_at(path) if declared == {} and live is not ABSENT else None
        return not schema or schema.get("x-kubernetes-map-type") == "atomic"

    def _default(self, path: Path, name: str) -> Any:
        if self.built_in:
            return "" if name == "name" else BUILT_IN_KEY_DEFAULTS.get(name)
        return dig(self._schema_at((*path, ANY, name)), "default")
