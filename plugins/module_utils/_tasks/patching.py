"""k8s_scale, k8s_json_patch, k8s_taint, k8s_rollback and k8s_service: options in, a k8s_managed task out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._cluster.client import Cluster
from .._core.errors import KubeplanError, combine
from .._core.objects import JOB, ref_of
from .._core.paths import format_path, printable
from .._core.values import Json, clone, dig, without
from .._model.options import Edit
from .._pipeline.run import Run
from .._pods.revisions import Undoing, previous_template, template_patch
from .._pods.scaling import Scaling, count_field, count_of
from .._pods.taints import Tainting
from .drop_in_specs import with_managed_defaults
from .managed import manage
from .managed_options import managed_options
from .manifest_input import read_input

# The return values that k8s_managed has for each object.
_OF_AN_OBJECT = ("result", "method", "duration")


def refuse_blanks(params: Json, *options: str) -> None:
    """A variable that turns out to be null or empty names no object, and must not come to mean all of them."""
    for option in options:
        if option in params.get("_null", ()) or (isinstance(params[option], str) and not params[option].strip()):
            raise KubeplanError(f"{option} is empty. Give it a value.")


def not_there(run: Run, message: str) -> Json:
    """What a preview has only planned has no controller at work, which might have made the object in a real run."""
    if not run.saw_plans:
        raise KubeplanError(message, status=404, error=404, reason="Not Found")
    warning = f"{message} Earlier tasks may bring it about, so the run can have a change that this preview lacks."
    return {"changed": False, "deferred": True, "warnings": [warning]}


def patch_json(params: Json, run: Run) -> Json:
    refuse_blanks(params, "kind", "name", "patch")
    result = manage(_compatible(params, state="patched", json_patch=params["patch"]), run)
    if result.get("failed"):
        return {**result, "msg": result["msg"].replace("json_patch", "patch")}
    if "method" in result:
        return result
    subject = printable(f"{params['kind']} {params['name']}")
    message = f"{subject}: Failed to retrieve requested object: not found. Check kind, name and namespace."
    return {"result": {}, **not_there(run, message)}


def manage_service(params: Json, run: Run) -> Json:
    refuse_blanks(params, "name", "namespace")
    fields = {("metadata", key): params[key] for key in ("name", "namespace")}
    fields.update({("spec", key): params[key] for key in ("type", "ports") if params[key]})
    overrides = {format_path(path): value for path, value in fields.items()}
    overrides.update({format_path(("spec", "selector", k)): v for k, v in (params["selector"] or {}).items()})
    merge_types = [name for name in params["merge_type"] or () if name != "json"]
    return manage(_compatible(params, api_version="v1", kind="Service", set=overrides, merge_type=merge_types), run)


def taint(params: Json, run: Run) -> Json:
    refuse_blanks(params, "name", "taints")
    given, adds = clone(params["taints"], keep_nulls=False), params["state"] == "present"
    for number, each in enumerate(given):
        if not each.get("key") or (adds and not each.get("effect")):
            raise KubeplanError(f"taints[{number}] needs a key{' and an effect' * adds}.")

    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": params["name"]}}
    result = _patched(
        {**params, "diff_format": "plan", "namespace": None}, run, [node], Tainting(given, adds, params["replace"])
    )
    if result.get("failed") or "method" in result:
        return result
    return {"result": {}, **not_there(run, f"Node '{printable(params['name'])}' has not been found. Check name.")}


def scale(params: Json, run: Run) -> Json:
    if params["replicas"] is None or params["replicas"] < 0:
        raise KubeplanError("replicas takes a number, from 0.")
    params = _with_first_manifest(with_managed_defaults(params), run)
    with run.connect(params) as cluster:
        found = _picked(cluster, params)
    if params["name"] and not found:
        subject = printable(f"{params['kind']} {params['name']}")
        message = f"Failed to retrieve requested object: {subject} was not found. Check kind, name and namespace."
        return {"result": {}, **not_there(run, message)}
    scalable = [obj for obj in found if count_of(obj) is not None]
    errors = [
        KubeplanError(f"Failed to retrieve the available count for {ref_of(obj)}: it has no spec.{count_field(obj)}.")
        for obj in found
        if count_of(obj) is None
    ]
    if errors and not (params["continue_on_error"] and len(found) > 1):
        raise combine(errors)

    scaling = Scaling(params["replicas"], params["current_replicas"], params["resource_version"])
    # A Job is ready only when it has ended, which is not what scaling it waits for.
    moving = [obj for obj in scalable if scaling.operations(obj) and ref_of(obj).group_kind != JOB]
    result = _patched({**params, "wait": params["wait"] and bool(moving)}, run, scalable, scaling)
    if warnings := list(filter(None, map(scaling.mismatch, scalable))):
        result["warnings"] = [*result.get("warnings", ()), *warnings]
    timing = {"duration": 0} if params["wait"] else {}
    if len(found) < 2:
        return {**timing, **result, **({} if found else {"result": {}})}
    each = [{**timing, **one} for one in _of_each_object(result)]
    tolerated = {"errors": [{"error": str(error), "failed": True} for error in errors]} if errors else {}
    return {**without(result, *_OF_AN_OBJECT), "results": each, **tolerated}


def roll_back(params: Json, run: Run) -> Json:
    with run.connect(params) as cluster:
        found = _picked(cluster, params)
        templates = {ref_of(workload): previous_template(cluster, workload) for workload in found}

    result = _patched({**params, "diff_format": "plan"}, run, found, Undoing(templates))
    lacking = [f"No rollout history found for resource {ref.kind}/{ref.name}" for ref, t in templates.items() if not t]
    if lacking:
        result["warnings"] = [*lacking, *result.get("warnings", ())]
    # What a preview has only planned has no history yet, and may be missing altogether.
    if run.saw_plans and (lacking or not found):
        result["deferred"] = True
    return {**without(result, *_OF_AN_OBJECT), "rollback_info": list(map(_rollback_info, _of_each_object(result)))}


def _rollback_info(one: Json) -> Json:
    if not one["changed"]:
        return {"changed": False}
    # From the result, where sensitive values are masked.
    body = template_patch(dig(one["result"], "spec", "template"))
    return {"changed": True, "method": "patch", "body": body, "resources": one["result"]}


def _compatible(params: Json, **overrides: object) -> Json:
    reveals = bool(params.get("_reveals_secrets"))
    return with_managed_defaults(params, compat="kubernetes.core", reveal_secrets=reveals, **overrides)


def _patched(params: Json, run: Run, objects: Sequence[Json], edit: Edit) -> Json:
    named = [
        {
            "apiVersion": obj["apiVersion"],
            "kind": obj["kind"],
            "metadata": {key: obj["metadata"].get(key) for key in ("name", "namespace")},
        }
        for obj in objects
    ]
    unused = dict.fromkeys(("name", "src", "label_selectors", "_input"))
    task = _compatible(params, **unused, state="patched", resource_definition=named, json_patch=[])
    options = managed_options(task, run)
    editing = replace(options, ownership=replace(options.ownership, edit=edit))
    return manage({**task, "return_objects": "always"}, run, editing)


def _of_each_object(result: Json) -> list[Json]:
    if "method" in result:
        return [{key: result[key] for key in ("changed", "diff", *_OF_AN_OBJECT) if key in result}]
    return dig(result, "result", "results") or []


def _with_first_manifest(params: Json, run: Run) -> Json:
    """What the first manifest of `resource_definition` or `src` says of its object wins over the options."""
    if params["resource_definition"] is None and params["src"] is None:
        refuse_blanks(params, "resource_definition", "src")
        return params
    given = read_input(params, run, managed_options(params, run))
    if given.errors or not given.documents:
        raise combine(given.errors or [KubeplanError("The manifest is empty. Name the object to scale.")])
    body = given.documents[0].body
    named = {"api_version": body.get("apiVersion"), "kind": body.get("kind")}
    named.update({key: dig(body, "metadata", key) for key in ("name", "namespace")})
    return {**params, **{option: str(value) for option, value in named.items() if value}}


def _picked(cluster: Cluster, params: Json) -> list[Json]:
    if not params["kind"]:
        raise KubeplanError("kind is missing. Give it, and name or label_selectors.")
    resource = cluster.discovery.resolve_option(params["kind"], params["api_version"])
    if params["name"]:
        found = cluster.get(resource, params["namespace"] or cluster.settings.namespace, params["name"])
        return [found] if found else []
    labels, fields = (",".join(params.get(option) or ()) for option in ("label_selectors", "field_selectors"))
    refuse_blanks(params, "namespace")
    if not (labels or fields):
        refuse_blanks(params, "name")
        if params["label_selectors"] is not None or "label_selectors" in params.get("_null", ()):
            raise KubeplanError(f"label_selectors is empty. To mean every {resource.kind}, leave the option out.")
        if not params["namespace"]:
            raise KubeplanError(f"Give name, label_selectors, or the namespace whose every {resource.kind} is meant.")
    return list(cluster.list(resource, params["namespace"] or "", labels, fields))
