"""What the planner needs to know of the set that an input belongs to: a bundle, or a Helm release."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from .._core.objects import Ref
from .._core.values import Json
from .._model.manifest import Manifest

if TYPE_CHECKING:
    from .context import Context


class Membership(Protocol):
    # What it has had to say while the input was planned.
    warnings: list[str]

    def open(self, context: Context, manifests: Sequence[Manifest]) -> Context:
        """The context with what the set adds to it.

        Called before the input's objects are read, so that a writer who comes between the two is noticed.
        """

    def departed(self, context: Context, declared: set[Ref]) -> list[Manifest]:
        """The members that are to go, now that the input is `declared`. Each one's body is the live object."""

    def is_member(self, live: Json) -> bool: ...

    def is_ours(self, live: Json) -> bool:
        """Whether the set may delete this member, as opposed to merely having declared some of its fields."""
