"""What the planner needs to know of the other units of a stack. An input that is in no stack has none."""

from __future__ import annotations

from .._core.objects import Ref
from .._core.values import Json


class OtherUnits:
    def declare(self, _ref: Ref) -> bool:
        """Whether an object that has left this input has moved to another unit, and so is not pruned."""
        return False

    def use(self, _ref: Ref) -> bool:
        """Whether another unit has objects in this Namespace, or of this CRD."""
        return False

    def give_up(self, _live: Json) -> bool:
        """Whether the object has been another unit's, so that this input may take it and make it its own."""
        return False
