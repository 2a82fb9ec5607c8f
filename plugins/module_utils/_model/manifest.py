"""One object of the input, resolved and cleaned."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref
from .._core.paths import Path, format_path
from .._core.values import Json
from .._manifests.documents import Origin, Traits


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

    @property
    def has_generated_name(self) -> bool:
        """Whether its name differs from run to run."""
        return not self.body["metadata"].get("name") or ("metadata", "name") in self.traits.unknown

    def describe(self, problem: str, path: Path = ()) -> str:
        return ": ".join(part for part in (self.origin.where(path), str(self.ref), format_path(path), problem) if part)

    def error(self, problem: str, path: Path = (), **details: Any) -> KubeplanError:
        facts = {"object": str(self.ref), **({"field": format_path(path)} if path else {}), **details}
        return KubeplanError(self.describe(problem, path), **facts)
