"""The evidence in managedFields of who made an object. Anyone can copy a label or a name, but not this."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.objects import LAST_APPLIED_PATH, MANAGED_BY_PATH
from .._core.values import Json, dig
from .._ownership.managers import BEFORE_TRACKING, classify
from .._ownership.owners import stored_entries
from .authorship import EDITOR_ENDINGS, USUAL_MANAGER, is_control_plane

# Controllers that apply what they make, as a deployment tool does.
_APPLYING_CONTROLLERS = ("cert-manager-", "kube-addon-manager")
# What kubectl apply and Helm leave, under whatever name the tool that embeds them writes.
_TOOL_MARKS = (LAST_APPLIED_PATH, ("metadata", "annotations", "meta.helm.sh/release-name"))
_OWNERS = ("metadata", "ownerReferences")


class Origin:
    def __init__(self, live: Json, hand_managers: Sequence[str]) -> None:
        self._live = live
        self._hand_managers = hand_managers
        self._entries = [e for e in stored_entries(live) if not e.get("subresource") and _name(e) != BEFORE_TRACKING]
        creators = [entry for entry in self._entries if not _name(entry).endswith(EDITOR_ENDINGS)]
        # Whoever holds most of an object has made it.
        self._creator = max((entry for entry in creators if _share(entry)), key=_share, default={})

    @property
    def is_from_a_manifest(self) -> bool:
        return self._sends_manifests(self._creator)

    @property
    def is_from_its_owner(self) -> bool:
        """Not so if the owner came later, or if a person named one that does not control the object."""
        if not _holds(self._creator, _OWNERS):
            return not self.is_from_a_manifest
        is_controlled = any(owner.get("controller") for owner in dig(self._live, *_OWNERS))
        return is_controlled or not self._is_a_persons_tool(self._creator)

    def declares(self, *path: str) -> bool:
        """Whether the field came from a person or a manifest."""
        return any(_holds(entry, path) and self._sends_manifests(entry) for entry in self._entries)

    def has_one_writer(self, *paths: tuple[str, ...]) -> bool:
        return any(all(_holds(entry, path) for path in paths) for entry in self._entries)

    def _is_a_persons_tool(self, entry: Json) -> bool:
        ours = dig(self._live, *MANAGED_BY_PATH) or USUAL_MANAGER
        return bool(entry) and not classify(entry, ours, self._hand_managers, shared_with_helm=False).protects

    def _sends_manifests(self, entry: Json) -> bool:
        if is_control_plane(_name(entry)) or _name(entry).startswith(_APPLYING_CONTROLLERS):
            return False
        applies = entry.get("operation") == "Apply" or any(_holds(entry, mark) for mark in _TOOL_MARKS)
        return applies or self._is_a_persons_tool(entry)


def _name(entry: Json) -> str:
    return entry.get("manager") or ""


def _holds(entry: Json, path: Sequence[str]) -> bool:
    return dig(entry, "fieldsV1", *(f"f:{name}" for name in path)) is not None


def _share(entry: Json) -> int:
    return _fields(entry.get("fieldsV1") or {})


def _fields(tree: Json) -> int:
    """Without what a controller adds to an object that it takes on."""
    counted = (
        child for name, child in tree.items() if name not in (".", "f:finalizers", "f:ownerReferences", "f:status")
    )
    return sum(_fields(child) if child else 1 for child in counted)
