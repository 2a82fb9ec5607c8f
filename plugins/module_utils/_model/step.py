"""What will be done to one object."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from .._cluster.resources import Resource
from .._cluster.writes import Patch, Writes
from .._core.objects import Ref
from .._core.paths import Path
from .._core.values import Json
from .change import Change
from .manifest import Manifest


class Action(enum.Enum):
    UNCHANGED = "unchanged"
    CREATE = "create"
    UPDATE = "update"
    REPLACE = "replace"
    DELETE = "delete"
    # These three are done by the step's operation.
    EVICT = "evict"
    RUN = "run"
    COPY = "copy"
    # A hold keeps the object as it is. The step's changes are those that are withheld, and its note is the reason.
    HELD = "held"
    # The account may not read the object.
    UNKNOWN = "unknown"


class Verified(enum.Enum):
    SERVER = "server"
    SCHEMA = "schema"
    NONE = "none"


class Cause(enum.Enum):
    """What asked for a deletion."""

    NAMED = enum.auto()
    SELECTED = enum.auto()
    PRUNE = enum.auto()
    REPLACE = enum.auto()
    HOOK = enum.auto()
    ROLLBACK = enum.auto()
    # An old record of a release.
    TRIM = enum.auto()


class Deletion(NamedTuple):
    """A deletion that the gate has let through."""

    cause: Cause
    # The request's DeleteOptions.
    options: Json
    # What the cluster removes along with the object: claims that it owns, a Namespace's or a CRD's objects.
    takes: tuple[Ref, ...] = ()
    # What the server answered to the dry run.
    answer: Json | None = None
    # It may take along data that the account cannot list.
    may_take_data: bool = False

    @property
    def orphans(self) -> bool:
        return self.options.get("propagationPolicy") == "Orphan"


class Claim(NamedTuple):
    """What managedFields should say after the step."""

    # The fields that the task declares, with our marks.
    declared: Json
    # Other managers' claims that end with this step.
    released: tuple[Path, ...] = ()
    # In place of both, for a rollback: all of managedFields.
    entries: list[Json] | None = None


class Operation(Protocol):
    """What a step does in place of writing a manifest, such as an eviction or a command."""

    def perform(self, writes: Writes, progress: Callable[[str], None]) -> Json | None:
        """The step's result, or None if there turned out to be nothing to do. A preview never calls it."""


# Steps are told apart by identity: one hook can stand in a plan twice.
@dataclass(frozen=True, eq=False)
class Step:
    manifest: Manifest
    action: Action = Action.UNCHANGED
    verified: Verified = Verified.SERVER
    # The object before the step, and as it should be afterwards. Both hold secrets in clear.
    live: Json | None = None
    expected: Json | None = None

    # What a reader is told. Sensitive values in these are Hidden.
    changes: tuple[Change, ...] = ()
    undeclared: tuple[Change, ...] = ()
    note: str = ""
    warnings: tuple[str, ...] = ()
    # The values that a CRD's resources lose by it, in words.
    drops: str = ""
    # What an approval of this step covers.
    fingerprint: Any = None

    # The writes, in this order.
    deletion: Deletion | None = None
    new_object: Json | None = None
    patch: Patch | None = None
    claim: Claim | None = None
    # Of a hook's new object, when its delete policy says so.
    cleanup: Deletion | None = None
    # In place of all these.
    operation: Operation | None = None

    # The object is meant to be gone, or no longer ours, afterwards.
    removes: bool = False
    # It would be deleted, but for a hold or an option. So it stays on record, for a later run to delete.
    spared: bool = False
    # It needs something that an earlier step makes, which the server can take a moment to notice.
    depends_on_plan: bool = False
    # A create that had no dry run, since its write is its check.
    unchecked: bool = False
    # It takes a value that another object of its stage gives up, so it is written after the others.
    goes_last: bool = False
    # Steps on objects outside the input, which the plan needs too: a StatefulSet's claims.
    brings: tuple[Step, ...] = ()
    # It is one of those. Its object is no member of the bundle or release.
    incidental: bool = False

    @property
    def ref(self) -> Ref:
        return self.manifest.ref

    @property
    def resource(self) -> Resource:
        return self.manifest.resource

    @property
    def changed(self) -> bool:
        return self.action not in (Action.UNCHANGED, Action.HELD, Action.UNKNOWN)

    @property
    def writes(self) -> bool:
        return self.changed or self.claim is not None

    @property
    def is_awaited(self) -> bool:
        """A hold does not keep the rest waiting, unless the object is a step that others come after."""
        return not (self.removes or self.incidental) and (self.action is not Action.HELD or self.manifest.is_job_step)

    @property
    def hook(self) -> str | None:
        """The event on which this step runs, if it is a Helm hook."""
        hook = self.manifest.traits.hook
        return hook.event if hook else None
