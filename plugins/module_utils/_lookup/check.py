"""What the `crd_validate` lookup answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._cluster.answers import ApiError
from .._cluster.discovery import UnknownKindError
from .._cluster.resources import Resource
from .._core.errors import listed
from .._core.objects import Ref, split_api_version
from .._core.parallel import run_all
from .._core.paths import Path, format_path, printable
from .._core.values import Json, dig
from .._manifests.documents import Document
from .._schema.validate import unchecked, validate
from .catalog import Catalog
from .dry_run import server_objections

_MOST_RULES_NAMED = 3
_MOST_CAVEATS = 10


@dataclass
class Verdict:
    """The problems of one manifest, and the rules that nothing could judge. Both hold (path, message)."""

    document: Document
    problems: list[tuple[str, str]] = field(default_factory=list)
    unchecked: list[tuple[str, str]] = field(default_factory=list)
    why_unchecked: str = ""

    @property
    def subject(self) -> str:
        body = self.document.body
        parts = (body.get("kind") or "object", dig(body, "metadata", "namespace"), dig(body, "metadata", "name"))
        return str(Ref("", *(str(part or "") for part in parts))).strip()

    def reject(self, path: Path, message: str) -> None:
        origin = self.document.origin
        self.problems.append((format_path(path), f"{message} ({origin.where(path)})" if origin.source else message))

    def entries(self, with_unchecked: bool) -> list[Json]:
        rules = [(path, f"not checked: {rule}") for path, rule in self.unchecked if with_unchecked]
        return [{"object": self.subject, "path": path, "message": message} for path, message in self.problems + rules]

    def caveat(self) -> str:
        rules = listed(
            (f"{rule} (at {path})" if path else rule for path, rule in self.unchecked), _MOST_RULES_NAMED, "; "
        )
        return printable(f"{self.subject}: some rules were not checked, since {self.why_unchecked}: {rules}")


def check_documents(catalog: Catalog, documents: Sequence[Document], dry_run: bool) -> list[Verdict]:
    limit = catalog.cluster.concurrency if catalog.cluster else 1
    return run_all(lambda document: _check(catalog, document, dry_run), documents, limit)


def caveats(verdicts: Sequence[Verdict]) -> list[str]:
    """What could not be checked, in few enough words for warnings."""
    doubtful = [verdict for verdict in verdicts if verdict.unchecked]
    lines = [verdict.caveat() for verdict in doubtful[:_MOST_CAVEATS]]
    if rest := doubtful[_MOST_CAVEATS:]:
        lines.append(f"{len(rest)} more objects were not fully checked. Set unchecked='list' to see all.")
    return lines


def _check(catalog: Catalog, document: Document, dry_run: bool) -> Verdict:
    verdict, body = Verdict(document), document.body
    resource = _resource(catalog, verdict)
    if resource is None:
        return verdict
    schema = catalog.schema(resource)
    for problem in validate(body, schema) if schema else ():
        verdict.reject(problem.path, problem.message)
    is_named = dig(body, "metadata", "name") or dig(body, "metadata", "generateName")
    if not is_named and not any(path in ("metadata", "metadata.name") for path, _message in verdict.problems):
        verdict.reject(("metadata", "name"), "required field is missing")
    rules = unchecked(body, schema) if schema else [((), "anything, for want of a schema")]
    obstacle = _obstacle_to_dry_run(catalog, resource, verdict, dry_run)
    if catalog.cluster and not obstacle:
        try:
            verdict.problems += server_objections(catalog.cluster, resource, body)
        except ApiError as error:
            obstacle = f"the dry run was refused ({str(error).rstrip('.')})"
    if obstacle:
        verdict.unchecked = [(format_path(path), rule) for path, rule in rules]
        verdict.why_unchecked = obstacle
    return verdict


def _obstacle_to_dry_run(catalog: Catalog, resource: Resource, verdict: Verdict, dry_run: bool) -> str | None:
    if catalog.cluster is None:
        return "there is no cluster to ask"
    if not dry_run:
        return "dry_run is off"
    if catalog.is_declared(resource):
        return "its CRD comes from the input, not from the cluster"
    if verdict.problems or not isinstance(verdict.document.body.get("metadata"), dict):
        return "it has other problems"
    return None if "create" in resource.verbs else "this kind cannot be created"


def _resource(catalog: Catalog, verdict: Verdict) -> Resource | None:
    body = verdict.document.body
    for key in ("apiVersion", "kind"):
        if not (body.get(key) and isinstance(body[key], str)):
            verdict.reject((key,), "must be a string" if body.get(key) else "required field is missing")
    if verdict.problems:
        return None
    try:
        resource = catalog.resolve(body["kind"], body["apiVersion"])
    except UnknownKindError as error:
        if catalog.knows_group(split_api_version(body["apiVersion"])[0]):
            verdict.reject(("kind",), str(error))
        else:
            verdict.unchecked.append(("", "the whole object"))
            verdict.why_unchecked = f"src has no CRD for {body['apiVersion']}"
        return None
    if resource.kind != body["kind"]:
        verdict.reject(("kind",), f"must be written {resource.kind}")
    return resource
