"""For playbooks written for kubernetes.core: options in, result out."""

from __future__ import annotations

from .._core.paths import Path, value_at, without_fields
from .._core.values import Json, same
from .._model.step import Action, Step
from .._report.kubernetes_core_wording import request_phrases, with_phrases
from .._report.results import Results

# Carries to `adapt_result` the values that are to replace the pipeline's own. None takes one away.
_OVERRIDES = "compat_overrides"
_MANAGED_FIELDS: Path = ("metadata", "managedFields")
_HIDDEN_CHANGE = "The task changes only hidden_fields, so compat reports it as unchanged. Its plan names the changes."


def adapt_options(params: Json) -> Json:
    """Fills in the defaults that `compat` implies, but none that would defeat an option which the task sets."""
    if not params["compat"]:
        return params
    implied = {
        "apply": None if params["adopt"] else False,
        "reveal_secrets": not params["sensitive_fields"],
        "diff_format": "objects",
    }
    return {**params, **{name: value for name, value in implied.items() if params[name] is None}}


def marks_new_objects(params: Json) -> bool:
    """Field managers hand an object on by server-side apply, and the first one's mark would keep its entry alive."""
    applies = params["apply"] and params["server_side_apply"]
    return not (params["compat"] and applies) or bool(params["bundle"] or params["adopt"])


def adapt_result(params: Json, result: Json) -> Json:
    """`params` are the adapted ones."""
    if not params["compat"]:
        # Only a playbook written for kubernetes.core sets these.
        moved_over = params["apply"] is not None or params["merge_type"] or params["diff_format"] == "objects"
        return with_phrases(result) if moved_over and result.get("failed") else result
    overrides = {**result.get(_OVERRIDES, {}), _OVERRIDES: None}
    result = {key: value for key, value in {**result, **overrides}.items() if overrides.get(key, key) is not None}
    if overrides.get("changed") is False:
        result["warnings"] = [*result.get("warnings", ()), _HIDDEN_CHANGE]
    for one in [result, *(result["result"]["results"] if _is_several(result) else ())]:
        if isinstance(one.get("error"), dict):
            one["error"] = with_phrases(one["error"], request_phrases(params, one["error"]))
    return with_phrases(result, request_phrases(params, result)) if result.get("failed") else result


def _is_several(result: Json) -> bool:
    return isinstance(result.get("result"), dict) and list(result["result"]) == ["results"]


class CompatResults(Results):
    def build(self) -> Json:
        result, steps = super().build(), self.applied.plan.steps
        overrides: Json = {}
        happened = self.options.check_mode or (self.applied.outcomes and not self.applied.errors)
        if happened and (changed := any(map(self._counts_as_change, steps))) != any(step.changed for step in steps):
            overrides["changed"] = changed
        if self.presentation.diff_as_objects and "diff" not in result:
            overrides["diff"] = None
        return {**result, _OVERRIDES: overrides}

    def of_step(self, step: Step, in_full: bool) -> Json:
        one, outcome = super().of_step(step, in_full), self.outcome(step)
        if not outcome.error and (self.options.check_mode or outcome.took_effect):
            one["changed"] = self._counts_as_change(step)
        if warnings := [*step.warnings, *outcome.warnings]:
            one["warnings"] = list(map(self.secrets.scrub, warnings))
        # A preview keeps a new object's diff, since it must name every change.
        if one.get("method") == "create" and not self.options.check_mode:
            one.pop("diff", None)
        elif one.get("diff") and step.action is Action.UPDATE:
            # There, resourceVersion puts metadata into every update's diff, and playbooks reach into it.
            one["diff"] = {side: {"metadata": {}, **obj} for side, obj in one["diff"].items()}
        return one

    def _counts_as_change(self, step: Step) -> bool:
        """kubernetes.core compares the objects before and after, with their managedFields and without hidden fields."""
        hidden = self.presentation.hidden_fields
        if _MANAGED_FIELDS not in hidden:
            return step.changed or bool(step.claim and self.options.ownership.server_side_apply)
        if step.action is not Action.UPDATE or not step.changes:
            return step.changed
        sides = [step.live or {}, step.expected or {}]
        shown = [without_fields(obj, hidden) for obj in sides]
        return any(_differ(shown, change.path) or not _differ(sides, change.path) for change in step.changes)


def _differ(sides: list[Json], path: Path) -> bool:
    return not same(*(value_at(side, path) for side in sides))
