"""Writes a release's records around a run, in an order that leaves a usable history wherever the run is killed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timezone

from .._apply.lock import Lock, LockObject
from .._cluster.answers import ApiError
from .._cluster.writes import MERGE_PATCH, Author, Patch, Writes
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of, with_metadata
from .._core.values import Json, dig, without
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.provenance import Provenance
from .._plan.context import Context
from .history import SECRETS, History, Record, as_secret, blank_lock, description_of, with_info
from .request import Request
from .revisions import NextRevision, Operation, copy_of

_LONGEST_DESCRIPTION = 400
_UNINSTALLED = "Uninstallation complete"


class Recorder:
    """Good for one plan. `history` follows its writes."""

    def __init__(self, context: Context, request: Request, history: History, next_revision: NextRevision) -> None:
        self._context = context
        self._request = request
        self._next_revision = next_revision
        self._author = Author(context.options.ownership.field_manager)
        self._blank = blank_lock(request.namespace, request.name)
        self._provenance = Provenance()
        self.history = history

    def lock_object(self, plan: Plan) -> LockObject | None:
        if not (plan.changed or plan.writes or self.history.lock):
            return None
        return LockObject(f"the release {self._request}", SECRETS, self._blank, self.history.lock)

    def stands(self, _lock: Lock) -> bool:
        now = History.read(
            self._context.cluster.stored, self._request.namespace, self._request.name, metadata_only=True
        )
        return now.state == self.history.state

    def begin(self, _lock: Lock, writes: Writes, _plan: Plan, provenance: Provenance) -> None:
        """A pending record keeps helm out too. An uninstall has none, so that a killed one leaves a release as any."""
        next_revision, self._provenance = self._next_revision, provenance
        if next_revision.operation is not Operation.UNINSTALL:
            self._let_helm_follow(writes)
        if not (next_revision.makes_revision and next_revision.contents) or next_revision.resumes:
            return
        if (last := self.history.last) and last.is_unfinished:
            self._update(writes, last, status="failed", description="The run was interrupted")
        release = next_revision.contents.release
        if next_revision.operation is not Operation.ROLLBACK:
            release = with_info(release, description=f"{next_revision.operation.name.title()} underway")
        self._create(writes, with_info(release, status=f"pending-{next_revision.operation.value}"))

    def finish(self, lock: Lock, writes: Writes, applied: Applied, undone: Applied | None) -> None:
        next_revision = self._next_revision
        if next_revision.operation is Operation.UNINSTALL and not applied.errors:
            if self._request.purge or lock.may_vanish:
                self._delete(writes, self.history.records)
            else:
                self._conclude(writes, "uninstalled", _UNINSTALLED, deleted=_now())
        if not next_revision.makes_revision:
            return
        if applied.errors:
            self._fail(writes, str(applied.errors[0]), undone is not None and not undone.errors)
        else:
            self._conclude(writes, "deployed", self._completed())
        records, most = self.history.records, self._request.history_max
        surplus = max(len(records) - most, 0) if most else 0
        self._delete(writes, [record for record in records[:-1] if record.status != "deployed"][:surplus])

    def unlock(self, lock: Lock) -> None:
        lock.release(None)

    def expected(self, _plan: Plan) -> Mapping[Ref, Json | None]:
        next_revision, records = self._next_revision, self.history.records

        def stored(release: Json, **info: str) -> dict[Ref, Json | None]:
            secret = as_secret(with_info(release, **info), {})
            return {ref_of(secret): secret}

        if next_revision.operation is Operation.UNINSTALL and self._request.purge:
            return dict.fromkeys(record.ref for record in records)
        if next_revision.operation is Operation.UNINSTALL:
            return stored(records[-1].release, status="uninstalled", description=_UNINSTALLED)
        if not (next_revision.makes_revision and next_revision.contents):
            return {}
        expected = {}
        for record in (record for record in records if record.status == "deployed"):
            expected.update(stored(record.release, status="superseded"))
        return {**expected, **stored(next_revision.contents.release, status="deployed", description=self._completed())}

    def _completed(self) -> str:
        operation, contents = self._next_revision.operation, self._next_revision.contents
        is_rollback = operation is Operation.ROLLBACK and contents
        return description_of(contents.release) if contents and is_rollback else f"{operation.name.title()} complete"

    def _fail(self, writes: Writes, cause: str, is_undone: bool) -> None:
        *earlier, failed = self.history.records
        description = self._context.secrets.scrub(cause).partition("\n")[0][:_LONGEST_DESCRIPTION]
        self._update(writes, failed, status="failed", description=description)
        # A rollback undoes this run alone, and not the killed one that it took up.
        if not is_undone or self._next_revision.resumes:
            return
        if not earlier:
            self._delete(writes, self.history.records)
        elif earlier[-1].status == "deployed":
            self._create(writes, with_info(copy_of(earlier[-1], failed.version + 1), status="pending-rollback"))
            self._conclude(writes, "deployed", description_of(self.history.records[-1].release))

    def _let_helm_follow(self, writes: Writes) -> None:
        """Helm 4 applies server-side if the revision that it leaves or goes back to says so, and then conflicts."""
        for record in self.history.records:
            is_server_side = False
            # An old record that is damaged stands in nobody's way.
            with suppress(KubeplanError):
                is_server_side = record.release.get("apply_method") == "ssa"
            if is_server_side:
                self._update(writes, record)

    def _conclude(self, writes: Writes, status: str, description: str, **info: str) -> None:
        *earlier, last = self.history.records
        for record in earlier:
            if record.status == "deployed":
                self._update(writes, record, status="superseded")
        described = f"{description} ({self._provenance})" if str(self._provenance) else description
        self._update(writes, last, self._provenance, status=status, description=described, **info)

    def _create(self, writes: Writes, release: Json) -> None:
        last, in_effect = self.history.last, self.history.in_effect
        first = in_effect[0].release["info"].get("first_deployed") if in_effect else None
        labels = without(last.secret["metadata"]["labels"], "createdAt", "modifiedAt") if last else {}
        body = as_secret(with_info(release, first_deployed=first or _now(), last_deployed=_now()), labels)
        body = with_metadata(body, annotations=self._provenance.annotations())
        ref = ref_of(body)
        try:
            stored = writes.create(SECRETS, body, self._author, quiet=True)
        except ApiError as error:
            # The first answer to our own request may have been lost.
            found = self._context.cluster.stored.get(SECRETS, ref.namespace, ref.name) if error.status == 409 else None
            if not found or dig(found, "data") != body["data"]:
                cause = "helm has just begun that revision. Run this again once it is done." if found else error
                raise KubeplanError(f"{ref}, the release's record, could not be stored: {cause}") from None
            stored = found
        self.history = History((*self.history.records, Record(stored)))

    def _update(self, writes: Writes, record: Record, provenance: Provenance | None = None, **info: str) -> None:
        body = as_secret(with_info(without(record.release, "apply_method"), **info), {})
        body = with_metadata(body, annotations=provenance.annotations()) if provenance else body
        try:
            # Unguarded, so that it can be repeated. The lock keeps other runs out.
            stored = writes.patch(SECRETS, body, Patch(MERGE_PATCH, body), self._author)
        except ApiError as error:
            raise KubeplanError(f"{record.ref}, the release's record, could not be updated: {error}") from None
        records = self.history.records
        self.history = History(tuple(Record(stored) if each.ref == record.ref else each for each in records))

    def _delete(self, writes: Writes, records: Sequence[Record]) -> None:
        for record in records:
            try:
                writes.delete(SECRETS, record.ref, {})
            except ApiError as error:
                if not error.is_not_found:
                    raise KubeplanError(f"{record.ref}, an old record, could not be deleted: {error}") from None
            self.history = History(tuple(each for each in self.history.records if each.ref != record.ref))


def _now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
