"""What the earlier tasks of a run declared and changed on one cluster. The objects are the planned cluster's matter."""

from __future__ import annotations

from .._core.journal import Journal
from .._core.objects import Ref
from .._core.values import Json


class EarlierTasks:
    def __init__(self, journal: Journal | None = None) -> None:
        self._journal = journal or Journal()

    def declarations(self, ref: Ref, field_manager: str) -> list[Json]:
        """What they declared for the object under this manager, since it was last deleted or superseded."""
        found: list[Json] = []
        for record in self._journal.values("declared", ref):
            if record is None or (record["manager"] == field_manager and record["supersedes"]):
                found = []
            if record is not None and record["manager"] == field_manager:
                found.append(record["fields"])
        return found

    def declared_refs(self, group_kind: tuple[str, str]) -> list[Ref]:
        return [ref for ref in self._journal.subjects("declared") if ref.group_kind == group_kind]

    def declare(self, ref: Ref, field_manager: str, fields: Json, supersedes: bool) -> None:
        self._journal.add("declared", {"manager": field_manager, "fields": fields, "supersedes": supersedes}, ref)

    def forget_declarations(self, ref: Ref) -> None:
        self._journal.add("declared", None, ref)

    def was_changed(self, ref: Ref) -> bool:
        return self._journal.has("changed", ref)

    def pruned_from(self, ref: Ref) -> str:
        """The set that the object was pruned from, if that is the last thing that happened to it."""
        return self._journal.last("changed", ref) or ""

    def note_change(self, ref: Ref, pruned_from: str = "") -> None:
        self._journal.add("changed", pruned_from, ref)

    def reviewed(self) -> list[str]:
        return self._journal.values("reviewed")

    def note_reviewed(self, mark: str) -> None:
        """How far the run has come in the report that it is held to."""
        self._journal.add("reviewed", mark)
