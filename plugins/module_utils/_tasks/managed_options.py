"""Checks that k8s_managed's options fit together, and turns them into the engine's."""

from __future__ import annotations

import re

from .._core.errors import KubeplanError
from .._core.paths import Path, parse_path
from .._core.selectors import label_filter
from .._core.values import Json, clone
from .._model.options import Mode, Options, Validation

_INPUTS = ("resource_definition", "src", "template")
_BUNDLE_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?")


def paths_of(params: Json, option: str) -> tuple[Path, ...]:
    return tuple(parse_path(text, option) for text in params[option] or ())


def wait_condition_of(params: Json) -> Json | None:
    return params["wait_condition"] if (params["wait_condition"] or {}).get("type") else None


def has_input(params: Json) -> bool:
    return any(params[option] is not None for option in _INPUTS)


def managed_options(params: Json, check_mode: bool) -> Options:
    _check_combinations(params)
    mode = _mode(params)
    server_side = params["server_side_apply"] if mode is Mode.MANAGED else None
    unforced = bool(server_side and not server_side["force_conflicts"] and not params["conflicts"])
    named = has_input(params) or params["name"]
    absent = params["state"] == "absent"
    picked = "all" if params["delete_all"] else "selected" if params["label_selectors"] else None
    merges_as_peer = mode is Mode.MERGE and (params["apply"] is False or params["merge_type"])
    validate = params["validate"]
    return Options(
        state=params["state"],
        mode=mode,
        check_mode=check_mode,
        api_version=params["api_version"],
        kind=params["kind"],
        name=params["name"],
        namespace=params["namespace"],
        generate_name=params["generate_name"],
        overrides=params["set"] or {},
        append_hash=params["append_hash"],
        label_selectors=tuple(params["label_selectors"] or ()),
        validation=Validation(bool(validate["fail_on_error"]), validate["strict"]) if validate and not absent else None,
        continue_on_error=params["continue_on_error"],
        field_manager=server_side["field_manager"] if server_side else params["field_manager"],
        adopt=params["adopt"] and params["state"] == "present",
        keep_undeclared=params["undeclared"] == "keep",
        hand_managers=tuple(params["hand_managers"] or ()),
        ignore_fields=paths_of(params, "ignore_fields"),
        conflicts=params["conflicts"] or ("fail" if unforced else "take"),
        conflicts_with_anyone=unforced,
        supersedes=params["apply"] is True,
        on_immutable=params["on_immutable"],
        merge_types=tuple(params["merge_type"] or ("strategic-merge", "merge")) if merges_as_peer else (),
        json_patch=tuple(params["json_patch"] or ()),
        bundle=params["bundle"] if params["state"] != "patched" else None,
        # Deleting some objects of a bundle by name never takes the others.
        prune=bool(params["bundle"]) and (not (named or params["kind"]) if absent else params["prune"]),
        prune_data=params["prune_data"],
        delete_all=picked if absent and params["kind"] and not named else None,
        delete_options=clone(params["delete_options"] or {}, keep_nulls=False),
        expect_plan=None if params["expect_plan"] is None else tuple(params["expect_plan"]),
        wait=params["wait"],
        wait_timeout=params["wait_timeout"],
        wait_sleep=params["wait_sleep"],
        wait_condition=wait_condition_of(params),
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
    state, bundle, manager = params["state"], params["bundle"], params["field_manager"]
    exclusive = "parameters are mutually exclusive: "
    faults = [
        (len(given) > 1, exclusive + "|".join(given)),
        (params["name"] and params["generate_name"], exclusive + "name|generate_name"),
        (params["apply"] and params["merge_type"], exclusive + "merge_type|apply"),
        (params["json_patch"] is not None and state != "patched", "json_patch needs state: patched."),
        (params["json_patch"] is not None and params["set"], "set has no effect on a json_patch. Add an operation."),
        (params["prune"] and not bundle and state == "present", "prune needs bundle, which names the set to prune."),
        (bundle is not None and not _BUNDLE_NAME.fullmatch(bundle), "bundle takes lower-case letters, digits, - and ."),
        (params["delete_all"] and state == "absent" and not (given or params["kind"]), "delete_all needs kind."),
        (
            state == "absent" and bundle and params["label_selectors"] and not (given or params["kind"]),
            "label_selectors cannot pick from a whole bundle. Give kind too, or remove label_selectors.",
        ),
        (not (0 < len(manager) <= 120 and manager.isprintable()), "field_manager takes 1 to 120 printable characters."),
        (min(params["wait_timeout"], params["wait_sleep"]) < 0, "wait_timeout and wait_sleep may not be negative."),
        (
            not (given or params["kind"] or (bundle and state == "absent")),
            "There is nothing to manage. Give definition, src, template, or kind and name.",
        ),
    ]
    for is_fault, message in faults:
        if is_fault:
            raise KubeplanError(message)
    label_filter(params["label_selectors"] or ())
