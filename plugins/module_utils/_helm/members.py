"""Which objects are a release's: those of its stored manifests that still carry its name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._cluster.reading import read_objects
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref, namespace_ref, split_api_version, wave_in
from .._core.paths import printable
from .._core.values import Json, dig
from .._deletion.guards.keep_policy import KEEP_POLICY
from .._model.manifest import Manifest
from .._model.plan import Plan
from .._plan.context import Context
from .contents import Contents, release_of


class Members:
    """`stored` are the revisions whose objects can be on the cluster, oldest first."""

    def __init__(self, namespace: str, name: str, stored: Sequence[Contents], uninstalling: bool) -> None:
        self._release = (namespace, name)
        self._uninstalling = uninstalling
        self.warnings: list[str] = []
        self._bodies = {self._ref_of(document.body): document.body for each in stored for document in each.objects}

    def open(self, context: Context, _manifests: Sequence[Manifest]) -> Context:
        return context if self._uninstalling else context.knowing(in_use=frozenset([namespace_ref(self._release[0])]))

    def is_member(self, live: Json) -> bool:
        return release_of(live) == self._release

    def is_ours(self, _live: Json) -> bool:
        return True

    def departed(self, context: Context, declared: set[Ref]) -> list[Manifest]:
        # An object that has become a hook is replaced as one.
        staying = set(map(self._placed, declared if self._uninstalling else {*declared, *context.facts.inputs}))
        wanted = list(self._served(context, [ref for ref in self._bodies if ref.name and ref not in staying], staying))
        readings, found = read_objects(context.cluster, [(kind, ref) for kind, ref, _body in wanted]), []
        for resource, ref, body in wanted:
            live = readings[ref]
            if isinstance(live, KubeplanError):
                raise KubeplanError(f"{ref} has left the release, and cannot be read: {live}", **live.details)
            if live and _is_kept(body) and not _is_kept(live):
                self.warnings.append(f"{ref} is kept: the chart gave it {KEEP_POLICY}: keep.")
            elif live:
                found.append(Manifest(resource, ref, live, wave=wave_in(live)))
        return found

    def ownership_conflicts(self, context: Context, plan: Plan) -> Iterator[KubeplanError]:
        """An error for each existing object that the plan would take from another owner."""
        for step in plan.steps:
            if not step.live or step.hook or step.removes or step.incidental or step.manifest.traits.prerequisite:
                continue
            if context.other_units.give_up(step.live):
                continue
            namespace, name = release_of(step.live)
            # One that has only lost its annotations has drifted.
            if not self.is_member(step.live) and (name or self._placed(step.ref) not in self._bodies):
                owner = printable(f"belongs to the release {namespace}/{name}") if name else "is not this release's"
                yield step.manifest.error(f"it exists and {owner}. Rename it, or set take_ownership: true.")

    def _served(self, context: Context, refs: list[Ref], staying: set[Ref]) -> Iterator[tuple[Resource, Ref, Json]]:
        """In the version that is served today, since a stored manifest can name one that is long gone."""
        discovery = context.cluster.discovery
        for ref in refs:
            resource = discovery.served(ref.group_kind)
            if not resource and discovery.is_unreadable(ref.group):
                raise KubeplanError(f"{ref} has left the release, but its API is unavailable. Check its APIService.")
            if not resource:
                continue
            # A chart can give a namespace to an object that has none.
            real = ref if resource.namespaced else ref._replace(namespace="")
            if self._placed(real) not in staying:
                yield resource, real, self._bodies[ref]

    def _ref_of(self, body: Json) -> Ref:
        group = split_api_version(str(body.get("apiVersion")))[0]
        namespace, name = (str(dig(body, "metadata", key) or "") for key in ("namespace", "name"))
        return self._placed(Ref(group, str(body.get("kind")), namespace, name))

    def _placed(self, ref: Ref) -> Ref:
        """With a namespace, be its kind namespaced or not, so that an unchanged run need not ask which it is."""
        return ref._replace(namespace=ref.namespace or self._release[0])


def _is_kept(obj: Json) -> bool:
    return str(dig(obj, "metadata", "annotations", KEEP_POLICY)).strip().lower() == "keep"
