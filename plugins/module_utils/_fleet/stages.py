"""Divides a fleet into the stages of a rollout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._core.errors import KubeplanError, did_you_mean
from .._core.paths import printable


def stages_of(
    hosts: Sequence[str], names: Sequence[str], groups: Mapping[str, Sequence[str]], batch: int | None = None
) -> list[list[str]]:
    """A host belongs to the first stage that has it, and the others make the last. `batch` splits larger stages."""
    if batch is not None and batch < 1:
        raise KubeplanError("batch takes a number from 1.")
    if not all(names):
        raise KubeplanError("stages is empty, or has an empty item. Name the groups in order, such as staging,canary.")
    members = {**{host: [host] for host in groups.get("all", ())}, **groups}
    for name in names:
        if not members.get(name):
            # Passing over it would send the change on without its trial.
            hint = "" if name in members else did_you_mean(name, members)
            raise KubeplanError(printable(f"stages: the inventory has no hosts under the name {name}.{hint}"))
    left, stages = list(hosts), []
    for wanted in (*(set(members[name]) for name in names), set(hosts)):
        stage = [host for host in left if host in wanted]
        left = [host for host in left if host not in wanted]
        size = batch or (len(hosts) if names else 1)
        stages += [stage[start : start + size] for start in range(0, len(stage), size)]
    return stages
