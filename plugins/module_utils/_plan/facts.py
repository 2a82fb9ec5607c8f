"""What the planner has found out about an input so far. Each pass over some of its objects gives new facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .._core.objects import CRD, NAMESPACE, Ref
from .._core.values import Json
from .._model.manifest import Manifest
from .._model.step import Action, Step

# What decides whether a namespace admits an object.
POLICY_KINDS = (NAMESPACE, ("", "ResourceQuota"), ("", "LimitRange"))


@dataclass(frozen=True)
class Facts:
    inputs: Mapping[Ref, Manifest] = field(default_factory=dict)
    # The input is one object, counting those that could not be read or resolved.
    is_lone: bool = False
    # The Namespaces and CRDs that the input still needs.
    in_use: frozenset[Ref] = frozenset()
    # The objects that record the input's bundle. They come and go with its members.
    records: frozenset[Ref] = frozenset()

    # What the plan makes anew, and what it creates or changes.
    creating: frozenset[Ref] = frozenset()
    changing: Mapping[Ref, Step] = field(default_factory=dict)
    changing_crds: Mapping[Ref, Json] = field(default_factory=dict)
    # The namespaces whose labels, quotas or limits it changes.
    changing_policies: frozenset[str] = frozenset()
    # What it deletes or lets go of.
    removing: Mapping[Ref, Step] = field(default_factory=dict)
    held: tuple[Step, ...] = ()

    def after(self, steps: Sequence[Step]) -> Facts:
        changed = [step for step in steps if step.changed]
        crds = {step.ref: step.expected for step in changed if step.ref.group_kind == CRD and step.expected}
        policies = {step.ref.namespace or step.ref.name for step in changed if step.ref.group_kind in POLICY_KINDS}
        return replace(
            self,
            creating=self.creating | {step.ref for step in steps if step.new_object},
            changing={**self.changing, **{step.ref: step for step in changed if not step.removes}},
            changing_crds={**self.changing_crds, **crds},
            changing_policies=self.changing_policies | policies,
            removing={**self.removing, **{step.ref: step for step in steps if step.removes}},
            held=(*self.held, *(step for step in steps if step.action is Action.HELD)),
        )

    def in_mid_run(self) -> Facts:
        """A lone object gets its dry run too, since its old self may be gone already."""
        return Facts(self.inputs, in_use=self.in_use, records=self.records, removing=self.removing, held=self.held)
