"""What a task asks of a stack, and of each of its units."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._model.options import Options
from .._pipeline.job import Job
from .._pipeline.reviewing import DenyRules
from .._plan.planner import NOTHING_WRITTEN
from .record import Entry


class Loaded(NamedTuple):
    job: Job
    options: Options
    warnings: tuple[str, ...] = ()


class UnitRequest(NamedTuple):
    name: str
    # Fetches the chart or reads the manifests, or raises what is wrong with the unit.
    read: Callable[[], Loaded]
    needs: tuple[str, ...] = ()
    # As the unit gives them. It has at most one of a release and a bundle.
    namespace: str | None = None
    release: str | None = None
    bundle: str | None = None
    creates_namespace: bool = False
    # It says itself whether to wait. Otherwise it also waits if another unit needs it.
    chose_wait: bool = False
    # Its state is absent or released, so it runs with the removals.
    leaves: bool = False


class StackRequest(NamedTuple):
    name: str
    namespace: str
    create_namespace: bool
    units: Mapping[str, UnitRequest]
    # None for all.
    only: tuple[str, ...] | None
    prune: bool
    parallel: int
    # The task's own, for what belongs to no unit.
    options: Options
    # The unit that removes what an entry of the record stands for.
    removal_of: Callable[[str, Entry], UnitRequest]
    # The unit that creates a Namespace for create_namespace.
    creation_of: Callable[[str], Loaded]
    # A unit's deny and allow, by its name. Any other name gives the task's.
    rules_of: Callable[[str], DenyRules]
    # What is wrong with the task, apart from its units.
    errors: tuple[KubeplanError, ...] = ()

    def selects(self, unit: str) -> bool:
        return self.only is None or unit in self.only


def in_unit(name: str, error: KubeplanError) -> KubeplanError:
    text = str(error).removesuffix(NOTHING_WRITTEN).rstrip().replace("\n", "\n  ")
    return KubeplanError(f"Unit {printable(name)}: {text}", **{**error.details, "unit": name})
