"""Turns the server's refusals into messages that name the file, the object, the field and a remedy."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..._cluster.answers import ApiError
from ..._core.errors import KubeplanError
from ..._core.objects import Ref
from ..._core.paths import Path, parse_path, printable
from ..._core.values import Json, clone, dig
from ..._model.manifest import Manifest
from ..._schema.validate import Problem, validate
from ..context import Context
from .dependencies import awaits_a_change, awaits_a_handover, may_consult_others

# A refusal's field and reason. Its message is left out, since that quotes values.
Fault = tuple[str, str]

_LONGEST_VALUE = 80
_LONGEST_MESSAGE = 600
_QUOTED_VALUE = re.compile(
    r'((?:Invalid|Unsupported|Duplicate) value|Not found): ("(?:[^"\\]|\\.)*"|[^:{\[]*[{\[].*[}\]]|[^:]*)(?=: |$)', re.S
)
_GO_VALUE = re.compile(r"got &?(?:value\.valueUnstructured)?\{.*", re.S)
_MALFORMED = re.compile("typed patch object|strict decoding error|cannot unmarshal|cannot be handled as")
# How admission says that something which a Pod names does not exist.
_NOT_FOUND = {
    ("", "ServiceAccount"): re.compile(r'serviceaccount "([^"]+)" not found'),
    ("scheduling.k8s.io", "PriorityClass"): re.compile(r"no PriorityClass with name (\S+) was found"),
    ("node.k8s.io", "RuntimeClass"): re.compile(r'RuntimeClass "([^"]+)" not found'),
}
_NAMESPACE_POLICY = re.compile("violates PodSecurity|(exceeded|failed) quota|(usage|ratio) per ")
_WEBHOOK_SERVICE = re.compile(r"https://([\w-]+)\.([\w-]+)\.svc")


def faults_in(error: ApiError) -> set[Fault]:
    """What the server's own validation found. A policy's veto is none of it, whatever it says."""
    causes = error.causes if error.status == 422 and not error.is_from_admission else []
    return {(cause.get("field") or "", cause.get("reason") or "") for cause in causes}


def cause_path(cause: Json) -> Path:
    field = cause.get("field") or ""
    try:
        return () if field in ("patch", "<nil>") else parse_path(field)
    except KubeplanError:
        return ()


def explain(context: Context, manifest: Manifest, error: ApiError, causes: list[Json] | None = None) -> KubeplanError:
    details = {"object": str(manifest.ref), **error.details}
    sensitive = context.secrets.covers(manifest.body)
    if error.is_bad_input and _MALFORMED.search(error.message) and (schema := context.schema(manifest.resource)):
        problems = validate(clone(manifest.body, keep_nulls=False), schema)
        if any(problem.code in ("unknown", "type", "duplicate") for problem in problems):
            return problems_error(manifest, [problem for problem in problems if problem.code != "required"], details)
    if causes := causes or [c for c in error.causes if c.get("field") and not error.is_from_admission]:
        lines = [manifest.describe(_tidy(c.get("message") or "", sensitive), cause_path(c)) for c in causes]
        return KubeplanError("\n- ".join(lines), **details)
    problem = _tidy(str(error), sensitive)
    if is_missing_namespace(error):
        problem = f"{error.message}. Add the Namespace to the input, or create it first."
    elif missing := missing_prerequisite(manifest, error):
        problem = f"it needs {missing}, which does not exist. Add that to the input, or create it first."
    elif error.is_not_permitted:
        problem += " Grant that permission, or use another account."
    elif error.is_webhook_down:
        problem += " Check the webhook's Pods; with wait: true the write is retried until wait_timeout."
    return KubeplanError(manifest.describe(problem), **details)


def problems_error(manifest: Manifest, problems: Iterable[Problem], details: Json | None = None) -> KubeplanError:
    lines = [manifest.describe(printable(problem.message), problem.path) for problem in problems]
    return KubeplanError("\n- ".join(lines), **(details or {"object": str(manifest.ref)}))


def _tidy(message: str, sensitive: bool) -> str:
    """Without quoted values that are sensitive or too long to read."""

    def shorten(match: re.Match[str]) -> str:
        return match[1] if sensitive or len(match[2]) > _LONGEST_VALUE else match[0]

    message = _GO_VALUE.sub("got another type", _QUOTED_VALUE.sub(shorten, message))
    message = printable(" ".join(message.split()))
    # A cut could leave half of a value, which scrubbing would no longer recognise.
    return message if sensitive or len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."


def is_missing_namespace(error: ApiError) -> bool:
    return error.status == 404 and error.subject.get("kind") == "namespaces"


def missing_prerequisite(manifest: Manifest, error: ApiError) -> Ref | None:
    """The object whose absence the refusal is about."""
    ref = manifest.ref
    kind, name = (dig(manifest.body, "roleRef", key) for key in ("kind", "name"))
    # The server words this as if the binding itself were missing.
    if error.status == 404 and manifest.resource.built_in and name and error.subject.get("name") == name:
        return None if is_missing_namespace(error) else Ref(ref.group, kind, ref.namespace * (kind == "Role"), name)
    for (group, kind), wording in _NOT_FOUND.items():
        if error.status == 403 and (found := wording.search(error.message)):
            return Ref(group, kind, "" if group else ref.namespace, found[1])
    return None


def unverified_warnings(manifest: Manifest, error: ApiError) -> tuple[str, ...]:
    if error.is_webhook_down:
        cause = "a webhook is not answering"
    elif error.is_dry_run_refused:
        cause = "a webhook refuses dry runs" if error.is_from_admission else error.message
    elif may_consult_others(error) and not (
        missing_prerequisite(manifest, error) or _NAMESPACE_POLICY.search(error.message)
    ):
        cause = "the server refuses it until another object of this run is written"
    else:
        return ()
    return (f"{manifest.ref} was checked against its schema only, since {cause}.",)


def _crd_was_just_declared(context: Context, manifest: Manifest) -> bool:
    """The server takes a moment to serve a CRD's new schema."""
    resource = manifest.resource
    return not resource.built_in and bool(
        context.earlier.declarations(resource.crd_ref, context.options.ownership.field_manager)
    )


def waits_for_the_plan(context: Context, manifest: Manifest, error: ApiError) -> bool:
    """Whether the server refused a dry run for want of something that this run has yet to make."""
    if error.is_webhook_down:
        service = _WEBHOOK_SERVICE.search(error.message)
        backend = Ref("", "Service", service[2], service[1]) if service else None
        return context.options.waiting.enabled or (
            backend is not None and (backend in context.facts.inputs or context.is_pending(backend))
        )
    if context.planned_schema(manifest.resource) and not error.is_from_admission:
        return error.is_bad_input or error.status == 404
    if _MALFORMED.search(error.message) and _crd_was_just_declared(context, manifest):
        return True
    if error.status == 403 and _NAMESPACE_POLICY.search(error.message):
        return context.changes_policy_of(manifest.ref.namespace)
    if awaits_a_change(context, manifest, error) or awaits_a_handover(context, manifest, error):
        return True
    # A controller makes each Namespace's default account a moment after the Namespace.
    missing = missing_prerequisite(manifest, error)
    return bool(
        missing and (context.is_pending(missing) or (missing.kind, missing.name) == ("ServiceAccount", "default"))
    )
