"""The writes to a release's records and to its list of leftovers."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.writes import MERGE_PATCH, Author, Patch, Writes
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of, with_metadata
from .._core.values import Json, dig, without
from .._model.provenance import Provenance
from .history import SECRETS, History, Record, as_secret, with_info


class Storage:
    """`history` follows its writes."""

    def __init__(self, cluster: Cluster, writes: Writes, author: Author, history: History) -> None:
        self._cluster = cluster
        self._writes = writes
        self._author = author
        self.history = history

    def create(self, release: Json, provenance: Provenance) -> None:
        last, in_effect = self.history.last, self.history.in_effect
        first = in_effect[0].release["info"].get("first_deployed") if in_effect else None
        labels = without(last.secret["metadata"]["labels"], "createdAt", "modifiedAt") if last else {}
        body = as_secret(with_info(release, first_deployed=first or now(), last_deployed=now()), labels)
        body = with_metadata(body, annotations=provenance.annotations())
        ref = ref_of(body)
        try:
            stored = self._writes.create(SECRETS, body, self._author, quiet=True)
        except ApiError as error:
            # The first answer to our own request may have been lost.
            found = self._cluster.get(SECRETS, ref.namespace, ref.name) if error.status == 409 else None
            if not found or dig(found, "data") != body["data"]:
                cause = "helm has just begun that revision. Run this again once it is done." if found else error
                raise KubeplanError(f"{ref}, the release's record, could not be stored: {cause}") from None
            stored = found
        self.history = self.history._replace(records=(*self.history.records, Record(stored)))

    def update(self, record: Record, release: Json, provenance: Provenance | None = None) -> None:
        body = as_secret(without(release, "apply_method"), {})
        body = with_metadata(body, annotations=provenance.annotations()) if provenance else body
        try:
            # Unguarded, so that it can be repeated. The lock keeps other runs out.
            stored = self._writes.patch(SECRETS, body, Patch(MERGE_PATCH, body), self._author)
        except ApiError as error:
            raise KubeplanError(f"{record.ref}, the release's record, could not be updated: {error}") from None
        # An old record's content is not needed again, and a long history would fill the memory.
        is_needed = any(record.ref == each.ref for each in (*self.history.in_effect, *self.history.records[-1:]))
        written = Record(stored) if is_needed else Record(without(stored, "data"), self._cluster)
        records = tuple(written if each.ref == record.ref else each for each in self.history.records)
        self.history = self.history._replace(records=records)

    def delete(self, records: Iterable[Record]) -> None:
        for record in records:
            self._delete(record.ref, "an old record")
            left = tuple(each for each in self.history.records if each.ref != record.ref)
            self.history = self.history._replace(records=left)

    def set_leftovers(self, secret: Json | None) -> None:
        old = self.history.leftovers
        if dig(old, "data") == dig(secret, "data"):
            return
        if secret:
            try:
                self._create_or_update(secret)
            except ApiError as error:
                raise KubeplanError(f"{ref_of(secret)}, which lists what was kept, was not stored: {error}") from None
        elif old:
            self._delete(ref_of(old), "which listed what was kept")
        self.history = self.history._replace(leftovers=secret)

    def _create_or_update(self, secret: Json) -> None:
        try:
            self._writes.create(SECRETS, secret, self._author, quiet=True)
        except ApiError as error:
            if error.status != 409:
                raise
            self._writes.patch(SECRETS, secret, Patch(MERGE_PATCH, secret), self._author)

    def _delete(self, ref: Ref, title: str) -> None:
        try:
            self._writes.delete(SECRETS, ref, {})
        except ApiError as error:
            if not error.is_not_found:
                raise KubeplanError(f"{ref}, {title}, could not be deleted: {error}") from None


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
