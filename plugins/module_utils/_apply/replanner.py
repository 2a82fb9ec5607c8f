"""All that the applier knows of the planner: whom to ask when the cluster is no longer as the plan found it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from .._cluster.answers import ApiError
from .._cluster.writes import Patch
from .._core.errors import KubeplanError
from .._core.paths import Path
from .._core.values import Json
from .._model.step import Claim, Step


class Replanner(Protocol):
    plan_again: Callable[[Step, Json | None], Step]

    def plan_once_served(self, step: Step) -> Step: ...

    def read(self, step: Step) -> Json | None: ...

    def explain(self, step: Step, error: ApiError) -> KubeplanError: ...

    def is_lag(self, step: Step, error: ApiError) -> bool: ...

    def has_landed(self, step: Step, fresh: Json) -> bool: ...

    def described(self, step: Step, created: Json) -> Step: ...

    def claim_patch(self, step: Step, claim: Claim, live: Json, released: Sequence[Path]) -> Patch | None: ...
