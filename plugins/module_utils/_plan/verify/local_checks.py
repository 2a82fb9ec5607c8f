"""Validates an object that the server cannot dry-run as it stands."""

from __future__ import annotations

import re
from typing import Any

from ..._cluster.answers import ApiError
from ..._cluster.resources import CRDS
from ..._cluster.writes import Author
from ..._core.objects import CRD
from ..._core.paths import remove_all, value_at
from ..._core.values import Json, canonical, dig, same
from ..._model.manifest import Manifest
from ..._model.options import DesiredState
from ..._model.step import Verified
from ..._schema.defaults import with_defaults
from ..._schema.validate import validate
from ..context import Context
from .refusals import explain, problems_error

_PROBE_GROUP = "probe.kubeplan.invalid"
_PROBED_FIELD = re.compile(r"openAPIV3Schema\.properties\[spec\]\.default(.*)")


def check_locally(context: Context, manifest: Manifest, obj: Json, live: Json | None = None) -> Verified:
    """Raises what the schema finds wrong with `obj`, and says how far it was verified."""
    schema = context.schema(manifest.resource)
    if not schema:
        return Verified.NONE
    # The server lets an update keep a value that has become invalid since it was stored.
    problems = validate(obj, schema)
    stored = validate(live, schema) if live and problems else []
    problems = [p for p in problems if p not in stored or not same(value_at(obj, p.path), value_at(live, p.path))]
    if not context.options.strict_fields:
        problems = [problem for problem in problems if problem.code not in ("unknown", "duplicate")]
    if problems:
        raise problems_error(manifest, problems)
    if context.planned_schema(manifest.resource):
        _check_rules(context, manifest, obj, schema)
    return Verified.SCHEMA


def check_on_request(context: Context, manifest: Manifest) -> list[str]:
    """The `validate` option: returns warnings, and drops the unknown fields that it tolerates."""
    validation, schema = context.options.input.validation, context.schema(manifest.resource)
    if not (validation and schema):
        return []
    problems = validate(manifest.body, schema)
    if context.options.state is DesiredState.PATCHED:
        problems = [problem for problem in problems if problem.code != "required"]
    reported = [problem for problem in problems if validation.strict or problem.code != "unknown"]
    if reported and validation.fail_on_error:
        error = problems_error(manifest, reported)
        error.details["fatal"] = True
        raise error
    for problem in problems:
        if problem.code == "unknown":
            remove_all(manifest.body, problem.path)
    return [manifest.describe(f"validation error: {problem.message}", problem.path) for problem in reported]


def _check_rules(context: Context, manifest: Manifest, obj: Json, schema: Json) -> None:
    """Has the server run a planned CRD's CEL rules: it validates a schema's default as it would a resource."""
    spec_schema = dig(schema, "properties", "spec")
    spec = with_defaults(obj, schema).get("spec")
    if spec is None or not spec_schema or "x-kubernetes-validations" not in canonical(spec_schema):
        return
    root = {"type": "object", "properties": {"spec": {**_plain(spec_schema), "default": spec}}}
    probe = {
        "apiVersion": CRDS.api_version,
        "kind": CRD[1],
        "metadata": {"name": f"probes.{_PROBE_GROUP}"},
        "spec": {
            "group": _PROBE_GROUP,
            "scope": "Cluster",
            "names": {"kind": "Probe", "plural": "probes"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}],
        },
    }
    try:
        context.cluster.dry_run.create(CRDS, probe, Author(context.options.writer, strict=False), quiet=True)
    except ApiError as error:
        places = ((cause, _PROBED_FIELD.search(cause.get("field") or "")) for cause in error.causes)
        # Any other refusal is about the probe, not about the object.
        if causes := [{**cause, "field": f"spec{place[1]}"} for cause, place in places if place]:
            raise explain(context, manifest, error, causes) from None


def _plain(schema: Any) -> Any:
    """A schema without descriptions, and without the marks that resolving it added."""
    if not isinstance(schema, dict):
        return schema
    if schema.get("x-kubernetes-embedded-resource"):
        return {"type": "object", "x-kubernetes-embedded-resource": True, "x-kubernetes-preserve-unknown-fields": True}
    plain = {key: value for key, value in schema.items() if key != "description"}
    plain.update({key: _plain(schema[key]) for key in ("items", "additionalProperties") if key in schema})
    if "properties" in schema:
        plain["properties"] = {name: _plain(child) for name, child in schema["properties"].items()}
    return plain
