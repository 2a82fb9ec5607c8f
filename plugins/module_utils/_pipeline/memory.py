"""The memory that the tasks of a run share: a journal for each cluster, and one for the machine that a task runs on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from .._cluster.planned import PlannedObject
from .._connection.settings import Settings
from .._core.journal import Journal
from .._core.objects import Ref
from .._core.values import digest

_MACHINE = "machine"


class Note(NamedTuple):
    # A digest of the server's address, which may hold a login.
    subject: str
    # For a note from another machine: the CA of the cluster that it is about, or empty if that is unknown.
    authority: str | None
    line: str


class RunMemory:
    def __init__(self, key: str = "", notes_on: Callable[[str], Iterable[Note]] = lambda _subject: ()) -> None:
        self.key = key
        self._notes_on = notes_on
        self._journals: dict[tuple[str, str], Journal] = {}

    def of_cluster(self, settings: Settings) -> Journal:
        """One address can mean another cluster on another machine, so notes from there count only if the CAs match."""
        return self._journal(
            digest(settings.server)[:16], digest(settings.ca_pem.strip())[:16] if settings.ca_pem else ""
        )

    def of_machine(self) -> Journal:
        return self._journal(_MACHINE, "")

    def new_notes(self) -> list[Note]:
        return [Note(*about, line) for about, journal in self._journals.items() for line in journal.new_lines]

    def _journal(self, subject: str, authority: str) -> Journal:
        if (subject, authority) not in self._journals:
            accepted = (None, authority or None)
            lines = (note.line for note in self._notes_on(subject) if note.authority in accepted)
            self._journals[subject, authority] = Journal(self.key, lines)
        return self._journals[subject, authority]


class Previewed(Mapping[Ref, PlannedObject]):
    """The objects as the run's previewed tasks would have left them."""

    def __init__(self, journal: Journal, comes_to_be: bool) -> None:
        self._journal = journal
        self._comes_to_be = comes_to_be

    def __getitem__(self, ref: Ref) -> PlannedObject:
        if not (noted := self._journal.last("planned", ref)):
            raise KeyError(ref)
        return PlannedObject(*noted)._replace(comes_to_be=self._comes_to_be)

    def __iter__(self) -> Iterator[Ref]:
        return iter(self._refs)

    def __len__(self) -> int:
        return len(self._refs)

    @cached_property
    def _refs(self) -> list[Ref]:
        journal = self._journal
        return [r for r in journal.subjects("planned") if not journal.has("written", r) or journal.last("planned", r)]

    def add(self, ref: Ref, planned: PlannedObject) -> None:
        self._journal.add("planned", planned, ref)

    def forget(self, ref: Ref) -> None:
        """For an object that a task has really written since."""
        if self._journal.has("planned", ref):
            self._journal.add("planned", None, ref)
            self._journal.add("written", None, ref)
