"""What earlier tasks of the same run declared and, in check mode, would have done."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from .._core.objects import Ref
from .._core.values import ABSENT, Json, canonical

_MOST_PARSED = 256
_NO_OBJECT = Ref("", "", "", "")
_COMPACT = json.JSONEncoder(check_circular=False, separators=(",", ":"))


class RunMemory:
    """A log of lines: cluster, topic, object and a JSON value that is parsed only when it is asked for."""

    def __init__(self, server: str = "", lines: Iterable[str] = ()) -> None:
        self._prefix = f"{json.dumps(server)}\t"
        self._log: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        # Each object asks for the record of its CRD, which can be megabytes long. Callers must not change a record.
        self._parse: Callable[[str], Any] = lru_cache(maxsize=_MOST_PARSED)(json.loads)
        self.new_lines: list[str] = []
        for line in lines:
            if line.startswith(self._prefix):
                _server, topic, key, value = line.split("\t", 3)
                self._log[topic][key].append(value)

    def declarations(self, ref: Ref, field_manager: str) -> list[Json]:
        """What earlier tasks declared for the object under this manager, since it was last deleted or superseded."""
        found: list[Json] = []
        for record in self._records("declared", ref):
            if record is None or (record["manager"] == field_manager and record["supersedes"]):
                found = []
            if record is not None and record["manager"] == field_manager:
                found.append(record["fields"])
        return found

    def planned(self, ref: Ref) -> Any:
        """The object as a previewed task would have left it: None if deleted, ABSENT if no preview touched it."""
        return self._last_plan(ref).get("object", ABSENT)

    def is_planned_only(self, ref: Ref) -> bool:
        """Whether a previewed task would have created the object."""
        return bool(self._last_plan(ref).get("new"))

    def note_reviewed(self, mark: str) -> None:
        """How far the run has come in the report that it is held to."""
        self._add("reviewed", _NO_OBJECT, mark)

    def reviewed(self) -> list[str]:
        return self._records("reviewed", _NO_OBJECT)

    def was_changed(self, ref: Ref) -> bool:
        return bool(self._records("changed", ref))

    def was_pruned(self, ref: Ref) -> bool:
        return self._records("changed", ref)[-1:] == ["pruned"]

    def note_change(self, ref: Ref, pruned: bool) -> None:
        self._add("changed", ref, "pruned" if pruned else "")

    def planned_refs(self, group_kind: tuple[str, ...] = ()) -> list[Ref]:
        return self._refs("planned", group_kind)

    def declared_refs(self, group_kind: tuple[str, str]) -> list[Ref]:
        return self._refs("declared", group_kind)

    def declare(self, ref: Ref, field_manager: str, fields: Json, supersedes: bool) -> None:
        self._add("declared", ref, {"manager": field_manager, "fields": fields, "supersedes": supersedes})

    def forget_declarations(self, ref: Ref) -> None:
        self._add("declared", ref, None)

    def plan(self, ref: Ref, obj: Json | None, new: bool) -> None:
        self._add("planned", ref, {"object": obj, "new": new})

    def forget_plan(self, ref: Ref) -> None:
        if self._last_plan(ref):
            self._add("planned", ref, {})

    def _refs(self, topic: str, group_kind: tuple[str, ...]) -> list[Ref]:
        start = canonical(list(group_kind))[:-1]
        return [Ref(*json.loads(key)) for key in self._log[topic] if key.startswith(start)]

    def _last_plan(self, ref: Ref) -> Json:
        values = self._log["planned"].get(canonical(ref)) if self._log["planned"] else None
        return self._parse(values[-1]) if values else {}

    def _records(self, topic: str, ref: Ref) -> list[Any]:
        return [self._parse(value) for value in self._log[topic].get(canonical(ref), ())]

    def _add(self, topic: str, ref: Ref, value: Any) -> None:
        self.new_lines.append(f"{self._prefix}{topic}\t{canonical(ref)}\t{_COMPACT.encode(value)}")
