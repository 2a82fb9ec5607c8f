"""Discovery, with the kinds of the CRDs that are only planned, and without those that a plan deletes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._core.objects import Ref, split_api_version
from .._core.paths import printable
from .._core.values import Json
from .discovery import Discovery, UnknownKindError
from .resources import Resource, resources_of_crd


class PlannedDiscovery(Discovery):
    """`crds` gives the planned CRDs of one API group, or of all."""

    def __init__(
        self, stored: Discovery, crds: Callable[[str | None], Sequence[Json]], is_deleted: Callable[[Ref], bool]
    ) -> None:
        self._stored = stored
        self._crds = crds
        self._is_deleted = is_deleted

    def __getattr__(self, name: str) -> Any:
        # What the server has said is kept in one place.
        return getattr(self._stored, name)

    def refresh(self, again: bool = False) -> bool:
        return self._stored.refresh(again)

    def resources(self) -> list[Resource]:
        self.refresh()
        return [resource for resource in self._known(self._kinds(None)) if not self._is_deleted(resource.crd_ref)]

    def resolve(self, kind: str, api_version: str | None = None, planned: Sequence[Resource] = ()) -> Resource:
        group = split_api_version(api_version)[0] if api_version else None
        return self._unless_deleted(self._stored.resolve(kind, api_version, self._kinds(group, planned)), planned)

    def resolve_option(self, kind: str, api_version: str | None, planned: Sequence[Resource] = ()) -> Resource:
        if api_version and "/" in api_version:
            return self.resolve(kind, api_version, planned)
        return self._unless_deleted(self._stored.resolve_option(kind, api_version, self._kinds(None, planned)), planned)

    def _kinds(self, group: str | None, own: Sequence[Resource] = ()) -> list[Resource]:
        """The task's `own` CRDs take the place of those that were planned before it."""
        redefined = {resource.group_kind for resource in own}
        earlier = (resource for crd in self._crds(group) for resource in resources_of_crd(crd))
        return [*(resource for resource in earlier if resource.group_kind not in redefined), *own]

    def _unless_deleted(self, resource: Resource, own: Sequence[Resource]) -> Resource:
        if resource not in own and self._is_deleted(resource.crd_ref):
            subject = printable(f"{resource.kind} in {resource.api_version}")
            raise UnknownKindError(f"unknown kind {subject}. An earlier task deletes its CustomResourceDefinition.")
        return resource
