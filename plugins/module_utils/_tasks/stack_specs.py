"""The argument specs of stack_managed and stack_lock, and the options of each unit with its defaults filled in."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .._core.errors import KubeplanError
from .._core.values import Json, without
from .helm_specs import HELM_SPEC, check_combinations, timeout_seconds
from .specs import CONNECTION_SPEC, MANAGED_SPEC, PIPELINE_SPEC

DEFAULT_PARALLEL = 16
NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?")

_TEXT = {"type": "str"}
_TEXTS = {"type": "list", "elements": "str"}
_OFF = {"type": "bool", "default": False}

# What the task sets for each unit that has such an option and leaves it out.
_DEFAULTS_SPEC: Json = {
    **without(PIPELINE_SPEC, "expect_plan", "expect_report"),
    "adopt": _OFF,
    "binary_path": _TEXT,
    "kube_version": _TEXT,
    "sensitive_values": _TEXTS,
    "take_ownership": _OFF,
    "wait": _OFF,
    "wait_sleep": MANAGED_SPEC["wait_sleep"],
    "wait_timeout": _TEXT,
}
# A unit adds to these, since a list of its own must not uncover what the task masks.
_ADDED_TO = ("sensitive_fields", "sensitive_values")
_TASK_ONLY = (*CONNECTION_SPEC, "expect_plan", "expect_report")

STACK_SPEC: Json = {
    **PIPELINE_SPEC,
    **{name: HELM_SPEC[name] for name in CONNECTION_SPEC},
    **_DEFAULTS_SPEC,
    "name": {**_TEXT, "required": True},
    "namespace": {**_TEXT, "default": "default"},
    "create_namespace": _OFF,
    "state": {**_TEXT, "default": "present", "choices": ["present", "absent"]},
    "units": {"type": "raw"},
    "lock_file": _TEXT,
    "chdir": _TEXT,
    "only": _TEXTS,
    "parallel": {"type": "int", "default": DEFAULT_PARALLEL},
    "prune": _OFF,
}

STACK_LOCK_SPEC: Json = {
    "units": {"type": "raw", "required": True},
    "lock_file": {**_TEXT, "required": True},
    "upgrade": _TEXTS,
    "chdir": _TEXT,
    "binary_path": _TEXT,
}

# Gives a value for each option of a spec, and `_null`, as an action plugin does for a task.
Validator = Callable[[Json, Json, str], Json]


def is_chart_unit(unit: Json) -> bool:
    return "chart_ref" in unit


def read_units(params: Json, complete: Callable[[Json], None], validate: Validator) -> Json:
    """The value of `params["_units"]`: each unit's options, or the text of its fault. `complete` reads its files."""
    units = params["units"]
    if not units:
        remedy = " To remove the whole stack, use state: absent." if "state" in params else ""
        raise KubeplanError(f"units is empty, as when its variable has no value. Nothing was written.{remedy}")
    if not isinstance(units, dict):
        raise KubeplanError("units takes a map from each unit's name to its options, such as {shop: {src: shop/}}.")
    found: Json = {}
    for name, given in units.items():
        try:
            found[name] = _unit(name, given, params, validate)
            complete(found[name])
        except KubeplanError as error:
            found[name] = str(error)
    return found


def _unit(name: str, given: Any, task: Json, validate: Validator) -> Json:
    if not NAME.fullmatch(name):
        raise KubeplanError("a unit's name takes 1 to 63 lower-case letters, digits, - and .")
    if not given:
        raise KubeplanError("it is empty, as when its variable has no value. Give it options, or leave it out.")
    if not isinstance(given, dict):
        raise KubeplanError("it takes a map of options, such as {src: shop/} or {chart_ref: ..., namespace: shop}.")
    is_chart = is_chart_unit(given)
    spec: Json = {**(HELM_SPEC if is_chart else MANAGED_SPEC), "needs": _TEXTS}
    main_names = {alias: option for option in spec for alias in (option, *spec[option].get("aliases", ()))}
    named = {main_names.get(option) for option in given}
    if misplaced := [option for option in _TASK_ONLY if option in named]:
        raise KubeplanError(f"{misplaced[0]} belongs on the task, since a stack has one connection and one approval.")
    own = {"release_name": name} if is_chart else {"bundle": name, "prune": True}
    arguments = {**{option: value for option, value in own.items() if option not in named}, **given}
    unit = validate(arguments, spec, "helm_managed" if is_chart else "k8s_managed")
    if not (is_chart or unit["bundle"]):
        raise KubeplanError("bundle is empty. Give it a value, or leave it out to use the unit's name.")
    if not is_chart and (unit["namespace"] == "" or "namespace" in unit["_null"]):
        raise KubeplanError("namespace is empty. Give it a value, or leave it out to use the connection's.")
    if is_chart:
        check_combinations(unit)
    else:
        unit["resource_definition"] = _with_blanks(unit["resource_definition"])
    chosen = {option for option in named if option and option not in unit["_null"]}
    return _with_defaults(unit, chosen | ({"wait_timeout"} if unit.get("timeout") else set()), task)


def unit_with(options: Json, task: Json) -> Json:
    """The options of a unit that the stack makes up itself, such as one that removes a release."""
    spec = HELM_SPEC if is_chart_unit(options) else MANAGED_SPEC
    unit = {**{name: option.get("default") for name, option in spec.items()}, **options, "needs": None, "_null": []}
    return _with_defaults(unit, set(options), task)


def _with_defaults(unit: Json, chosen: set[str], task: Json) -> Json:
    unit = {**unit, "needs": list(dict.fromkeys(unit["needs"] or ())), "_chose_wait": "wait" in chosen}
    for option in (option for option in _DEFAULTS_SPEC if option in unit and task.get(option) is not None):
        if option in _ADDED_TO:
            unit[option] = [*task[option], *(unit[option] or ())]
        elif option not in chosen:
            is_seconds = option == "wait_timeout" and not is_chart_unit(unit)
            unit[option] = timeout_seconds({**task, "timeout": None}) if is_seconds else task[option]
    return unit


def _with_blanks(definition: Any) -> Any:
    """A null item is a variable with no value. Nothing is pruned beside a blank one."""
    if not isinstance(definition, list):
        return definition
    return ["" if item is None else _with_blanks(item) for item in definition]
