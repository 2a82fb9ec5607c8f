"""Steps and plans made without a server, for the tests of what only reads them."""

from __future__ import annotations

from typing import Any

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import ref_of
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.documents import Hook, Traits
from ansible_collections.kubeplan.core.plugins.module_utils._merge.diff import diff
from ansible_collections.kubeplan.core.plugins.module_utils._model.manifest import Manifest
from ansible_collections.kubeplan.core.plugins.module_utils._model.plan import Phase, Plan, Purpose
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Step
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape

Json = dict[str, Any]


def step(before: Json | None, after: Json | None, event: str = "", secrets: Secrets | None = None, **more: Any) -> Step:
    """An update, or a create or a delete where a side is None. `event` makes it a hook."""
    body = after or before or {}
    ref = ref_of(body)
    resource = Resource(ref.group, body["apiVersion"].rpartition("/")[2], ref.kind, f"{ref.kind.lower()}s", True)
    manifest = Manifest(resource, ref, body, traits=Traits(hook=Hook(event) if event else None))
    secrets = secrets or Secrets()
    for version in filter(None, (before, after)):
        secrets.learn_from(version)
    hide = secrets.hide
    changes = tuple(
        diff(hide(before or {}), hide(after), UNCLAIMED, Shape(built_in=resource.built_in)) if after else ()
    )
    action = Action.UPDATE if before and after else Action.CREATE if after else Action.DELETE
    fields = {"action": action, "changes": changes, "fingerprint": after, **more}
    return Step(manifest, live=before, expected=after, **fields)


def plan(*steps: Step) -> Plan:
    return Plan("https://cluster", (Phase(Purpose.WAVE, "", steps),))
