"""Answers the applier's questions while a plan is carried out."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from .._cluster.answers import ApiError
from .._cluster.discovery import UnknownKindError
from .._cluster.pacing import backoff
from .._cluster.resources import Resource
from .._cluster.writes import JSON_PATCH, Patch
from .._core.errors import KubeplanError
from .._core.objects import content, same_object
from .._core.paths import Path
from .._core.values import Json, without
from .._merge.diff import Touched, diff
from .._merge.targets import reconcile
from .._model.change import KNOWN_AFTER_APPLY
from .._model.manifest import Manifest
from .._model.step import Cause, Claim, Step
from .._ownership.owners import in_current_version, is_ours, stored_entries
from .context import Context
from .create import described
from .growth import plan_claim
from .objects import plan_object, read_again
from .planner import plan_departure
from .verify.refusals import explain, is_missing_namespace, missing_prerequisite

_MOST_REFRESHES = 10
_NOT_SETTLED = re.compile("strict decoding error|field not declared in schema")


class MidRunPlanner:
    def __init__(self, context: Context, plan_step: Callable[[Step, Json | None], Step] | None = None) -> None:
        self._context = context.in_mid_run()
        self.plan_again = plan_step or self._plan_again

    def _plan_again(self, step: Step, fresh: Json | None) -> Step:
        if step.incidental:
            return plan_claim(self._context, step.manifest, fresh)
        pruned = step.deletion.cause is Cause.PRUNE if step.deletion else step.ref not in self._context.facts.inputs
        if pruned and fresh:
            return plan_departure(self._context, replace(step.manifest, body=fresh))
        return plan_object(self._context, step.manifest, fresh)

    def plan_once_served(self, step: Step) -> Step:
        """For a hook whose kind was unknown when the plan was made."""
        resource = self._await_kind(step.manifest)
        manifest, metadata = step.manifest, step.manifest.body["metadata"]
        if not resource.namespaced:
            body = {**manifest.body, "metadata": without(metadata, "namespace")}
            manifest = replace(manifest, ref=manifest.ref._replace(namespace=""), body=body)
        manifest = replace(manifest, resource=resource)
        return plan_object(self._context, manifest, read_again(self._context, manifest))

    def _await_kind(self, manifest: Manifest) -> Resource:
        discovery = self._context.cluster.discovery
        for attempt in range(_MOST_REFRESHES):
            discovery.refresh(again=True)
            with suppress(UnknownKindError):
                return discovery.resolve(manifest.resource.kind, manifest.resource.api_version)
            time.sleep(backoff(attempt, longest=1.0))
        raise manifest.error("the cluster still lacks this kind. Check the spelling, or install its CRD first.")

    def read(self, step: Step) -> Json | None:
        return read_again(self._context, step.manifest)

    def explain(self, step: Step, error: ApiError) -> KubeplanError:
        return explain(self._context, step.manifest, error)

    def is_lag(self, step: Step, error: ApiError) -> bool:
        """Whether the server has yet to notice something that was just made."""
        lagging = error.is_unknown_path or is_missing_namespace(error) or error.status == 403
        lagging = lagging or bool(missing_prerequisite(step.manifest, error) or _NOT_SETTLED.search(error.message))
        return lagging and (step.depends_on_plan or "status unknown for quota" in error.message)

    def has_landed(self, step: Step, fresh: Json) -> bool:
        """Whether the write whose answer was lost was carried out."""
        context = self._context
        if step.new_object:
            is_new = not (step.live and same_object(fresh, step.live))
            return is_new and bool(step.hook or step.claim or is_ours(fresh, context.options.ownership.field_manager))

        def outstanding() -> Touched:
            owners = context.ownership(step.resource, fresh)
            expected = content(step.expected or {}, step.resource.has_status)
            return Touched(diff(owners.content, expected, owners.claims_beside(step.expected), owners.shape))

        missing = context.with_schema_if_needed(step.resource, outstanding)
        return not any(
            c.path in missing for c in step.changes if c.after not in (KNOWN_AFTER_APPLY, [KNOWN_AFTER_APPLY])
        )

    def described(self, step: Step, created: Json) -> Step:
        return self._context.with_schema_if_needed(step.resource, lambda: described(self._context, step, created))

    def claim_patch(self, step: Step, claim: Claim, live: Json, released: Sequence[Path]) -> Patch | None:
        """The write that makes managedFields say what was claimed; None if they do."""
        context, api_version = self._context, step.resource.api_version

        def needed() -> list[Json] | None:
            owners = context.ownership(step.resource, live)
            return owners.recorded(reconcile(owners, claim.declared).fields, released)

        entries = claim.entries or context.with_schema_if_needed(step.resource, needed)
        if entries is None:
            return None
        if any(entry.get("apiVersion") != api_version for entry in entries):
            author = context.options.author._replace(strict=False)
            if not stored_entries(context.cluster.dry_run.patch(step.resource, live, _setting(entries), author)):
                entries = in_current_version(entries, api_version)
        return _setting(entries)


def _setting(entries: list[Json]) -> Patch:
    return Patch(JSON_PATCH, [{"op": "add", "path": "/metadata/managedFields", "value": entries}])
