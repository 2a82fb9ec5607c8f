"""Writes a release's records around a run, in an order that leaves a usable history wherever the run is killed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from .._apply.lock import Lock, LockError, LockObject
from .._cluster.writes import Author, Writes
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of
from .._core.values import Json
from .._deletion.candidate import Candidate
from .._deletion.gate import objection_to
from .._manifests.documents import Document
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.provenance import Provenance
from .._model.step import Cause
from .._plan.context import Context
from .contents import Contents
from .history import OWN_KEY, SECRETS, History, Record, as_secret, blank_lock, description_of, with_info
from .hooks import with_last_runs
from .leftovers import as_leftovers
from .members import Members
from .request import Request
from .revisions import NextRevision, Operation, copy_of
from .storage import Storage, now

_LONGEST_DESCRIPTION = 400
_UNINSTALLED = "Uninstallation complete"


def records_to_delete(
    context: Context, request: Request, history: History, next_revision: NextRevision
) -> list[Record]:
    """Those that a purge or history_max deletes if the run succeeds."""
    records = history.records
    if request.uninstalls:
        return _past_the_gate(context, records) if request.purge else []
    if not (next_revision.makes_revision and request.history_max):
        return []
    earlier = records[:-1] if next_revision.resumes else records
    return _past_the_gate(context, earlier[: max(len(earlier) + 1 - request.history_max, 0)])


def _past_the_gate(context: Context, records: Sequence[Record]) -> list[Record]:
    return [each for each in records if not objection_to(Candidate(each.ref, each.secret, Cause.TRIM, context.options))]


@dataclass
class Recorder:
    """Good for one plan."""

    _context: Context
    _request: Request
    _read: History
    _next_revision: NextRevision
    _members: Members
    # The records that the plan has said will go.
    _surplus: Sequence[Record]
    _skipped_hooks: Sequence[Json]

    def __post_init__(self) -> None:
        self._provenance = Provenance()
        self._storage: Storage | None = None

    @property
    def history(self) -> History:
        """As this run has left it so far."""
        return self._storage.history if self._storage else self._read

    def lock_object(self, plan: Plan) -> LockObject | None:
        if not (plan.changed or plan.writes or self.history.lock):
            return None
        blank = blank_lock(self._request.namespace, self._request.name)
        return LockObject(f"the release {self._request}", SECRETS, blank, self.history.lock)

    def stands(self, _lock: Lock) -> bool:
        return self._history_now().state == self.history.state

    def begin(self, lock: Lock, writes: Writes, plan: Plan, provenance: Provenance) -> None:
        """A pending record keeps helm upgrade out. An uninstall has none, so a killed one leaves a plain release."""
        next_revision, self._provenance = self._next_revision, provenance
        author = Author(self._context.options.ownership.field_manager)
        storage = self._storage = Storage(self._context.cluster.stored, writes, author, self._read)
        lock.check_rivals = lambda: None if lock.may_vanish else self._give_way_to_helm(storage, plan)
        if not self._request.uninstalls:
            _let_helm_follow(storage)
        if not (next_revision.makes_revision and next_revision.contents) or next_revision.resumes:
            return
        if (last := self.history.last) and last.is_unfinished:
            storage.update(last, with_info(last.release, status="failed", description="The run was interrupted"))
        release = next_revision.contents.release
        if next_revision.operation is not Operation.ROLLBACK:
            release = with_info(release, description=f"{next_revision.operation.name.title()} underway")
        storage.create(with_info(release, status=f"pending-{next_revision.operation.value}"), provenance)

    def finish(self, lock: Lock, _writes: Writes, applied: Applied, undone: Applied | None) -> None:
        storage, next_revision = self._storage, self._next_revision
        if not storage:
            return
        lock.check_rivals()
        if not lock.may_vanish:
            # Ahead of the records, since those are all that names these objects until then.
            self._keep_on_record(
                storage, self._members.left_by(applied, undone, self._in_effect_after(applied, undone))
            )
        if self._request.uninstalls and not applied.errors:
            self._finish_uninstall(storage, self.history.records if lock.may_vanish else self._surplus)
        if not next_revision.makes_revision:
            return
        release = self._after_hooks(self.history.records[-1].release, applied)
        if applied.errors:
            self._fail(storage, release, str(applied.errors[0]), undone is not None and not undone.errors)
        else:
            self._conclude(storage, release, "deployed", self._completed())
        self._leave_one_deployed(storage)
        if self._surplus:
            # After a failure the deployed revision stays, and a later one goes in its place.
            records, most = self.history.records, self._request.history_max
            oldest = [record for record in records[:-1] if not record.is_deployed][: max(len(records) - most, 0)]
            storage.delete(_past_the_gate(self._context, oldest))

    def unlock(self, lock: Lock) -> None:
        lock.release(None)

    def expected(self, plan: Plan) -> Mapping[Ref, Json | None]:
        next_revision, history, request = self._next_revision, self.history, self._request
        previewed, contents = Applied(plan), next_revision.contents
        releases = []
        if next_revision.operation is Operation.UNINSTALL and contents:
            releases = [with_info(contents.release, status="uninstalled", description=_UNINSTALLED)]
        elif next_revision.makes_revision and contents:
            releases = [with_info(each.release, status="superseded") for each in history.records if each.is_deployed]
            release = self._after_hooks(contents.release, previewed)
            releases.append(with_info(release, status="deployed", description=self._completed()))
        left = self._members.left_by(previewed, None, self._in_effect_after(previewed, None))
        written = [*(as_secret(each, {}) for each in releases), as_leftovers(request.namespace, request.name, left)]
        return {
            **({ref_of(history.leftovers): None} if history.leftovers else {}),
            **{ref_of(secret): secret for secret in written if secret},
            **dict.fromkeys(record.ref for record in self._surplus),
        }

    def _after_hooks(self, release: Json, applied: Applied) -> Json:
        contents = self._next_revision.contents
        hooks = with_last_runs(contents, applied, self._skipped_hooks, now()) if contents else []
        return {**release, "hooks": hooks} if hooks else release

    def _in_effect_after(self, applied: Applied, undone: Applied | None) -> list[Contents]:
        """The revisions that will certainly still be there to name their objects."""
        contents = self._next_revision.contents
        if applied.errors:
            return self._members.deployed + ([contents] if contents and undone is None else [])
        return [contents] if contents and not self._request.uninstalls else []

    def _keep_on_record(self, storage: Storage, left: Sequence[Document]) -> None:
        storage.set_leftovers(as_leftovers(self._request.namespace, self._request.name, left))

    def _history_now(self) -> History:
        cluster = self._context.cluster.settled()
        return History.read(cluster, self._request.namespace, self._request.name, metadata_only=True)

    def _give_way_to_helm(self, storage: Storage, plan: Plan) -> None:
        """helm knows nothing of our lock, and not even a pending record stops its rollback or its uninstall."""
        last, theirs = self.history.last, self._history_now().last
        if (last and (last.version, last.status)) == (theirs and (theirs.version, theirs.status)):
            return
        what = f"left revision {theirs.version} {theirs.status}" if theirs else "uninstalled it"
        if last and theirs and theirs.version > last.version and self._next_revision.makes_revision:
            # Its revision is the later one, so ours is the one to fail.
            self._keep_on_record(storage, self._members.all_known(plan))
            storage.update(last, with_info(last.release, status="failed", description=f"helm has {what} meanwhile"))
        raise self._overtaken(what)

    def _leave_one_deployed(self, storage: Storage) -> None:
        """A rollback of helm's may have ended between our last look and our last write."""
        last, theirs = self.history.last, self._history_now().last
        if last and theirs and last.is_deployed and theirs.is_deployed and theirs.version > last.version:
            storage.update(last, with_info(last.release, status="superseded"))
            raise self._overtaken(f"left revision {theirs.version} deployed")

    def _overtaken(self, what: str) -> LockError:
        return LockError(
            f"Release {self._request}: helm has {what} during this run, so this run stopped writing. "
            "Find out who ran it, and preview again."
        )

    def _completed(self) -> str:
        operation, contents = self._next_revision.operation, self._next_revision.contents
        is_rollback = operation is Operation.ROLLBACK and contents
        return description_of(contents.release) if contents and is_rollback else f"{operation.name.title()} complete"

    def _finish_uninstall(self, storage: Storage, going: Sequence[Record]) -> None:
        last = self.history.last
        if last and self.history.in_effect and len(going) < len(self.history.records):
            self._conclude(storage, with_info(last.release, deleted=now()), "uninstalled", _UNINSTALLED)
        storage.delete(going)

    def _fail(self, storage: Storage, release: Json, cause: str, is_undone: bool) -> None:
        *earlier, failed = self.history.records
        description = self._context.secrets.scrub(cause).partition("\n")[0][:_LONGEST_DESCRIPTION]
        storage.update(failed, with_info(release, status="failed", description=description))
        # A rollback undoes this run alone, and not the killed one that it took up.
        if not is_undone or self._next_revision.resumes:
            return
        if not earlier:
            storage.delete(self.history.records)
        elif earlier[-1].is_deployed:
            storage.create(
                with_info(copy_of(earlier[-1], failed.version + 1), status="pending-rollback"), self._provenance
            )
            back = self.history.records[-1].release
            self._conclude(storage, back, "deployed", description_of(back))

    def _conclude(self, storage: Storage, release: Json, status: str, description: str) -> None:
        *earlier, last = self.history.records
        for record in (record for record in earlier if record.is_deployed):
            storage.update(record, with_info(record.release, status="superseded"))
        described = f"{description} ({self._provenance})" if str(self._provenance) else description
        storage.update(last, with_info(release, status=status, description=described), self._provenance)


def _let_helm_follow(storage: Storage) -> None:
    """Helm 4 applies server-side if the revision that it leaves or goes back to says so, and then conflicts."""
    for record in reversed(storage.history.records):
        release: Json = {}
        # An old record that is damaged stands in nobody's way.
        with suppress(KubeplanError):
            release = record.read()
        if release.get("apply_method") == "ssa":
            storage.update(record, release)
        elif release.get(OWN_KEY):
            # The run that wrote it has seen to those before it.
            return
