"""From documents to manifests: each with its kind resolved, its name settled and its content cleaned."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace

from .._cluster.discovery import UnknownKindError
from .._cluster.resources import Resource, is_path_segment, resources_of_crd
from .._core.errors import KubeplanError, combine
from .._core.objects import BUILT_IN_GROUPS, CRD, SECRET, WAVE_PATH, Ref, split_api_version, wave_in
from .._core.paths import Path, format_path, printable
from .._core.selectors import label_filter
from .._core.values import Json, clone, dig
from .._manifests.cleaning import cleaned, identity_problems, name_hash, text_map_problems
from .._manifests.documents import Document
from .._manifests.overrides import apply_overrides
from .._model.manifest import Manifest
from .._model.options import DesiredState, Mode, Options
from .._model.plan import Skipped
from .context import Context

_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"


def prepare(context: Context, documents: Sequence[Document]) -> tuple[list[Manifest], list[Skipped], list[str]]:
    """The manifests, what is left out, and warnings."""
    options = context.options
    bodies = [document.body for document in documents]
    if options.input.overrides:
        bodies = [_filled(clone(body), options) for body in bodies]
        if errors := apply_overrides(bodies, options.input.overrides):
            raise combine(errors)
    # Under a merge, null removes a field. Otherwise it means "not declared".
    bodies = [_filled(clone(body, keep_nulls=options.ownership.mode is Mode.MERGE), options) for body in bodies]
    documents = [document._replace(body=body) for body, document in zip(bodies, documents)]
    preparer = _Preparer(context, documents)
    # One hook can run on several events.
    manifests: dict[object, Manifest] = {}
    skipped = []
    for position, document in enumerate(documents):
        try:
            prepared = preparer.prepare(document, position)
        except _FaultyInputError as error:
            prepared = Skipped(position, error=error)
        if isinstance(prepared, Skipped):
            skipped.append(prepared)
        elif prepared.traits.hook:
            manifests[position] = prepared
        elif (
            options.ownership.merge_types
            and prepared.ref in manifests
            and manifests[prepared.ref].body == prepared.body
        ):
            # Joined releases often repeat a Namespace, which kubernetes.core's merge lets pass.
            skipped.append(Skipped(position, prepared.ref, f"{prepared.ref} is listed twice."))
        elif options.ownership.helm_release and (first := manifests.get(prepared.ref)):
            # Helm 4 applies both, and the chart's user cannot remove one.
            manifests[prepared.ref] = prepared
            if first.body != prepared.body:
                preparer.warnings.append(
                    prepared.describe(f"it differs from the one in {first.origin.where()}, and wins.")
                )
            else:
                preparer.warnings.append(prepared.describe(f"the chart has it in {first.origin.where()} too."))
        elif first := manifests.get(prepared.ref):
            twice = prepared.error(f"listed twice; the first is at {first.origin.where()}. Remove one.")
            skipped.append(Skipped(position, prepared.ref, error=twice))
        else:
            manifests[prepared.ref] = prepared
    return list(manifests.values()), skipped, preparer.warnings


def _filled(body: Json, options: Options) -> Json:
    if not body.get("kind") and options.input.kind:
        body["kind"] = options.input.kind
    if body.get("metadata") is None:
        body["metadata"] = {}
    metadata = body["metadata"]
    if isinstance(metadata, dict):
        given = {"name": options.input.name, "namespace": options.input.namespace}
        given["generateName"] = None if metadata.get("name") else options.input.generate_name
        metadata.update({key: value for key, value in given.items() if value and metadata.get(key) in (None, "")})
    return body


class _FaultyInputError(KubeplanError):
    """One document's fault, as opposed to a failure to reach the cluster."""


class _Preparer:
    def __init__(self, context: Context, documents: Sequence[Document]) -> None:
        self._context = context
        self._options = context.options
        self._selected = label_filter(self._options.input.label_selectors)
        self._resources: dict[tuple[str, str | None], Resource] = {}
        self.warnings: list[str] = []
        crds = [document.body for document in documents if document.body.get("kind") == CRD[1]]
        self._input_kinds = [resource for crd in crds for resource in resources_of_crd(crd)]

    def prepare(self, document: Document, position: int) -> Manifest | Skipped:
        body = document.body
        self._refuse(document, list(identity_problems(body)))
        resource = self._resolve(document)
        if resource is None:
            return Skipped(position)
        body.update(apiVersion=resource.api_version, kind=resource.kind, metadata=body.get("metadata") or {})
        self._context.secrets.learn_from(body)
        names_only = self._options.lets_go and not document.traits.hook
        if not names_only:
            self._refuse(document, list(text_map_problems(body)))
            if dig(body, *WAVE_PATH) is not None and wave_in(body) is None:
                self._refuse(document, [(WAVE_PATH, 'must be an integer in quotes, such as "-1" or "10".')])
        from_context = resource.namespaced and not body["metadata"].get("namespace")
        ref = self._name(document, resource)
        self._context.secrets.declare(ref, body, document.traits.sensitive)
        manifest = Manifest(
            resource, ref, body, document.origin, position, document.traits, wave_in(body), from_context
        )
        if names_only:
            return manifest
        if not self._selected(body["metadata"].get("labels") or {}):
            return Skipped(position, ref, f"resource {_kubernetes_core_label(ref)} filtered by label_selectors.")
        return replace(manifest, body=cleaned(body, resource.has_status))

    def _name(self, document: Document, resource: Resource) -> Ref:
        metadata = document.body["metadata"]
        if not resource.namespaced:
            metadata.pop("namespace", None)
        elif not metadata.get("namespace"):
            metadata["namespace"] = self._context.cluster.settings.namespace
        key = (
            "name"
            if metadata.get("name") or (self._options.state is not DesiredState.PRESENT and not document.traits.hook)
            else "generateName"
        )
        if not metadata.get(key) and key == "generateName" and "get" not in resource.verbs:
            # A review is answered and never stored, so it has no name.
            return Ref(*resource.group_kind, metadata.get("namespace", ""), "")
        if not metadata.get(key):
            self._refuse(document, [(("metadata", "name"), "missing. Set it in the manifest, or with name.")])
        if self._options.input.append_hash and resource.group_kind in (SECRET, ("", "ConfigMap")):
            metadata[key] += f"-{name_hash(document.body)}"
        unusable = [k for k in (key, "namespace") if k in metadata and not is_path_segment(metadata[k])]
        self._refuse(document, [(("metadata", k), "may not be '.' or '..', or hold '/' or '%'.") for k in unusable])
        name = metadata[key]
        if key == "generateName":
            # Chosen here, not by the server, so that a create whose answer is lost can be repeated safely.
            name = name[:58] + "".join(random.SystemRandom().choices(_SUFFIX_LETTERS, k=5))
        return Ref(*resource.group_kind, metadata.get("namespace", ""), name)

    def _resolve(self, document: Document) -> Resource | None:
        kind, written = document.body.get("kind"), document.body.get("apiVersion")
        if not kind:
            self._refuse(document, [(("kind",), "missing. Set it in the manifest, or with kind.")])
        key = (str(kind), written or None)
        if key not in self._resources:
            try:
                self._resources[key] = self._look_up(*key)
            except UnknownKindError as error:
                if self._options.state is not DesiredState.PRESENT and self._is_gone(*key):
                    return None
                group, version = split_api_version(written or "")
                if document.traits.hook and document.traits.follows_a_program and group not in BUILT_IN_GROUPS:
                    return Resource(group, version, key[0], plural="", namespaced=True, verbs=())
                self._refuse(document, [(("kind",), str(error))])
            except KubeplanError as error:
                if not error.details.get("kind"):
                    raise
                self._refuse(document, [(("kind",), str(error))])
        if "status" in document.body and not self._resources[key].built_in:
            # Whether status is content depends on the CRD as it is now, not as it was cached.
            self._context.cluster.discovery.refresh()
            return self._look_up(*key)
        return self._resources[key]

    def _look_up(self, kind: str, written: str | None) -> Resource:
        api_version = written or self._options.input.api_version
        planned = self._input_kinds if self._options.state is DesiredState.PRESENT else []
        if kind == "Kustomization" and written and written.startswith("kustomize.config.k8s.io/"):
            raise UnknownKindError("a kustomization is not a manifest. Pass the output of `kubectl kustomize`.")
        discovery = self._context.cluster.discovery
        if written:
            return discovery.resolve(kind, written, planned)
        return discovery.resolve_option(kind, api_version, planned)

    def _is_gone(self, kind: str, written: str | None) -> bool:
        """Whether no object of an unknown kind can exist, as after its CRD was deleted. A typo is still an error."""
        group = split_api_version(written or self._options.input.api_version or "")[0]
        discovery = self._context.cluster.discovery
        if group in BUILT_IN_GROUPS or discovery.is_unreadable(group):
            return False
        siblings = [resource for resource in discovery.resources() if resource.group == group]
        if any(resource.answers_to(kind) for resource in siblings):
            return False
        if not any(resource.group_kind == (group, kind) for resource in self._input_kinds):
            self.warnings.append(printable(f"The cluster has no kind {kind} in {group}, and so no such object."))
        return True

    def _refuse(self, document: Document, problems: list[tuple[Path, str]]) -> None:
        if not problems:
            return
        names = (document.body.get("kind"), dig(document.body, "metadata", "name"))
        label = printable(" ".join(name for name in names if isinstance(name, str)))
        lines = [(document.origin.where(path), label, format_path(path), problem) for path, problem in problems]
        raise _FaultyInputError("\n- ".join(": ".join(filter(None, line)) for line in lines), object=label)


def _kubernetes_core_label(ref: Ref) -> str:
    """Worded as kubernetes.core words it, since playbooks test for the text."""
    namespace = f",namespace={ref.namespace}" if ref.namespace else ""
    return printable(f"'kind={ref.kind},name={ref.name}{namespace}'")
