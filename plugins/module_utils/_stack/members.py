"""Which releases and bundles are a stack's: those of its units, and those on its record that no other stack has."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping

from .._bundle.bundle import Bundle
from .._bundle.contexts import DEFAULT
from .._core.errors import KubeplanError
from .._pipeline.job import Planned
from .claims import mark_of
from .record import BUNDLE, RELEASE, Entry, Identity, OtherStacks, StackRecord
from .request import StackRequest, UnitRequest


class Members:
    def __init__(self, request: StackRequest, record: StackRecord, context_namespace: str) -> None:
        self._request = request
        self._record = record
        self._context_namespace = context_namespace
        self._lock = threading.Lock()
        self._other_stacks: OtherStacks | None = None
        self._unit_of = {key: name for name, unit in request.units.items() for key in self._identities(unit)}
        self._by_mark = {mark_of(key): key for key in (*record.entries, *self._unit_of)}

    def _identities(self, unit: UnitRequest) -> list[Identity]:
        """A bundle with no namespace is recorded in the context's, or in default. Only its plan tells which."""
        if unit.release:
            return [Identity(RELEASE, unit.namespace or "", unit.release)]
        namespaces = [unit.namespace] if unit.namespace else dict.fromkeys([self._context_namespace, DEFAULT])
        return [Identity(BUNDLE, namespace, unit.bundle) for namespace in namespaces] if unit.bundle else []

    def repeated(self) -> Iterator[KubeplanError]:
        for name, unit in self._request.units.items():
            for key in (key for key in self._identities(unit) if self._unit_of[key] != name):
                yield KubeplanError(f"The units {name} and {self._unit_of[key]} are both the {key}. Rename one.")
                break

    def left(self) -> dict[str, Entry]:
        """What is on the record and in no unit, by a name that no other has. Another context's bundle has not left."""
        found: dict[str, Entry] = {}
        for key, entry in self._record.entries.items():
            is_ours = not entry.from_context or key.namespace in (self._context_namespace, DEFAULT)
            if key not in self._unit_of and is_ours:
                is_taken = entry.unit in self._request.units or entry.unit in found
                found[f"{entry.unit} ({key})" if is_taken else entry.unit] = entry
        return found

    def recorded(self, unit: str) -> Entry | None:
        entries = self._record.entries
        return next((entries[key] for key in self._identities(self._request.units[unit]) if key in entries), None)

    def needing_one_that_left(self) -> set[str]:
        units = self._request.units
        left = {name for name, unit in units.items() if unit.leaves}
        left |= {entry.unit for entry in self.left().values()} if self._request.prune else set()
        entries = {name: self.recorded(name) for name, unit in units.items() if left and not unit.leaves}
        return {name for name, entry in entries.items() if entry and left.intersection(entry.needs)}

    def belongs_to_another(self, unit: str, mark: object) -> bool:
        """Whether the mark is that of one of the stack's other releases and bundles."""
        key = self._by_mark.get(mark)
        if key is None or self._unit_of.get(key) == unit:
            return False
        return key in self._unit_of or not self.other_stack(key)

    def other_stack(self, key: Identity, is_joining: bool = False) -> str | None:
        """It takes a request, so it is asked only of a unit that comes or goes."""
        with self._lock:
            if self._other_stacks is None:
                self._other_stacks = self._record.other_stacks([each.namespace for each in self._by_mark.values()])
            # A damaged record may have any unit. That stops a removal, but one stack's damage must not stop all others.
            if self._other_stacks.damaged and not is_joining:
                raise self._other_stacks.damaged[0]
            return self._other_stacks.of_unit.get(key)

    def entry(self, name: str, planned: Planned, needs: Mapping[str, list[str]]) -> Entry | None:
        """None for a unit that only patches."""
        unit, manager = self._request.units[name], planned.context.options.ownership.field_manager
        # A partial run cannot find the needs for the units that it leaves out.
        recorded = self.recorded(name) if self._request.only is not None else None
        listed = tuple(sorted({*needs[name], *(recorded.needs if recorded else ())}))
        if unit.release:
            return Entry(name, self._identities(unit)[0], listed, manager)
        if not (isinstance(planned.record, Bundle) and unit.bundle):
            return None
        key = Identity(BUNDLE, planned.record.parent.namespace, unit.bundle)
        return Entry(name, key, listed, manager, from_context=not unit.namespace)
