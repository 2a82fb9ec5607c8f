"""What a task asks of a release, apart from how its objects are planned."""

from __future__ import annotations

from typing import NamedTuple

from .._core.paths import Path
from .rendering import Renderer


class Request(NamedTuple):
    namespace: str
    name: str
    # What the release is to be: a chart, or a stored revision. With neither, it is uninstalled.
    renderer: Renderer | None
    revision: int | None

    create_namespace: bool
    take_ownership: bool
    runs_hooks: bool
    purge: bool
    # 0 keeps all.
    history_max: int

    sensitive_values: tuple[Path, ...]
    # The content of the chart's vaulted files.
    secret_texts: tuple[str, ...]
    reveal_secrets: bool

    @property
    def uninstalls(self) -> bool:
        return not (self.renderer or self.revision)

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"
