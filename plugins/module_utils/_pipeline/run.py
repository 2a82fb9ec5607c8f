"""The circumstances of one task, wherever it runs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from .._cluster.client import Cluster, connect
from .._cluster.planned import PlannedCluster
from .._core.errors import KubeplanError
from .._core.values import Json
from .memory import Previewed, RunMemory


@dataclass
class Run:
    environ: Mapping[str, str]
    check_mode: bool = False
    diff: bool = False
    verbosity: int = 0
    progress: Callable[[str], None] = lambda _line: None

    whole_run_previewed: bool = False
    # Another item of the task's loop has the same bundle, so that each would prune the other's objects.
    repeats_bundle: bool = False
    # What later tasks of the run declare, as far as that can be seen. Asked only once there is something to prune.
    declared_later: Callable[[], Collection[tuple[str, str, str]]] = frozenset
    # The commit that the playbook runs from. Asked only for a change that is recorded.
    commit: Callable[[], str] = str
    memory: RunMemory = field(default_factory=RunMemory)
    # The task has read a cluster on which earlier tasks have planned changes.
    saw_plans: bool = False

    def connect(self, params: Json) -> PlannedCluster:
        """For a task that only reads."""
        return self.planned_cluster(connect(params, self.environ))

    def planned_cluster(self, stored: Cluster) -> PlannedCluster:
        """A task that really runs sees the real cluster, whatever was previewed before it."""
        if not self.check_mode:
            return PlannedCluster(stored)
        cluster = PlannedCluster(stored, Previewed(self.memory.of_cluster(stored.settings), self.whole_run_previewed))
        self.saw_plans |= self.whole_run_previewed and cluster.has_plans
        return cluster


# A task takes validated options and returns Ansible's result, with `failed`, `msg` and `warnings` where due.
Task = Callable[[Json, Run], Json]


def perform(task: Task, params: Json, run: Run) -> Json:
    try:
        return task(params, run)
    except KubeplanError as error:
        return {**error.details, "changed": False, "failed": True, "msg": str(error)}
