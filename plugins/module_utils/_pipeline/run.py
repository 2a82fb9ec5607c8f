"""The circumstances of one task, wherever it runs."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from .._cluster.client import Cluster, connect
from .._core.errors import KubeplanError
from .._core.values import Json
from .recall import Recall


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
    # The run's memory as earlier tasks left it, the key that seals secrets in it, and what this task adds.
    recall: Recall = field(default_factory=lambda: Recall(lambda _server: ()))
    memory_key: str = ""
    new_memory: list[str] = field(default_factory=list)

    def connect(self, params: Json) -> Cluster:
        return connect(params, self.environ)


# A task takes validated options and returns Ansible's result, with `failed`, `msg` and `warnings` where due.
Task = Callable[[Json, Run], Json]


def perform(task: Task, params: Json, run: Run) -> Json:
    try:
        with _without_collector():
            return task(params, run)
    except KubeplanError as error:
        return {**error.details, "changed": False, "failed": True, "msg": str(error)}


@contextmanager
def _without_collector() -> Iterator[None]:
    """JSON has no cycles, and in a forked worker each collection copies the parent's pages."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
