"""What a task asks for, apart from its manifests and its connection."""

from __future__ import annotations

import enum
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._cluster.writes import Author
from .._core.paths import Path
from .._core.values import Json


class Mode(enum.Enum):
    """How a manifest is laid over an existing object."""

    MANAGED = enum.auto()  # by the ownership table
    MERGE = enum.auto()  # as a patch that removes only what is null
    OVERWRITE = enum.auto()  # whole, whoever set what
    JSON_PATCH = enum.auto()


@dataclass(frozen=True)
class Validation:
    fail_on_error: bool
    strict: bool


@dataclass(frozen=True)
class Options:
    state: str = "present"
    mode: Mode = Mode.MANAGED
    check_mode: bool = False

    api_version: str | None = None
    kind: str | None = None
    name: str | None = None
    namespace: str | None = None
    generate_name: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    append_hash: bool = False
    label_selectors: tuple[str, ...] = ()
    validation: Validation | None = None
    continue_on_error: bool = False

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
    on_immutable: str = "fail"
    merge_types: tuple[str, ...] = ()
    json_patch: tuple[Json, ...] = ()
    # Skips the dry runs of unchanged objects, and of a new object that is a task's only write.
    fast_path: bool = True

    bundle: str | None = None
    # The ApplySet ids that count as the bundle's. New members get the first.
    bundle_ids: tuple[str, ...] = ()
    # Another item of the task's loop has the same bundle.
    repeats_bundle: bool = False
    # What later tasks of the run declare, as (kind in lower case, namespace as given, name). Slow, the first time.
    declared_later: Callable[[], Collection[tuple[str, str, str]]] = frozenset
    helm_release: bool = False
    prune: bool = False
    prune_data: bool = False
    # Objects to delete are picked on the cluster, not named: "all" by delete_all, "selected" by label_selectors alone.
    delete_all: str | None = None
    delete_options: Mapping[str, Any] = field(default_factory=dict)
    expect_plan: tuple[str, ...] | None = None

    # A rule or a reviewed report may refuse the plan, which must therefore be complete before any write.
    reviewed: bool = False
    skips_unreadable: bool = False

    rolls_back: bool = False
    lock_timeout: int = 300
    restart_on_change: bool = False
    wait: bool = False
    wait_timeout: int = 120
    wait_sleep: int = 5
    wait_condition: Json | None = None

    @property
    def lets_go(self) -> bool:
        """Whether the input only names objects, which are to be deleted or released."""
        return self.state in ("absent", "released")

    @property
    def author(self) -> Author:
        return Author(self.writer, self.strict_fields, applies=self.mode is Mode.MANAGED)

    @property
    def writer(self) -> str:
        """The field manager of this task's writes."""
        return f"{self.field_manager}-patch" if self.state == "patched" else self.field_manager

    @property
    def strict_fields(self) -> bool:
        """Whether an unknown field is an error. kubernetes.core's merge only warns of one."""
        return self.state == "patched" or not self.merge_types
