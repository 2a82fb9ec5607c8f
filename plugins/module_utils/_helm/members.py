"""Which objects are a release's: those of its stored manifests and of its leftovers that nobody else has taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from .._cluster.reading import read_objects
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import MANAGED_BY_PATH, PART_OF_PATH, Ref, namespace_ref, ref_of, split_api_version, wave_in
from .._core.paths import printable
from .._core.values import Json, dig
from .._deletion.guards.keep_policy import KEEP_POLICY
from .._manifests.documents import Document
from .._model.manifest import Manifest
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.step import Step
from .._plan.context import Context
from .._sources.texts import is_blank
from .contents import MANAGER_MARK, Contents, is_kept, release_of
from .request import Request

_ONCE_DEPLOYED = ("deployed", "superseded", "uninstalling")


class Members:
    def __init__(self, request: Request, stored: Sequence[Contents], leftovers: Sequence[Document]) -> None:
        """`stored` are the revisions whose objects can be on the cluster, oldest first."""
        self._request = request
        self._release = (request.namespace, request.name)
        self._uninstalling = request.uninstalls
        self.warnings: list[str] = []
        # A revision that failed may never have made its objects, so only a namesake's marks can tell of those.
        self.deployed = [each for each in stored[:1] if each.release["info"].get("status") in _ONCE_DEPLOYED]
        self._known = self._by_ref([*leftovers, *(document for each in stored for document in each.objects)])
        self._deployed = self._by_ref(document for each in self.deployed for document in each.objects)
        self._stored = stored
        # Those that have left the manifest and still exist, unless the chart or a person has said to keep them.
        self._departed: dict[Ref, Document] = {}

    def open(self, context: Context, _manifests: Sequence[Manifest]) -> Context:
        return context if self._uninstalling else context.knowing(in_use=frozenset([namespace_ref(self._release[0])]))

    def is_member(self, live: Json) -> bool:
        """As with Helm, an object of the deployed manifest stays a member without its marks, unless it is taken."""
        if release_of(live)[1]:
            return release_of(live) == self._release
        is_taken = dig(live, *PART_OF_PATH) or (dig(live, *MANAGED_BY_PATH) and dig(live, *MANAGER_MARK) != "Helm")
        return not is_taken and self._placed(ref_of(live)) in self._deployed

    def is_ours(self, _live: Json) -> bool:
        return True

    def departed(self, context: Context, declared: set[Ref]) -> list[Manifest]:
        # An object that has become a hook is replaced as one.
        staying = set(map(self._placed, declared if self._uninstalling else {*declared, *context.facts.inputs}))
        wanted = list(self._served(context, [ref for ref in self._known if ref.name and ref not in staying], staying))
        readings, found = read_objects(context.cluster, [(kind, ref) for kind, ref, _document in wanted]), []
        for resource, ref, document in wanted:
            live = readings[ref]
            if isinstance(live, KubeplanError):
                raise KubeplanError(f"{ref} has left the release, and cannot be read: {live}", **live.details)
            if not live:
                continue
            if self.is_member(live) and not (is_kept(live) or is_kept(document.body)):
                self._departed[self._placed(ref)] = document
            if is_kept(document.body) and not is_kept(live):
                self.warnings.append(f"{ref} is kept: the chart gave it {KEEP_POLICY}: keep.")
            elif self._is_blank(document.origin.name):
                self.warnings.append(
                    printable(f"{ref} is kept, since {document.origin.name} holds nothing at all. ")
                    + "If it is meant to go, delete that file, or put a comment in it."
                )
            else:
                found.append(Manifest(resource, ref, live, wave=wave_in(live)))
        return found

    def _is_blank(self, template: str) -> bool:
        renderer = self._request.renderer
        data = renderer.chart.files.get(template.partition("/")[2]) if renderer else None
        return data is not None and is_blank(data.decode(errors="replace"))

    def left_by(self, applied: Applied, undone: Applied | None, in_effect: Sequence[Contents]) -> list[Document]:
        """The members that exist after the run, and that none of the revisions `in_effect` has."""
        left = dict(self._departed)
        for run in filter(None, (applied, undone)):
            for step in filter(_is_of_the_manifest, run.plan.steps):
                outcome = run.outcomes.get(step)
                if step.removes and (not outcome or outcome.took_effect):
                    left.pop(self._placed(step.ref), None)
                elif not step.removes and (step.live or not outcome or outcome.took_effect or outcome.uncertain):
                    left.setdefault(self._placed(step.ref), Document(step.manifest.body, step.manifest.origin))
        named = {ref for each in in_effect for ref in self._by_ref(each.objects)}
        anywhere = {ref._replace(namespace="") for ref in named}
        return [
            document
            for ref, document in left.items()
            # A chart can give a namespace to an object that has none.
            if not (ref in named or (ref._replace(namespace="") in anywhere and not ref_of(document.body).namespace))
            and not is_kept(document.body)
        ]

    def all_known(self, plan: Plan) -> list[Document]:
        """Whatever may be a member, when it is not known how far the run has come."""
        return [*self._departed.values(), *self.left_by(Applied(plan), None, [])]

    def ownership_conflicts(self, context: Context, plan: Plan) -> Iterator[KubeplanError]:
        """An error for each existing object that the plan would take from another owner."""
        for step in filter(_is_of_the_manifest, plan.steps):
            if not step.live or step.removes or self.is_member(step.live) or context.other_units.give_up(step.live):
                continue
            namespace, name = release_of(step.live)
            # One that has only lost its annotations has drifted.
            if name or not (self._placed(step.ref) in self._deployed or self._was_a_hook(step.live)):
                owner = printable(f"belongs to the release {namespace}/{name}") if name else "is not this release's"
                yield step.manifest.error(f"it exists and {owner}. Rename it, or set take_ownership: true.")

    def _was_a_hook(self, live: Json) -> bool:
        hooks = self._by_ref(document for each in self._stored for _hook, document in each.hooks)
        return bool(dig(live, "metadata", "annotations", "helm.sh/hook")) and self._placed(ref_of(live)) in hooks

    def _by_ref(self, documents: Iterable[Document]) -> dict[Ref, Document]:
        return {self._ref_of(document.body): document for document in documents}

    def _served(self, context: Context, refs: list[Ref], staying: set[Ref]) -> Iterator[tuple[Resource, Ref, Document]]:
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
                yield resource, real, self._known[ref]

    def _ref_of(self, body: Json) -> Ref:
        group = split_api_version(str(body.get("apiVersion")))[0]
        namespace, name = (str(dig(body, "metadata", key) or "") for key in ("namespace", "name"))
        return self._placed(Ref(group, str(body.get("kind")), namespace, name))

    def _placed(self, ref: Ref) -> Ref:
        """With a namespace, be its kind namespaced or not, so that an unchanged run need not ask which it is."""
        return ref._replace(namespace=ref.namespace or self._release[0])


def _is_of_the_manifest(step: Step) -> bool:
    manifest = step.manifest
    return not (step.hook or step.incidental or manifest.traits.prerequisite) and bool(
        manifest.body["metadata"].get("name")
    )
