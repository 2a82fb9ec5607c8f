"""Pruning an object never takes along what another bundle or release has, or a member that was spared."""

from __future__ import annotations

from ..._core.errors import listed
from ..._core.objects import APPLYSET_ID, PART_OF, ref_of
from ..._core.values import Json, dig
from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection

_REMEDY = "To delete it all the same, name it with state: absent."


def objection(candidate: Candidate) -> Objection | None:
    if candidate.cause is not Cause.PRUNE:
        return None
    if theirs := [
        ref_of(obj) for obj in candidate.dependents if _is_in_a_set(obj) or _records_a_release(obj, candidate)
    ]:
        return Objection(Answer.SPARE, f"a bundle or release still has {listed(theirs)} in it. {_REMEDY}")
    # Bundles are recorded in ConfigMaps and releases in Secrets. Without those or a CRD's own kind, nothing is known.
    if {"ConfigMap", "Secret", str(dig(candidate.live, "spec", "names", "kind"))} & set(candidate.unlisted):
        return Objection(Answer.SPARE, f"its content cannot be listed, and may be another bundle's. {_REMEDY}")
    return None


def _is_in_a_set(obj: Json) -> bool:
    metadata = obj["metadata"]
    labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
    # What a controller made has only inherited its marks.
    marked = PART_OF in labels or APPLYSET_ID in labels or "meta.helm.sh/release-name" in annotations
    return marked and not metadata.get("ownerReferences")


def _records_a_release(obj: Json, candidate: Candidate) -> bool:
    """Its objects may all be elsewhere. A chart that makes its own Namespace takes its records along."""
    labels, options = obj["metadata"].get("labels") or {}, candidate.options
    is_own = options.ownership.helm_release and options.input.namespace == candidate.ref.name
    return (labels.get("owner"), labels.get("status")) == ("helm", "deployed") and not is_own
