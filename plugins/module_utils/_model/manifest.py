"""One object of the input, resolved and cleaned."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import JOB, Ref
from .._core.paths import Path, find, format_path, value_at
from .._core.values import Json, clone
from .._manifests.documents import Origin, Traits
from .change import KNOWN_AFTER_APPLY, Change


@dataclass(frozen=True)
class Manifest:
    resource: Resource
    ref: Ref
    body: Json
    origin: Origin = field(default_factory=Origin)
    # Its place in the input, which registered results follow.
    position: int = 0
    traits: Traits = field(default_factory=Traits)
    # The wave that its annotation names.
    wave: int | None = None
    # Neither it nor the task names its namespace.
    namespace_from_context: bool = False

    @property
    def has_generated_name(self) -> bool:
        """Whether its name differs from run to run."""
        return not self.body["metadata"].get("name") or ("metadata", "name") in self.traits.unknown

    @property
    def is_job_step(self) -> bool:
        """A Job in a wave runs again when its template has changed or its last run has failed."""
        return self.wave is not None and self.ref.group_kind == JOB

    @property
    def propagation(self) -> str:
        """How its old self is deleted. Two runs of a migration must not overlap."""
        return "Foreground" if self.is_job_step else "Background"

    def with_unknowns(self, obj: Json) -> Json:
        """A version of this object, with a stand-in for each value that is known only after apply."""
        if not self.traits.unknown:
            return obj
        copy: Json = clone(obj)
        for container, position in [place for path in self.traits.unknown for place in find(copy, path)]:
            container[position] = KNOWN_AFTER_APPLY
        return copy

    def with_unknown_changes(self, changes: list[Change]) -> list[Change]:
        """Changes towards this manifest, with that stand-in for their new values."""
        if not self.traits.unknown:
            return changes
        known = self.with_unknowns(self.body)

        def is_unknown(path: Path) -> bool:
            return any(value_at(known, path[:depth]) == KNOWN_AFTER_APPLY for depth in range(len(path), 0, -1))

        return [c._replace(after=KNOWN_AFTER_APPLY) if c.op != "remove" and is_unknown(c.path) else c for c in changes]

    def describe(self, problem: str, path: Path = ()) -> str:
        return ": ".join(part for part in (self.origin.where(path), str(self.ref), format_path(path), problem) if part)

    def error(self, problem: str, path: Path = (), **details: Any) -> KubeplanError:
        facts = {"object": str(self.ref), **({"field": format_path(path)} if path else {}), **details}
        return KubeplanError(self.describe(problem, path), **facts)
