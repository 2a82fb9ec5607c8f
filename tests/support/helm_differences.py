"""Every way in which the collection may leave a cluster otherwise than Helm does. docs/helm.md shows this table."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .chart_stories import Move, deploy
from .charts import hook
from .differential import HISTORY, HOOKS_RUN, SUCCEEDED, Mismatch
from .samples import Json, config_map, crd, deployment, fields, secret, volume_claim


class Difference(NamedTuple):
    when: str
    helm: str
    here: str
    explains: Callable[[Mismatch], bool]
    # The shortest story that shows it.
    example: list[Move]


def _is_a_hook(found: Mismatch) -> bool:
    return found.subject == HOOKS_RUN or " hook-" in found.subject


def _is_an_object(found: Mismatch) -> bool:
    return found.subject not in (SUCCEEDED, HISTORY) and not _is_a_hook(found)


def _attempts_at_the_install(found: Mismatch) -> list[Move]:
    """The moves since the release was last absent, if it has never been deployed since."""
    attempts: list[Move] = []
    for move in found.moves:
        attempts = [] if move.verb == "uninstall" or (move.atomic and not attempts) else [*attempts, move]
    return attempts if all(move.fails for move in attempts[:-1]) else []


def _retries_an_install(found: Mismatch) -> bool:
    if len(_attempts_at_the_install(found)) < 2 or found.subject in (SUCCEEDED, HISTORY):
        return False
    return _is_a_hook(found) or str(found.helm).replace("is-true", "is-false") == str(found.ours)


def _keeps_a_status(found: Mismatch) -> bool:
    if found.subject != HISTORY or found.helm.keys() != found.ours.keys():
        return False
    pairs = {(found.helm[number], status) for number, status in found.ours.items() if found.helm[number] != status}
    return pairs <= {("superseded", "failed"), ("superseded", "uninstalled")}


def _follows_a_failure(found: Mismatch) -> bool:
    failed = any(move.fails and not move.atomic for move in found.moves[:-1])
    return failed and _is_an_object(found) and found.ours is None


def _has_fewer_keys(found: Mismatch) -> bool:
    is_there = found.subject.startswith("Secret") and found.helm and found.ours
    return bool(is_there) and _has_only_less(found, "data")


def _has_only_less(found: Mismatch, field: str) -> bool:
    helm, ours = found.helm, found.ours
    return ours.get(field, {}).items() < helm.get(field, {}).items() and {**ours, field: helm[field]} == helm


def _is_by_hand(found: Mismatch) -> bool:
    return any(move.verb == "by-hand" for move in found.moves)


def _numbered(number: int, *objects: Json, **how: object) -> Move:
    return deploy(*objects, values={"round": number}, **how)


def _with_crd(number: int, **spec: str) -> Move:
    return _numbered(number, files={"crds/gadget.yaml": crd("GROUP", fields(**spec))})


_OLD, _NEW = config_map("old"), config_map("new")

DIFFERENCES = [
    Difference(
        "The chart and the values are unchanged",
        "makes a revision and runs hooks",
        "does nothing, or only undoes drift",
        lambda found: found.subject in (HISTORY, HOOKS_RUN) and found.moves[-2:-1] == found.moves[-1:],
        [deploy(_OLD), deploy(_OLD)],
    ),
    Difference(
        "Someone has added a field by hand",
        "leaves it",
        "removes it",
        lambda found: _is_by_hand(found) and _is_an_object(found) and _has_only_less(found, "data"),
        [_numbered(1, _OLD), Move("by-hand", [config_map("old", debug="yes")]), _numbered(2, _OLD)],
    ),
    Difference(
        "A key leaves a Secret's `stringData`",
        "leaves the old value in the Secret",
        "removes it",
        _has_fewer_keys,
        [_numbered(1, secret(a="1", b="2")), _numbered(2, secret(a="1"))],
    ),
    Difference(
        "An object is invalid",
        "writes the others and records a failed revision",
        "writes nothing",
        lambda found: "Often" in str(found.moves[-1].objects) and not found.ours,
        [deploy(_OLD, deployment(imagePullPolicy="Often"))],
    ),
    Difference(
        "A hook has the name of someone else's object",
        "deletes that object",
        "fails before any write, unless `take_ownership` is set",
        lambda found: _is_by_hand(found) and (found.subject, found.ours) == (SUCCEEDED, False),
        [Move("by-hand", [secret("hook-db", a="1")]), deploy(hook(secret("hook-db"), "pre-install"))],
    ),
    Difference(
        "A claim, a volume or a Namespace leaves the chart, or is a hook",
        "deletes it",
        "keeps it, with a warning",
        lambda found: found.subject.startswith("PersistentVolumeClaim") and found.helm is None,
        [deploy(volume_claim()), Move("uninstall")],
    ),
    Difference(
        "A file in `crds/` changes",
        "leaves the CRD as it was installed",
        "upgrades it, unless that would drop stored values",
        lambda found: found.subject.startswith("CRD") and bool(found.helm and found.ours),
        [_with_crd(1, size="string"), _with_crd(2, size="string", colour="string")],
    ),
    Difference(
        "A `post-upgrade` hook fails",
        "has already deleted what left the chart",
        "still has those objects",
        lambda found: found.moves[-1].fails == "post" and _is_an_object(found) and _was_deleted_by_helm(found),
        [_numbered(1, _OLD), _numbered(2, _NEW, fails="post")],
    ),
    Difference(
        "The release goes on after a failed revision",
        "forgets some objects, and leaves them for good",
        "deletes what the chart no longer has",
        _follows_a_failure,
        [_numbered(1), _numbered(2, _NEW, fails="post"), _numbered(3)],
    ),
    Difference(
        "An install that failed is tried again",
        "treats it as an upgrade, so the install hooks never run",
        "treats it as an install, and runs the hooks that are still due",
        _retries_an_install,
        [_numbered(1, fails="pre"), _numbered(2, hook(config_map("hook-seed"), "post-install"))],
    ),
    Difference(
        "A revision follows a failed install or an uninstall",
        "marks the earlier one `superseded`, as if it had worked",
        "leaves it `failed` or `uninstalled`",
        _keeps_a_status,
        [deploy(_OLD), Move("uninstall", keeps_history=True), deploy(_OLD)],
    ),
    Difference(
        "`atomic` undoes a failure",
        "runs the rollback or delete hooks, and leaves a Secret that a hook has replaced",
        "runs no hook that the plan did not show, and puts that Secret back",
        lambda found: found.moves[-1].atomic and _is_a_hook(found),
        [_numbered(1, hook(config_map("hook-back"), "pre-rollback")), _numbered(2, fails="pre", atomic=True)],
    ),
]


def _was_deleted_by_helm(found: Mismatch) -> bool:
    """With `atomic`, Helm has then made it anew."""
    return bool(found.ours) and found.helm in (None, {**found.ours, "replaced": True})


def as_table() -> str:
    rows = [("When", "Helm", "`helm_managed`"), ("---",) * 3, *(difference[:3] for difference in DIFFERENCES)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
