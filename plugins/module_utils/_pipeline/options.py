"""The options that every input shares, as the engine's."""

from __future__ import annotations

from .._core.errors import KubeplanError
from .._core.paths import Path, parse_path
from .._core.values import Json
from .._model.options import DeletionOptions, Options, OwnershipOptions, ReviewOptions, RolloutOptions, WaitOptions
from .._wait.rules import parse_rules


def paths_of(params: Json, option: str) -> tuple[Path, ...]:
    return tuple(parse_path(text, option) for text in params.get(option) or ())


def pipeline_options(params: Json, check_mode: bool) -> Options:
    manager = params["field_manager"]
    if not (0 < len(manager) <= 120 and manager.isprintable()):
        raise KubeplanError("field_manager takes 1 to 120 printable characters.")
    if params["lock_timeout"] < 0:
        raise KubeplanError("lock_timeout may not be negative.")
    # A faulty rule is refused before anything is planned.
    parse_rules(params["wait_rules"])
    return Options(
        check_mode=check_mode,
        ownership=OwnershipOptions(
            field_manager=manager,
            keep_undeclared=params["undeclared"] == "keep",
            hand_managers=tuple(params["hand_managers"] or ()),
            ignore_fields=paths_of(params, "ignore_fields"),
            conflicts=params["conflicts"] or "take",
        ),
        deletion=DeletionOptions(on_immutable=params["on_immutable"], prune_data=params["prune_data"]),
        review=ReviewOptions(
            expect_plan=None if params["expect_plan"] is None else tuple(params["expect_plan"]),
            reviewed=bool(params["deny"] or params["expect_report"]),
            skips_unreadable=params["unreadable"] == "skip",
        ),
        rollout=RolloutOptions(
            rolls_back=params["on_failure"] == "rollback",
            lock_timeout=params["lock_timeout"],
            restart_on_change=params["restart_on_change"],
        ),
        waiting=WaitOptions(rules=tuple(params["wait_rules"] or ())),
    )


def option_warnings(params: Json) -> list[str]:
    if "expect_plan" not in params.get("_null", ()):
        return []
    return ["expect_plan is null, so this task is held to no approved plan. Pass [] to allow no change, or omit it."]
