"""A bundle: the input as a set, recorded on the cluster as an ApplySet, and the members that have left it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._cluster.answers import ApiError
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import DATA_BEARING, PART_OF, PART_OF_PATH, Ref, content, namespace_ref, ref_of, without_marks
from .._core.parallel import attempt_all
from .._core.values import ABSENT, Json, dig
from .._ownership.marks import bundle_id, bundle_of, parent_ref
from .._ownership.owners import is_ours
from .context import Context
from .delete import plan_delete
from .model import Change, Manifest, Patch, Step
from .patches import patch_to

CONFIG_MAPS = Resource("", "v1", "ConfigMap", "configmaps", namespaced=True)

_ID = "applyset.kubernetes.io/id"
_TOOLING = "applyset.kubernetes.io/tooling"
_KINDS = "applyset.kubernetes.io/contains-group-kinds"
_NAMESPACES = "applyset.kubernetes.io/additional-namespaces"
_TOOL = "kubeplan/v1"


@dataclass
class Scope:
    """Where members may be: the parent lists kinds and namespaces, not objects."""

    kinds: set[tuple[str, str]] = field(default_factory=set)
    namespaces: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, refs: Sequence[Ref]) -> Scope:
        return cls({ref.group_kind for ref in refs}, {ref.namespace for ref in refs if ref.namespace})

    @classmethod
    def recorded_in(cls, parent: Json | None) -> Scope:
        kinds, namespaces = (
            (dig(parent, "metadata", "annotations", k) or "").split(",") for k in (_KINDS, _NAMESPACES)
        )
        named = (kind.partition(".") for kind in kinds if kind)
        return cls({(group, kind) for kind, _dot, group in named}, set(filter(None, namespaces)))

    def __or__(self, other: Scope) -> Scope:
        return Scope(self.kinds | other.kinds, self.namespaces | other.namespaces)


def leaving_patch(resource: Resource, live: Json) -> Patch:
    before = content(live, resource.has_status)
    return patch_to(before, without_marks(before, PART_OF_PATH))


class Bundle:
    def __init__(self, context: Context, members: Sequence[Ref]) -> None:
        self._context = context
        self.ref = parent_ref(context.options)
        self.id = bundle_id(context.options)
        self.members = set(members)
        if self.ref in self.members:
            raise KubeplanError(f"{self.ref} records the bundle, so it cannot be in the input. Rename the bundle.")
        self.parent = self.read_parent()
        # What must stay recorded once the strays are gone.
        self.lasting = Scope.of(members if context.options.state == "present" else [])
        self.shrinks = False

    def read_parent(self) -> Json | None:
        try:
            parent = self._context.cluster.get(CONFIG_MAPS, self.ref.namespace, self.ref.name)
        except ApiError as error:
            if self._context.is_pending(namespace_ref(self.ref.namespace)):
                return None
            raise KubeplanError(
                f"{self.ref}, which records the bundle, cannot be read: {error}", **error.details
            ) from None
        tool = str(dig(parent, "metadata", "annotations", _TOOLING))
        if parent and (dig(parent, "metadata", "labels", _ID) != self.id or not tool.startswith("kubeplan/")):
            raise KubeplanError(f"{self.ref} exists and is not the record of this bundle. Choose another bundle name.")
        return parent

    def parent_manifest(self, scope: Scope) -> Manifest:
        annotations = {
            _TOOLING: _TOOL,
            _KINDS: ",".join(sorted(f"{kind}.{group}".rstrip(".") for group, kind in scope.kinds)),
            _NAMESPACES: ",".join(sorted(scope.namespaces - {self.ref.namespace})),
        }
        metadata = {"name": self.ref.name, "namespace": self.ref.namespace, "labels": {_ID: self.id}}
        body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {**metadata, "annotations": annotations}}
        return Manifest(CONFIG_MAPS, self.ref, body)

    def plan_strays(self, steps: Sequence[Step]) -> list[Step | KubeplanError]:
        """A step for each member that is not in the input."""
        # One object can be served by two groups, as Events are.
        declared_uids = {step.live["metadata"].get("uid") for step in steps if step.live} - {None}
        strays = [
            Manifest(resource, ref, live, position=len(self.members) + len(steps))
            for ref, (resource, live) in sorted(self._find_members().items())
            if ref not in self.members and live["metadata"].get("uid") not in declared_uids
        ]
        in_use = set()
        if self._context.options.state == "present":
            in_use = {namespace_ref(ref.namespace) for ref in (*self.members, self.ref)}
            in_use |= {step.resource.crd_ref for step in steps}
        going = [stray for stray in strays if self._context.options.prune and not self._is_spared(stray, in_use)]
        gone = {stray.ref for stray in going} | {step.ref for step in steps if step.action == "delete"}
        self.lasting |= Scope.of([stray.ref for stray in strays if stray.ref not in gone])
        self.lasting |= Scope.of(
            [step.ref for step in steps if step.live and not step.expected and step.ref not in gone]
        )
        self.shrinks = True
        return attempt_all(self._plan_stray, going, self._context.cluster.concurrency)

    def _is_spared(self, stray: Manifest, in_use: set[Ref]) -> bool:
        options = self._context.options
        if stray.ref.group_kind not in DATA_BEARING or not is_ours(stray.body, options.field_manager):
            return False
        if options.prune_data and stray.ref not in in_use:
            return False
        why = (
            "the bundle still has objects in it."
            if options.prune_data
            else "it holds data. Set prune_data: true to delete it."
        )
        self._context.warnings.append(f"{stray.ref} is not in the input, but is kept: {why}")
        return True

    def _plan_stray(self, stray: Manifest) -> Step:
        context, live = self._context, stray.body
        options = context.options
        if not is_ours(live, options.field_manager):
            return self._plan_leaving(stray)
        if (
            options.state == "present"
            and not options.supersedes
            and context.memory.declarations(stray.ref, options.field_manager)
        ):
            raise stray.error(
                "an earlier task of this run declared this object, and this task would prune it. "
                "Give each task its own bundle. If the deletion is meant, set apply: true."
            )
        return plan_delete(context, stray, live, on_cluster=not context.is_pending(stray.ref))

    def _plan_leaving(self, stray: Manifest) -> Step:
        live = stray.body
        step = Step(stray, "update", "none", live, without_marks(live, PART_OF_PATH), fingerprint="leave", removes=True)
        step.changes = [Change("remove", PART_OF_PATH, self.id, ABSENT)]
        step.patch = leaving_patch(stray.resource, live)
        step.note = "leaves the bundle; it is not ours to delete"
        return step

    def _find_members(self) -> dict[Ref, tuple[Resource, Json]]:
        context, cluster = self._context, self._context.cluster
        scope = Scope.recorded_in(self.parent) | Scope.of(list(self.members)) | self._previewed_scope()
        namespaces = sorted(scope.namespaces | {self.ref.namespace})
        served = {resource.group_kind: resource for resource in cluster.discovery.preferred()}
        for kind in sorted(scope.kinds - set(served)):
            if cluster.discovery.is_unreadable(kind[0]):
                self._cannot_tell(kind, namespaces, f"the API group {kind[0]} is unavailable.")
        resources = [served[kind] for kind in sorted(scope.kinds) if kind in served and "list" in served[kind].verbs]
        places = [(resource, ns) for resource in resources for ns in (namespaces if resource.namespaced else [""])]
        lists = attempt_all(
            lambda at: list(cluster.list(*at, labels=f"{PART_OF}={self.id}")), places, cluster.concurrency
        )
        found = {}
        for (resource, namespace), listed in zip(places, lists):
            if isinstance(listed, ApiError):
                self._cannot_tell(resource.group_kind, [namespace], str(listed))
            elif isinstance(listed, KubeplanError):
                raise listed
            else:
                found.update({ref_of(live): (resource, live) for live in listed})
        for resource in resources if context.whole_run_previewed else ():
            planned = {ref: context.remembered(ref) for ref in context.memory.planned_refs(resource.group_kind)}
            found.update({ref: (resource, obj) for ref, obj in planned.items() if obj is not ABSENT})
        return {ref: pair for ref, pair in found.items() if pair[1] and bundle_of(pair[1], context.options) == self.id}

    def _previewed_scope(self) -> Scope:
        planned = self._context.remembered(self.ref) if self._context.whole_run_previewed else None
        return Scope.recorded_in(planned) if isinstance(planned, dict) else Scope()

    def _cannot_tell(self, kind: tuple[str, str], namespaces: list[str], why: str) -> None:
        self._context.warnings.append(f"Nothing of the kind {kind[1]} was pruned, since it could not be listed: {why}")
        self.lasting |= Scope({kind}, set(filter(None, namespaces)))
