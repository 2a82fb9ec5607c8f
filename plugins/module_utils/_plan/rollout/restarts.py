"""`restart_on_change`. A ConfigMap or Secret counts its changes, and a Pod template lists the counts that it runs with.

The count is written along with the content, so a run that is killed between the two objects is finished by the next.
It says nothing about the content. An object that has never changed has none, so turning this on restarts nothing.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from ..._core.objects import REVISION_PATH, SECRET, WAVE_PATH, Ref, with_mark
from ..._core.values import Json, dig, maps_at
from ..._model.manifest import Manifest
from ..._model.step import Action, Step

CONFIGURATION_KINDS = (("", "ConfigMap"), SECRET)

_RUNS_WITH_PATH = ("metadata", "annotations", "kubeplan.core/runs-with")
# Each field that refers to configuration, with the kind that it refers to.
_REFERENCES = {
    **dict.fromkeys(("configMapKeyRef", "configMapRef", "configMap"), "ConfigMap"),
    **dict.fromkeys(("secretKeyRef", "secretRef", "secret"), "Secret"),
}
# A new template does not restart these kinds' Pods.
_NOT_ROLLED_OUT = ("Job", "ReplicaSet", "ReplicationController")


def used_by(workload: Json, namespace: str) -> set[Ref]:
    pod = dig(workload, "spec", "template", "spec")
    if not isinstance(pod, dict) or workload.get("kind") in _NOT_ROLLED_OUT:
        return set()
    containers = [*maps_at(pod, "containers"), *maps_at(pod, "initContainers")]
    volumes = maps_at(pod, "volumes")
    holders = [
        *(variable.get("valueFrom") for container in containers for variable in maps_at(container, "env")),
        *(source for container in containers for source in maps_at(container, "envFrom")),
        *volumes,
        *(source for volume in volumes for source in maps_at(volume.get("projected"), "sources")),
    ]
    names = (
        (kind, dig(holder, field, "name") or dig(holder, field, "secretName"))
        for holder in holders
        for field, kind in _REFERENCES.items()
    )
    return {Ref("", kind, namespace, name) for kind, name in names if isinstance(name, str)}


def runs_with(workload: Json | None, namespace: str) -> dict[Ref, int]:
    listed = re.findall(r"(\w+)/([^,=]+)=([0-9]{1,9})\b", str(dig(workload, "spec", "template", *_RUNS_WITH_PATH)))
    return {Ref("", kind, namespace, name): int(revision) for kind, name, revision in listed}


def revision_of(config: Json | None) -> int:
    text = str(dig(config, *REVISION_PATH))
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def changes_content(step: Step) -> bool:
    if (hook := step.manifest.traits.hook) and step.new_object:
        # A hook is created anew whether or not its content changes.
        before = step.live or hook.previous or {}
        return any((before.get(name) or {}) != (step.new_object.get(name) or {}) for name in ("data", "binaryData"))
    changes = step.changes if step.changed else ()
    return step.action is Action.CREATE or any(change.path[0] in ("data", "binaryData") for change in changes)


def with_revision(config: Manifest, revision: int) -> Manifest:
    return replace(config, body=with_mark(config.body, REVISION_PATH, str(revision))) if revision else config


def with_revisions(workload: Manifest, revisions: Mapping[Ref, int]) -> Manifest:
    used = used_by(workload.body, workload.ref.namespace)
    listed = ",".join(f"{ref.kind}/{ref.name}={revisions[ref]}" for ref in sorted(used) if revisions.get(ref))
    spec = workload.body.get("spec", {})
    metadata = dig(spec, "template", "metadata") or {}
    # What is malformed is left for the server to refuse.
    if not (listed and isinstance(metadata, dict) and isinstance(metadata.get("annotations") or {}, dict)):
        return workload
    template = with_mark({**spec["template"], "metadata": metadata}, _RUNS_WITH_PATH, listed)
    return replace(workload, body={**workload.body, "spec": {**spec, "template": template}})


def with_live_revisions(manifest: Manifest, live: Json) -> Manifest:
    """Counts stay where the task sets none, since turning the option off must restart nothing either."""
    if manifest.ref.group_kind in CONFIGURATION_KINDS:
        return (
            manifest if revision_of(manifest.body) > revision_of(live) else with_revision(manifest, revision_of(live))
        )
    if not dig(live, "spec", "template", *_RUNS_WITH_PATH):
        return manifest
    namespace = manifest.ref.namespace
    return with_revisions(manifest, {**runs_with(live, namespace), **runs_with(manifest.body, namespace)})


def with_cause(step: Step) -> Step:
    before, after = (runs_with(obj, step.ref.namespace) for obj in (step.live, step.manifest.body))
    causes = ", ".join(f"{ref.kind} {ref.name}" for ref, revision in after.items() if revision != before.get(ref))
    if step.action is not Action.UPDATE or not causes:
        return step
    return replace(step, note=f"{step.note or 'gets a new Pod template'} for the new content of {causes}")


def check_order(workload: Manifest, changing: Mapping[Ref, Manifest]) -> None:
    """Pods that restarted ahead of their configuration would keep its old content."""
    for ref in sorted(used_by(workload.body, workload.ref.namespace) & changing.keys()):
        if (wave := changing[ref].wave or 0) > (workload.wave or 0):
            raise workload.error(
                f"it is to restart for {ref}, which is in wave {wave} and so is written later. Move one of the two.",
                WAVE_PATH,
            )
