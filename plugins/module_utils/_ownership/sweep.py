"""The ownership table for fields that the manifest does not declare: which go, and which stay."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

from .._core.objects import COUNTER_ANNOTATIONS, LAST_APPLIED
from .._core.paths import Key, Path
from .._core.values import ABSENT, Json
from .claims import Claims
from .ignored import Patterns, descend
from .managers import Role
from .shapes import OPEN_MAPS, Shape

KEEP_POLICY_PATH = ("metadata", "annotations", "helm.sh/resource-policy")

_ALWAYS_KEPT = {
    ("metadata", "finalizers"),
    ("metadata", "ownerReferences"),
    ("spec", "finalizers"),
    ("spec", "replicas"),
}
# The last-applied annotation goes only along with some other change, which is not known yet at this point.
_ALWAYS_KEPT_ANNOTATIONS = {LAST_APPLIED, *COUNTER_ANNOTATIONS}


def is_always_kept(path: Path) -> bool:
    if path[-2:-1] == ("annotations",):
        # Removing the mark of a restart, kubectl's or a console's, would restart the Pods again.
        return path[-1] in _ALWAYS_KEPT_ANNOTATIONS or str(path[-1]).endswith("/restartedAt")
    # The server would stamp a taint that lost its time with a new one.
    return path[:2] in _ALWAYS_KEPT or path == ("spec", "taint", "timeAdded")


def _is_kept_by_hand(path: Path, claims: Claims) -> bool:
    """A person sets the keep policy some time before the object leaves the input, so it must outlast other runs."""
    return path == KEEP_POLICY_PATH and any(manager.role is Role.HAND for manager in claims.managers())


@dataclass
class Sweep:
    shape: Shape
    # Whether what people and earlier tools added goes too. What we declared earlier always does.
    thorough: bool
    # Whether something that we dropped goes even with someone else's fields in it.
    take_remnants: bool = False
    is_default: Callable[[Path], bool] = lambda _path: False

    removed: list[Path] = field(default_factory=list)
    # What stays, though no known controller set it.
    spared: list[Path] = field(default_factory=list)
    left_remnants: bool = False

    def remainder(self, live: Any, claims: Claims, path: Path, ignored: Patterns) -> Any:
        """What stays of an undeclared value, or ABSENT."""
        return self._visit(live, claims, path, ignored)[0]

    def _visit(self, live: Any, claims: Claims, path: Path, ignored: Patterns) -> tuple[Any, bool]:
        """The remainder, and whether someone has a claim on it. Defaults alone do not keep their parent."""
        if () in ignored or is_always_kept(path):
            return live, True
        if not claims:
            return live, False
        if isinstance(live, dict) and live and not self.shape.is_atomic_map(claims, path, live):
            return self._map(live, claims, path, ignored)
        if isinstance(live, list) and claims.items():
            return self._list(live, claims, path, ignored)
        if self._may_remove(claims) and not _is_kept_by_hand(path, claims):
            return self._remove(path)
        if not any(manager.role is Role.CONTROLLER for manager in claims.managers()):
            self.spared.append(path)
        return live, True

    def _map(self, live: Json, claims: Claims, path: Path, ignored: Patterns) -> tuple[Any, bool]:
        is_item, dropped = isinstance(path[-1], Key), claims.ours() is not None
        if is_item and dropped and not any(manager.protects for manager in claims.managers()):
            return self._remove(path)
        removed_before, spared_before = len(self.removed), len(self.spared)
        kept, claimed = {}, any(holder.protects for holder in claims.holders()) and is_item
        for name, value in live.items():
            rest, rest_claimed = self._visit(value, claims.field(name), (*path, name), descend(ignored, name, value))
            if rest is not ABSENT:
                kept[name] = rest
                claimed |= rest_claimed
        lost_some = len(self.removed) > removed_before
        if not claimed and (
            self._takes_defaults_along(claims, path)
            or (lost_some and all(self.is_default((*path, name)) for name in kept))
        ):
            return self._remove(path)
        if lost_some and path[-1] not in OPEN_MAPS:
            self.left_remnants = True
            if self.take_remnants and len(path) > 1 and path[-1] not in ("template", "spec"):
                del self.spared[spared_before:]
                return self._remove(path)
        if is_item and lost_some:
            keys = {name: live[name] for name, _value in cast("Key", path[-1]) if name in live}
            self.removed[removed_before:] = [p for p in self.removed[removed_before:] if p[len(path)] not in keys]
            kept.update(keys)
        return (kept if lost_some else live), claimed

    def _list(self, live: list[Any], claims: Claims, path: Path, ignored: Patterns) -> tuple[Any, bool]:
        names = self.shape.key_names(claims, path)
        kept, claimed = [], False
        for index, item in enumerate(live):
            key = self.shape.key_of(item, names, path)
            rest, rest_claimed = self._visit(item, claims.item(key), (*path, key), descend(ignored, index, item))
            if rest is not ABSENT:
                kept.append(rest)
                claimed |= rest_claimed
        return (kept, claimed) if kept or not live else self._remove(path)

    def _takes_defaults_along(self, claims: Claims, path: Path) -> bool:
        """A map takes its unclaimed defaults with it if whoever we sweep up after brought it into being."""
        if path[-1] in OPEN_MAPS:
            return False
        made_it = claims.holders() or [manager for manager in claims.managers() if manager.applies]
        return bool(made_it) and self._may_remove(claims)

    def _may_remove(self, claims: Claims) -> bool:
        managers = claims.managers()
        if any(manager.protects for manager in managers):
            return False
        roles = {manager.role for manager in managers}
        return Role.US in roles or (self.thorough and Role.AMBIGUOUS not in roles)

    def _remove(self, path: Path) -> tuple[Any, bool]:
        self.removed.append(path)
        return ABSENT, False
