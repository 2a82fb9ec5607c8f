"""What a task asks for, apart from its manifests and its connection."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._cluster.writes import Author
from .._core.paths import Path
from .._core.values import Json


class DesiredState(enum.Enum):
    PRESENT = "present"
    PATCHED = "patched"
    ABSENT = "absent"
    RELEASED = "released"


class Mode(enum.Enum):
    """How a manifest is laid over an existing object."""

    MANAGED = enum.auto()  # by the ownership table
    MERGE = enum.auto()  # as a patch that removes only what is null
    OVERWRITE = enum.auto()  # whole, whoever set what
    JSON_PATCH = enum.auto()


class Edit(Protocol):
    """A JSON Patch that depends on its object, and so is worked out anew whenever that is planned again."""

    def operations(self, live: Json) -> Sequence[Json]: ...


@dataclass(frozen=True)
class Validation:
    fail_on_error: bool
    strict: bool


@dataclass(frozen=True)
class InputOptions:
    """What completes, alters and filters the manifests."""

    api_version: str | None = None
    kind: str | None = None
    name: str | None = None
    namespace: str | None = None
    generate_name: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    append_hash: bool = False
    label_selectors: tuple[str, ...] = ()
    validation: Validation | None = None


@dataclass(frozen=True)
class OwnershipOptions:
    """Which fields of an object the task sets and removes, and how it marks the object."""

    mode: Mode = Mode.MANAGED
    merge_types: tuple[str, ...] = ()
    json_patch: tuple[Json, ...] = ()
    # In place of `json_patch`.
    edit: Edit | None = None
    field_manager: str = "kubeplan"
    adopt: bool = False
    keep_undeclared: bool = False
    hand_managers: tuple[str, ...] = ()
    ignore_fields: tuple[Path, ...] = ()
    conflicts: str = "take"
    # Server-side apply without force refuses a person's field too.
    conflicts_with_anyone: bool = False
    server_side_apply: bool = False
    # Whether a new object gets the annotation that makes it ours.
    marks_new_objects: bool = True
    # The task says `apply: true`, so it may undo what an earlier task of the run declared.
    supersedes: bool = False
    # The ApplySet ids that count as the bundle's. New members get the first.
    bundle_ids: tuple[str, ...] = ()
    helm_release: bool = False


@dataclass(frozen=True)
class DeletionOptions:
    """What the task may delete, and how."""

    bundle: str | None = None
    # Another item of the task's loop has the same bundle.
    repeats_bundle: bool = False
    prune: bool = False
    prune_data: bool = False
    on_immutable: str = "fail"
    # Objects to delete are picked on the cluster, not named: "all" by delete_all, "selected" by label_selectors alone.
    delete_all: str | None = None
    delete_options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ReviewOptions:
    expect_plan: tuple[str, ...] | None = None
    # A rule or a reviewed report may refuse the plan, which must therefore be complete before any write.
    reviewed: bool = False
    skips_unreadable: bool = False


@dataclass(frozen=True)
class RolloutOptions:
    continue_on_error: bool = False
    rolls_back: bool = False
    lock_timeout: int = 300
    restart_on_change: bool = False
    # Skips the dry runs of unchanged objects, and of a new object that is a task's only write.
    fast_path: bool = True


@dataclass(frozen=True)
class WaitOptions:
    enabled: bool = False
    timeout: int = 120
    sleep: int = 5
    condition: Json | None = None
    # As the task gives them.
    rules: tuple[Json, ...] = ()


@dataclass(frozen=True)
class Options:
    state: DesiredState = DesiredState.PRESENT
    check_mode: bool = False
    input: InputOptions = field(default_factory=InputOptions)
    ownership: OwnershipOptions = field(default_factory=OwnershipOptions)
    deletion: DeletionOptions = field(default_factory=DeletionOptions)
    review: ReviewOptions = field(default_factory=ReviewOptions)
    rollout: RolloutOptions = field(default_factory=RolloutOptions)
    waiting: WaitOptions = field(default_factory=WaitOptions)

    @property
    def lets_go(self) -> bool:
        """Whether the input only names objects, which are to be deleted or released."""
        return self.state in (DesiredState.ABSENT, DesiredState.RELEASED)

    @property
    def author(self) -> Author:
        applies = self.ownership.mode is Mode.MANAGED
        return Author(self.writer, self.strict_fields, applies, may_repeat=self.ownership.helm_release)

    @property
    def writer(self) -> str:
        """The field manager of this task's writes."""
        manager = self.ownership.field_manager
        return f"{manager}-patch" if self.state is DesiredState.PATCHED else manager

    @property
    def strict_fields(self) -> bool:
        """Whether an unknown field is an error. kubernetes.core's merge only warns of one."""
        return self.state is DesiredState.PATCHED or not self.ownership.merge_types
