"""What became of a stack, as one result: the units' plans and failures joined, and each unit's outcome."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .._cluster.planned import PlannedObject
from .._core.errors import KubeplanError, combine, listed
from .._core.values import Json
from .._helm.job import ReleaseJob
from .._model.outcome import Applied, Outcome, State
from .._model.plan import Plan
from .._pipeline.done import Done
from .._pipeline.job import Planned
from .._pipeline.memory import Previewed
from .._pipeline.session import Session
from .._plan.context import Context
from .plan import StackPlan, join
from .planning import Inputs
from .request import StackRequest, in_unit
from .rollout import StackRollout

_MOST_NAMED = 20


class StackOutcome:
    """It is the job of `whole`, which is the plan that is reviewed."""

    def __init__(self, session: Session, request: StackRequest, plan: StackPlan, inputs: Inputs) -> None:
        self._session = session
        self._plan = plan
        self._inputs = inputs
        self._units = {**plan.staying, **plan.leaving}
        self._server = session.cluster.settings.server
        self._results: Json = {}
        joined = plan.joined(self._server, ((name, planned.plan) for name, planned in plan.parts))
        self.whole = Planned(self, session.context(request.options), joined)

    def plan(self, _context: Context) -> Planned:
        return self.whole

    def result(self, _context: Context, _applied: Applied, _duration: int | None) -> Json:
        return {"units": self._results}

    def not_applied(self, refusal: KubeplanError | None) -> Json:
        for name, planned in self._units.items():
            word = "not_started" if refusal else "changed" if planned.plan.changed else "unchanged"
            self._note(name, word, Done.not_applied(planned))
        if not refusal:
            for _name, planned in self._plan.parts:
                self._session.remember(Done.not_applied(planned))
            self._remember_record()
        return self._session.result(Done.not_applied(self.whole, refusal))

    def applied(self, namespaces: Mapping[str, Done], rollout: StackRollout) -> Json:
        plan, done = self._plan, rollout.done
        for name, planned in self._units.items():
            self._note(name, _word(done.get(name), name in rollout.failed), done.get(name) or Done.not_applied(planned))
        parts = [(plan.asked_by.get(name, ""), namespaces[name]) for name in plan.namespaces]
        parts += [(name, done.get(name) or Done.not_applied(planned)) for name, planned in self._units.items()]
        for _name, part in parts:
            self._session.remember(part)
        failures = [in_unit(name, failure) for name in rollout.failed if (failure := done[name].failure)]
        whole = plan.joined(self._server, ((name, part.applied.plan) for name, part in parts))
        applied = _joined([(name, part.applied) for name, part in parts], whole)
        undone = [(name, part.undone) for name, part in parts if part.undone]
        is_recorded = (
            plan.record.revision({**plan.record.entries, **plan.coming} if failures else plan.final) is not None
        )
        return self._session.result(
            Done(
                self.whole,
                replace(applied, errors=tuple(failures)),
                combine(failures, self._aftermath()) if failures else None,
                _joined(undone, join(self._server, ((name, each.plan) for name, each in undone))) if undone else None,
                recorded=any(part.changed for _name, part in parts) or is_recorded,
            )
        )

    def _remember_record(self) -> None:
        record, final, run = self._plan.record, self._plan.final, self._session.run
        if record.revision(final):
            previewed = Previewed(run.memory.of_cluster(self._session.cluster.settings), run.whole_run_previewed)
            previewed.add(record.ref, PlannedObject(record.body(final.values()) if final else None))

    def _note(self, name: str, outcome: str, done: Done) -> None:
        job, _options, warnings = self._inputs[name]
        self._session.warnings += [f"Unit {name}: {text}" for text in warnings]
        self._results[name] = {"outcome": outcome}
        if outcome == "failed":
            self._results[name]["msg"] = self._session.secrets.scrub(str(done.failure))
        if isinstance(job, ReleaseJob):
            self._results[name] |= job.result(done.planned.context, done.applied, done.duration)

    def _aftermath(self) -> str:
        lines = []
        for outcome in ("changed", "rolled_back", "not_started"):
            if names := [name for name, result in self._results.items() if result["outcome"] == outcome]:
                lines.append(f"Units {outcome.replace('_', ' ')}: {listed(names, _MOST_NAMED)}.")
        return "\n".join(lines)


def _word(done: Done | None, has_failed: bool) -> str:
    if not done:
        return "not_started"
    if has_failed or (done.undone and done.undone.errors):
        return "failed"
    return "unchanged" if not done.changed else "rolled_back" if done.undone else "changed"


def _joined(parts: Sequence[tuple[str, Applied]], plan: Plan) -> Applied:
    """A unit that was not started has no outcomes, and all that it was to write is pending."""
    outcomes = {
        step: applied.outcomes.get(step) or Outcome(State.PENDING if step.writes else State.DONE, step.live)
        for _name, applied in parts
        for step in applied.plan.steps
    }
    return Applied(plan, outcomes, tuple(in_unit(name, error) for name, applied in parts for error in applied.errors))
