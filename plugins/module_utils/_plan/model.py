"""The plan, as a value. Check mode and a real run build the same one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref
from .._core.paths import Path
from .._core.values import Json, digest
from .._model.change import KNOWN_AFTER_APPLY as KNOWN_AFTER_APPLY
from .._model.change import Change as Change
from .._model.manifest import Manifest as Manifest
from .._model.step import Patch as Patch

_COUNTED_AS = {"create": "to_create", "update": "to_update", "replace": "to_replace", "delete": "to_delete"}


@dataclass
class Step:
    manifest: Manifest
    action: str = "unchanged"
    verified: str = "server"
    # The object before the step, and as it should be afterwards.
    live: Json | None = None
    expected: Json | None = None
    changes: list[Change] = field(default_factory=list)
    undeclared: list[Change] = field(default_factory=list)
    # What the plan id takes from this step.
    fingerprint: Any = None
    note: str = ""
    warnings: list[str] = field(default_factory=list)

    new_object: Json | None = None
    patch: Patch | None = None
    # The fields that the task declares, with our marks, and other managers' claims that end with this step.
    declared: Json | None = None
    released: list[Path] = field(default_factory=list)
    records_ownership: bool = False
    # The object is meant to be gone, or out of the bundle, afterwards.
    removes: bool = False
    # It needs something that an earlier step makes, which the server can take a moment to notice.
    depends_on_plan: bool = False
    # A create that had no dry run, since its write is its check.
    unchecked: bool = False

    # Set while applying: done, failed or pending.
    outcome: str | None = None
    old_is_gone: bool = False
    # A replacement whose old object has been deleted.
    partly_done: bool = False
    result: Json | None = None
    error: KubeplanError | None = None

    @property
    def ref(self) -> Ref:
        return self.manifest.ref

    @property
    def resource(self) -> Resource:
        return self.manifest.resource

    @property
    def changed(self) -> bool:
        return self.action != "unchanged"

    @property
    def signature(self) -> Any:
        # A generated name differs in each run.
        name = self.manifest.body["metadata"].get("name")
        return [list(self.ref._replace(name=name or "")), self.action, self.fingerprint]


@dataclass
class Skipped:
    """An object of the input that has no step: it was filtered out, its kind is gone, or it is faulty."""

    position: int
    ref: Ref | None = None
    message: str = ""
    error: KubeplanError | None = None


@dataclass
class Plan:
    server: str
    steps: list[Step]
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return any(step.changed for step in self.steps)

    def compute_id(self) -> str:
        signatures = sorted(digest(step.signature) for step in self.steps if step.changed)
        return digest([self.server, signatures])[:32]

    def summary(self) -> dict[str, int]:
        actions = [step.action for step in self.steps]
        counts = {name: actions.count(action) for action, name in _COUNTED_AS.items()}
        return {**counts, "unchanged": actions.count("unchanged")}
