"""Checks that k8s_managed's options fit together, and turns them into the engine's."""

from __future__ import annotations

import re
from dataclasses import replace

from .._core.errors import KubeplanError
from .._core.selectors import label_filter
from .._core.values import Json, clone
from .._model.options import DeletionOptions, DesiredState, InputOptions, Mode, Options, OwnershipOptions, Validation
from .._pipeline.options import pipeline_options
from .._pipeline.run import Run
from .compat import marks_new_objects

_INPUTS = ("resource_definition", "src", "template", "kustomize")
# Each of these narrows what a task deletes.
_NARROWING = (*_INPUTS, "kind", "name", "label_selectors", "bundle")
_BUNDLE_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?")


def wait_condition_of(params: Json) -> Json | None:
    return params["wait_condition"] if (params["wait_condition"] or {}).get("type") else None


def has_input(params: Json) -> bool:
    return any(params[option] is not None for option in _INPUTS)


def managed_options(params: Json, run: Run) -> Options:
    _check_combinations(params)
    shared = pipeline_options(params, run.check_mode)
    state = DesiredState(params["state"])
    lets_go = state in (DesiredState.ABSENT, DesiredState.RELEASED)
    deletion = _deletion(shared.deletion, params, lets_go, run.repeats_bundle)
    if deletion.delete_all or (lets_go and deletion.prune):
        _refuse_blanks(params)
    return replace(
        shared,
        state=state,
        input=_input(params, lets_go),
        ownership=_ownership(shared.ownership, params),
        deletion=deletion,
        rollout=replace(
            shared.rollout,
            continue_on_error=params["continue_on_error"],
            restart_on_change=shared.rollout.restart_on_change and state is DesiredState.PRESENT,
        ),
        waiting=replace(
            shared.waiting,
            enabled=params["wait"],
            timeout=params["wait_timeout"],
            sleep=params["wait_sleep"],
            condition=wait_condition_of(params),
        ),
    )


def _input(params: Json, lets_go: bool) -> InputOptions:
    validate = None if lets_go else params["validate"]
    return InputOptions(
        api_version=params["api_version"],
        kind=params["kind"],
        name=params["name"],
        namespace=params["namespace"],
        generate_name=params["generate_name"],
        overrides=params["set"] or {},
        append_hash=params["append_hash"],
        label_selectors=tuple(params["label_selectors"] or ()),
        validation=Validation(bool(validate["fail_on_error"]), validate["strict"]) if validate else None,
    )


def _ownership(shared: OwnershipOptions, params: Json) -> OwnershipOptions:
    mode = _mode(params)
    server_side = params["server_side_apply"] if mode is Mode.MANAGED else None
    unforced = bool(server_side and not server_side["force_conflicts"] and not params["conflicts"])
    asks_for_merge = mode is Mode.MERGE and (params["apply"] is False or params["merge_type"])
    return replace(
        shared,
        mode=mode,
        merge_types=tuple(params["merge_type"] or ("strategic-merge", "merge")) if asks_for_merge else (),
        json_patch=tuple(params["json_patch"] or ()),
        field_manager=server_side["field_manager"] if server_side else params["field_manager"],
        adopt=params["adopt"] and params["state"] == "present",
        conflicts=params["conflicts"] or ("fail" if unforced else "take"),
        conflicts_with_anyone=unforced,
        server_side_apply=bool(server_side),
        marks_new_objects=marks_new_objects(params),
        supersedes=params["apply"] is True,
    )


def _deletion(shared: DeletionOptions, params: Json, lets_go: bool, repeats_bundle: bool) -> DeletionOptions:
    named = has_input(params) or params["name"]
    picked = "all" if params["delete_all"] else "selected" if params["label_selectors"] else None
    return replace(
        shared,
        bundle=params["bundle"] if params["state"] != "patched" else None,
        repeats_bundle=repeats_bundle,
        # Deleting some objects of a bundle by name never takes the others.
        prune=bool(params["bundle"]) and (not (named or params["kind"]) if lets_go else params["prune"]),
        delete_all=picked if lets_go and params["kind"] and not named else None,
        delete_options=clone(params["delete_options"] or {}, keep_nulls=False),
    )


def _refuse_blanks(params: Json) -> None:
    """A variable that turns out to be null or empty is no request to take everything."""
    for option in _NARROWING:
        if option in params.get("_null", ()) or params[option] in ("", []):
            raise KubeplanError(
                f"{option.removeprefix('resource_')} is empty, which would widen state: {params['state']} to more "
                "objects. Give it a value or, if all of them are meant, leave the option out."
            )


def _mode(params: Json) -> Mode:
    if params["json_patch"] is not None:
        return Mode.JSON_PATCH
    if params["state"] == "patched":
        return Mode.MERGE
    if params["apply"]:
        return Mode.MANAGED
    if params["force"]:
        return Mode.OVERWRITE
    return Mode.MERGE if params["apply"] is False or params["merge_type"] else Mode.MANAGED


def _check_combinations(params: Json) -> None:
    given = [option for option in _INPUTS if params[option] is not None]
    state, bundle = params["state"], params["bundle"]
    lets_go = state in ("absent", "released")
    exclusive = "parameters are mutually exclusive: "
    # Playbooks that were written for kubernetes.core compare the whole message.
    no_kind = (
        "'kind' option is required to specify the resource type." if params["compat"] else "delete_all needs kind."
    )
    faults = [
        (len(given) > 1, exclusive + "|".join(given)),
        (params["name"] and params["generate_name"], exclusive + "name|generate_name"),
        (params["apply"] and params["merge_type"], exclusive + "merge_type|apply"),
        (params["json_patch"] is not None and state != "patched", "json_patch needs state: patched."),
        (params["json_patch"] is not None and params["set"], "set has no effect on a json_patch. Add an operation."),
        (params["prune"] and not bundle and state == "present", "prune needs bundle, which names the set to prune."),
        (
            params["prune"] and state == "present" and not given and set(_INPUTS) & set(params.get("_null", ())),
            "The input is null, so prune would delete the rest of the bundle. Give it a value, or leave it out.",
        ),
        (bundle is not None and not _BUNDLE_NAME.fullmatch(bundle), "bundle takes lower-case letters, digits, - and ."),
        (params["delete_all"] and lets_go and not (given or params["kind"]), no_kind),
        (
            lets_go and bundle and params["label_selectors"] and not (given or params["kind"]),
            "label_selectors cannot pick from a whole bundle. Give kind too, or remove label_selectors.",
        ),
        (min(params["wait_timeout"], params["wait_sleep"]) < 0, "wait_timeout and wait_sleep may not be negative."),
        (
            not (given or params["kind"] or (bundle and lets_go)),
            "There is nothing to manage. Give definition, src, template, kustomize, or kind and name.",
        ),
    ]
    for is_fault, message in faults:
        if is_fault:
            raise KubeplanError(message)
    label_filter(params["label_selectors"] or ())
