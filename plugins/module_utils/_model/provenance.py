"""Who made a change, from which commit and under which plan. The record of a release, bundle or stack keeps it."""

from __future__ import annotations

from typing import NamedTuple

from .._core.values import Json, dig

_ANNOTATIONS = (
    "kubeplan.core/changed-by",
    "kubeplan.core/commit",
    "kubeplan.core/plan-id",
    "kubeplan.core/changed-at",
    "kubeplan.core/stack",
)


class Provenance(NamedTuple):
    """What is not known is empty."""

    by: str = ""
    commit: str = ""
    plan_id: str = ""
    # As RFC 3339, in UTC.
    updated: str = ""
    # The stack that made the change, as namespace/name.
    stack: str = ""

    @classmethod
    def of(cls, record: Json | None) -> Provenance:
        return cls(*(str(dig(record, "metadata", "annotations", name) or "") for name in _ANNOTATIONS))

    def annotations(self) -> dict[str, str]:
        return dict(zip(_ANNOTATIONS, self))

    def __str__(self) -> str:
        facts = {"by": self.by, "commit": self.commit[:12], "plan": self.plan_id}
        return ", ".join(f"{name} {value}" for name, value in facts.items() if value)
