"""What happens to a task's input: it is planned, reviewed, applied unless in check mode, and reported."""

from __future__ import annotations

from dataclasses import replace

from .._apply.writer import UncheckedRefusalError
from .._core.errors import KubeplanError
from .._core.values import Json
from .._model.options import Options
from .done import Done
from .job import Job
from .rollout import Rollout, is_contended
from .run import Run
from .session import Session


def run_pipeline(params: Json, run: Run, options: Options, job: Job) -> Json:
    with Session(params, run) as session:
        try:
            done = _carry_out(session, job, options)
            session.remember(done)
            result = session.result(done)
        except KubeplanError as error:
            result = session.failure(error)
        return session.finished(result)


def _carry_out(session: Session, job: Job, options: Options) -> Done:
    planned = session.plan(job, options)
    # While another run is writing, this plan is of a state that will not last. The one made with the lock is reviewed.
    refusal = None if not options.check_mode and is_contended(planned) else session.review(planned)
    if refusal or options.check_mode:
        return Done.not_applied(planned, refusal)
    with Rollout(session, planned) as rollout:
        if refusal := rollout.begin(session.review):
            return Done.not_applied(rollout.planned, refusal)
        if not any(isinstance(error, UncheckedRefusalError) for error in rollout.apply().errors):
            return rollout.conclude()
    # Starts again with the dry run, which tells a faulty input from a server that only lags behind.
    return _carry_out(session, job, replace(options, rollout=replace(options.rollout, fast_path=False)))
