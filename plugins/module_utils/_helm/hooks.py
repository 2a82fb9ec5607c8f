"""Which of a release's hooks run, in what order, and what the record says of their runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._core.objects import CRD
from .._core.values import Json, dig, without
from .._manifests.cleaning import as_stored
from .._manifests.documents import Document, Hook
from .._model.outcome import Applied, State
from .._wait.readiness import judge_finished
from .contents import Contents, identity_of, is_explained, is_kept, with_unknown

_PROGRAMS = ("Job", "Pod")
_SUCCEEDED = "Succeeded"
_MARKED = ("labels", "annotations")


class HookRuns(NamedTuple):
    contents: Contents
    # A second render, if `contents` is a fresh one.
    again: Contents | None
    # The revisions in effect, oldest first.
    stored: Sequence[Contents]
    members: Sequence[Document]
    takes_ownership: bool

    def documents(self, events: Sequence[str]) -> Iterator[Document]:
        """One for each time that a hook runs, in that order."""
        if not events:
            return
        hooks, previous = self.contents.hooks, self._succeeded_before()
        twins = [document for _hook, document in (self.again or self.contents).hooks]
        documents = with_unknown([document for _hook, document in hooks], twins)
        # Helm has sorted them by kind, which settles what weight and name leave open.
        ordered = sorted(zip((hook for hook, _plain in hooks), documents), key=lambda pair: _turn_of(pair[0]))
        is_retry = "pre-install" in events and bool(self.stored)
        is_prepared = is_retry and self._has_prepared_the_install()
        for event in events:
            for hook, document in (pair for pair in ordered if event in pair[0]["events"]):
                repeats = is_retry and event == "pre-install" and _is_for_the_install_alone(hook)
                if repeats and is_prepared:
                    continue
                runs = document.body.get("kind") in _PROGRAMS
                facts = Hook(
                    event,
                    _delete_policies(hook),
                    previous.get(identity_of(document)),
                    self.takes_ownership,
                    keeps_existing=repeats and not runs and (is_kept(document.body) or self._is_as_before(document)),
                )
                yield self._beside_members(document._replace(traits=document.traits._replace(hook=facts, runs=runs)))

    def skipped(self, events: Sequence[str]) -> list[Json]:
        """The hooks that an earlier attempt at this install has run for good."""
        is_prepared = "pre-install" in events and self.stored and self._has_prepared_the_install()
        return [hook for hook, _document in self.contents.hooks if is_prepared and _is_for_the_install_alone(hook)]

    def _succeeded_before(self) -> dict[tuple[str, str], Json]:
        done = (document for each in self.stored for hook, document in each.hooks if _has_succeeded(hook))
        return {identity_of(d): as_stored(d.body) for d in done if dig(d.body, "metadata", "name")}

    def _is_as_before(self, document: Document) -> bool:
        """But for what the chart makes anew each time, such as a password."""
        before, second = (
            [twin.body for _hook, twin in each.hooks if identity_of(twin) == identity_of(document)]
            for each in (self.stored[-1], self.again or self.contents)
        )
        return is_explained(before, [document.body], second)

    def _has_prepared_the_install(self) -> bool:
        """Whether the failed install got past its pre-install hooks, and the chart still has the same."""
        failed = self.stored[-1]
        before, first, second = (
            [document.body for hook, document in each.hooks if _is_for_the_install_alone(hook)]
            for each in (failed, self.contents, self.again or self.contents)
        )
        ran = all(_has_succeeded(hook) for hook, _document in failed.hooks if "pre-install" in hook["events"])
        return ran and is_explained(before, first, second)

    def _beside_members(self, document: Document) -> Document:
        """An object that is both a hook and in the manifest is only written at the hook's turn, and never deleted."""
        traits, place = document.traits, _place_of(document, self.contents)
        member = next((each for each in self.members if _place_of(each, self.contents) == place), None)
        if not (member and traits.hook) or traits.runs:
            return document
        metadata = {**document.body["metadata"], **{key: member.body["metadata"].get(key) for key in _MARKED}}
        hook = traits.hook._replace(delete_policies=())
        return Document({**document.body, "metadata": metadata}, document.origin, traits._replace(hook=hook))


def _place_of(document: Document, contents: Contents) -> tuple[str, ...]:
    return *identity_of(document), dig(document.body, "metadata", "namespace") or contents.release["namespace"]


def _turn_of(hook: Json) -> tuple[int, str]:
    """A hook with generateName is stored without a name."""
    return hook.get("weight", 0), hook.get("name", "")


def _delete_policies(hook: Json) -> tuple[str, ...]:
    if hook.get("kind") == CRD[1]:
        # Deleting it would take all its objects along.
        return ()
    return tuple(hook.get("delete_policies") or ["before-hook-creation"])


def _is_for_the_install_alone(hook: Json) -> bool:
    return "pre-install" in hook["events"] and "pre-upgrade" not in hook["events"]


def _has_succeeded(hook: Json) -> bool:
    return dig(hook, "last_run", "phase") == _SUCCEEDED


def after_programs(documents: Sequence[Document]) -> Iterator[Document]:
    """Marks what comes after a program of the chart, which may bring what it needs. `documents` are in their order."""
    has_hook_run = has_workload = False
    for document in documents:
        follows = has_hook_run or (has_workload and document.traits.hook is not None)
        yield document._replace(traits=document.traits._replace(follows_a_program=follows))
        has_hook_run |= document.traits.runs
        has_workload |= dig(document.body, "spec", "template", "spec", "containers") is not None


def with_last_runs(contents: Contents, applied: Applied, skipped: Sequence[Json], now: str) -> list[Json]:
    """The release's hooks, with how each has ended, as Helm records it. A plan with no outcomes counts as a success."""
    phases = {}
    for step in (step for step in applied.plan.steps if step.hook):
        outcome, manifest = applied.outcomes.get(step), step.manifest
        if not outcome or outcome.state is not State.PENDING:
            is_done = not outcome or (outcome.result and judge_finished(outcome.result).ready)
            phases[identity_of(Document(manifest.body, manifest.origin))] = _SUCCEEDED if is_done else "Failed"
    ended = {id(hook): phases[identity_of(each)] for hook, each in contents.hooks if identity_of(each) in phases}
    ended.update(dict.fromkeys(map(id, skipped), _SUCCEEDED))
    times = {"started_at": now, "completed_at": now}
    return [
        {**hook, "last_run": {**times, "phase": ended[id(hook)]}} if id(hook) in ended else hook
        for hook in contents.release.get("hooks") or ()
    ]


def as_declared(release: Json) -> list[Json]:
    """Its hooks without their runs."""
    return [without(hook, "last_run") for hook in release.get("hooks") or ()]
