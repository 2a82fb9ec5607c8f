"""Picks from the run's memory once a task knows which cluster it talks to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .._connection.settings import Settings
from .._core.values import digest


class Note(NamedTuple):
    line: str
    # For a note from another machine: the CA of the cluster that it is about, or empty if that is unknown.
    authority: str | None


class Recall:
    """Also keeps the cluster's identity, under which the task's own notes are filed."""

    def __init__(self, notes_on: Callable[[str], Iterable[Note]]) -> None:
        self._notes_on = notes_on
        self.server = ""
        self.authority = ""

    def __call__(self, settings: Settings) -> list[str]:
        self.server = settings.server
        self.authority = digest(settings.ca_pem.strip())[:16] if settings.ca_pem else ""
        accepted = (None, self.authority or None)
        return [note.line for note in self._notes_on(self.server) if note.authority in accepted]
