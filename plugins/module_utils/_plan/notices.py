"""What a reader of an update should know beyond its changes, and the conflicts that stop it."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import combine
from .._core.objects import MANAGED_BY_PATH, PART_OF_PATH
from .._core.paths import Path, format_path, printable, value_at
from .._core.values import ABSENT, dig
from .._merge.diff import Touched, diff
from .._merge.reconcile import Reconciliation
from .._model.change import Change
from .._model.step import Action, Step
from .._ownership.marks import bundle_of
from .._ownership.owners import Ownership
from .._ownership.sweep import is_always_kept
from .context import Context

_ROLLED_OUT = {("apps", kind) for kind in ("Deployment", "StatefulSet", "DaemonSet")}


def with_notices(context: Context, step: Step, owners: Ownership, reconciliation: Reconciliation | None) -> Step:
    """The step with its note, its warnings and what it leaves undeclared."""
    note = "restarts Pods" if step.action is Action.UPDATE and _restarts_pods(step) else step.note
    warnings, undeclared = list(step.warnings), []
    warnings += _leaving_a_set(context, step)
    if reconciliation:
        if not owners.ours and any(manager.name == "kubectl-replace" for manager in owners.claims.managers()):
            warnings.append(
                f"{step.ref} was overwritten by kubectl replace, which also removes the mark of a managed object. "
                "Hand-made additions to it are kept until a run with adopt: true."
            )
        conflicts = _conflicts(step, reconciliation)
        for owner in dict.fromkeys(owner for _path, owner in conflicts):
            fields = ", ".join(format_path(path) for path, holder in conflicts if holder == owner)
            warnings.append(
                f"{step.ref}: taking {fields} from '{owner}', which may set it back. To leave it, set conflicts: yield."
            )
        if reconciliation.sweep.spared and step.action is not Action.REPLACE:
            undeclared = _undeclared(context, step, owners, reconciliation.sweep.spared)
    if not (note or warnings or undeclared):
        return step
    return replace(step, note=note, warnings=tuple(warnings), undeclared=tuple(undeclared))


def refuse_conflicts(context: Context, step: Step, reconciliation: Reconciliation) -> None:
    """With other writers, under `conflicts: fail`, and with an earlier task of the run."""
    if context.options.ownership.conflicts == "fail" and (conflicts := _conflicts(step, reconciliation)):
        problem = "conflict: owned by '{}'. Remove it from the definition, or set conflicts: take or yield."
        raise combine(
            [step.manifest.error(problem.format(o), path, owner=o, reason="Conflict") for path, o in conflicts]
        )
    _check_earlier_tasks(context, step, reconciliation)


def _leaving_a_set(context: Context, step: Step) -> list[str]:
    live, changed = step.live or {}, {change.path for change in step.changes}
    if bundle_of(live, context.options):
        moved = f"{step.ref} moves here from another bundle. Remove it from that bundle's input."
        return [moved] if PART_OF_PATH in changed else []
    if not (dig(live, *PART_OF_PATH) and changed & {PART_OF_PATH, MANAGED_BY_PATH}):
        return []
    taken = (
        f"{step.ref} is taken over from the ApplySet {printable(dig(live, *PART_OF_PATH))}, which kubectl or another "
        "tool keeps. Remove it from that set's manifests, or the next apply there takes it back and may prune it."
    )
    return [taken]


def _restarts_pods(step: Step) -> bool:
    if step.ref.group_kind not in _ROLLED_OUT:
        return False
    spec = dig(step.expected, "spec") or {}
    idle = spec.get("paused") or dig(spec, "updateStrategy", "type") == "OnDelete"
    return not idle and any(change.path[:2] == ("spec", "template") for change in step.changes)


def _conflicts(step: Step, reconciliation: Reconciliation) -> list[tuple[Path, str]]:
    touched = Touched(step.changes)
    conflicts = [(path, printable(manager.name)) for path, manager in reconciliation.conflicts if path in touched]
    return [(path, owner) for path, owner in conflicts if path not in (MANAGED_BY_PATH, PART_OF_PATH)]


def _check_earlier_tasks(context: Context, step: Step, reconciliation: Reconciliation) -> None:
    """Two tasks that each declare a part of one object would undo each other on every run."""
    options = context.options
    earlier = (
        [] if options.ownership.supersedes else context.earlier.declarations(step.ref, options.ownership.field_manager)
    )
    if not earlier:
        return
    touched = Touched(step.changes)
    removals = [change.path for change in step.changes if change.op == "remove"]
    removals += [path for path in reconciliation.sweep.removed if path in touched]
    undone = [path for path in removals if any(value_at(fields, path) is not ABSENT for fields in earlier)]
    if undone:
        raise step.manifest.error(
            "an earlier task of this run declared this field, and this task would remove it. To add to the object, "
            "use state: patched or another field_manager. If the removal is meant, set apply: true.",
            undone[0],
        )


def _undeclared(context: Context, step: Step, owners: Ownership, spared: list[Path]) -> list[Change]:
    """The leaves that stay though no known controller set them, less the defaults that their writers own too."""
    lean = context.secrets.hide(owners.lean)
    inside = Touched([Change("remove", path, ABSENT, ABSENT) for path in spared])
    leaving = Touched(step.changes)
    leaves = [leaf for leaf in diff(lean, {}, owners.claims, owners.shape) if leaf.path in inside]
    # An empty map here is one that held only defaults.
    leaves = [leaf for leaf in leaves if leaf.before != {} or value_at(owners.content, leaf.path) == {}]
    return [leaf for leaf in leaves if leaf.path not in leaving and not is_always_kept(leaf.path)]
