"""A release's records, as Helm stores them: one Secret for each revision."""

from __future__ import annotations

import base64
import gzip
import json
import math
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .._cluster.client import Cluster
from .._cluster.planned import PlannedCluster
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of
from .._core.values import Json, dig
from .._ownership.managers import is_our_entry
from .._ownership.owners import stored_entries
from .leftovers import OWNER as LEFTOVERS_OWNER
from .leftovers import leftovers_name

SECRETS = Resource("", "v1", "Secret", "secrets", namespaced=True)
MAX_RECORD_BYTES = 1024 * 1024
# The key in a release under which we keep what Helm does not. Helm drops it when it rewrites a record.
OWN_KEY = "kubeplan"

_ROOM_FOR_STATUS = 1024
# Helm's usual ten records, the lock, the leftovers and one to spare come in one answer, with their content.
_MOST_READ_WHOLE = 13
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, eq=False)
class Record:
    secret: Json
    # Where to get the content, if `secret` is only the metadata.
    cluster: Cluster | None = None

    @property
    def ref(self) -> Ref:
        return ref_of(self.secret)

    @property
    def version(self) -> int:
        return int(self.secret["metadata"]["labels"]["version"])

    @property
    def status(self) -> str:
        return self.secret["metadata"]["labels"].get("status", "unknown")

    @property
    def is_deployed(self) -> bool:
        return self.status == "deployed"

    @property
    def is_unfinished(self) -> bool:
        return self.status.startswith("pending-") or self.status == "uninstalling"

    @property
    def own(self) -> Json:
        return self.release.get(OWN_KEY) or {}

    @cached_property
    def release(self) -> Json:
        return self.read()

    def was_written_by(self, field_manager: str) -> bool:
        return any(is_our_entry(entry, field_manager) for entry in stored_entries(self.secret))

    def read(self) -> Json:
        """The release, without keeping it in memory."""
        secret = self.cluster.get(SECRETS, self.ref.namespace, self.ref.name) if self.cluster else self.secret
        try:
            data = base64.b64decode(base64.b64decode(dig(secret, "data", "release") or ""))
            release = json.loads(gzip.decompress(data) if data.startswith(_GZIP) else data)
        except (ValueError, OSError, EOFError, zlib.error):
            release = None
        if not (isinstance(dig(release, "info"), dict) and isinstance(dig(release, "chart", "metadata"), dict)):
            raise KubeplanError(
                f"{self.ref} holds no release that can be read. Restore it from a backup, or delete it."
            )
        return release


class History(NamedTuple):
    # Oldest first.
    records: tuple[Record, ...]
    lock: Json | None = None
    leftovers: Json | None = None

    @classmethod
    def of(cls, secrets: list[Json], cluster: Cluster | None = None) -> History:
        """With a `cluster`, the secrets are only metadata, and a record is read from there when it is needed."""
        by_owner = {dig(secret, "metadata", "labels", "owner"): secret for secret in secrets}
        numbered = (s for s in secrets if str(dig(s, "metadata", "labels", "version")).isdecimal())
        records = sorted((Record(secret, cluster) for secret in numbered), key=lambda record: record.version)
        return cls(tuple(records), by_owner.get(OWN_KEY), by_owner.get(LEFTOVERS_OWNER))

    @classmethod
    def read(cls, cluster: PlannedCluster, namespace: str, name: str, metadata_only: bool = False) -> History:
        """A long history is listed without its content, which can be a megabyte for each revision."""
        if not metadata_only:
            query = {"labelSelector": _selector(name), "limit": _MOST_READ_WHOLE}
            page = cluster.stored.page(SECRETS, namespace, query)
            if not page["metadata"].get("continue"):
                return cls.of(_as_planned(cluster, namespace, name, page["items"]))
        history = cls.of(list(cluster.list(SECRETS, namespace, _selector(name), metadata_only=True)), cluster)
        if history.leftovers and not metadata_only:
            return history._replace(leftovers=cluster.get(SECRETS, namespace, leftovers_name(name)))
        return history

    @property
    def last(self) -> Record | None:
        return self.records[-1] if self.records else None

    @property
    def in_effect(self) -> tuple[Record, ...]:
        """The revisions whose objects can be on the cluster: the deployed one, and all that were tried since."""
        found: list[Record] = []
        for record in reversed(self.records):
            if record.status == "uninstalled":
                break
            found.insert(0, record)
            if record.status in ("deployed", "superseded", "uninstalling"):
                break
        return tuple(found)

    @property
    def state(self) -> list[tuple[str, str]]:
        """Differs after any write to a record."""
        secrets = filter(None, [*(record.secret for record in self.records), self.leftovers])
        return [(secret["metadata"]["name"], secret["metadata"].get("resourceVersion", "")) for secret in secrets]

    def was_changed_by_helm(self, field_manager: str) -> bool:
        """Whether helm has made the last revision of a release that we had been keeping."""
        *earlier, last = self.records
        is_helms = not (last.own or last.was_written_by(field_manager))
        return is_helms and any(record.was_written_by(field_manager) for record in earlier)

    def numbered(self, version: int) -> Record | None:
        return next((record for record in self.records if record.version == version), None)


def _selector(name: str) -> str:
    """Picks the release's lock and its leftovers too, so that one request tells of all."""
    return f"owner in (helm,{OWN_KEY},{LEFTOVERS_OWNER}),name={name}"


def _as_planned(cluster: PlannedCluster, namespace: str, name: str, stored: list[Json]) -> list[Json]:
    found: dict[Ref, Json | None] = {ref_of(secret): secret for secret in stored}
    names = re.compile(rf"{re.escape(record_name(name, 'v'))}\d+|{re.escape(leftovers_name(name))}")
    planned = (ref for ref in cluster.planned_refs(SECRETS.group_kind) if ref.namespace == namespace)
    found = {**{ref: None for ref in planned if names.fullmatch(ref.name)}, **found}
    return list(filter(None, (cluster.as_planned(SECRETS, ref, secret) for ref, secret in found.items())))


def record_name(name: str, suffix: str) -> str:
    return f"sh.helm.release.v1.{name}.{suffix}"


def blank_lock(namespace: str, name: str) -> Json:
    metadata = {"name": record_name(name, "lock"), "namespace": namespace, "labels": {"owner": OWN_KEY, "name": name}}
    return {"apiVersion": "v1", "kind": "Secret", "type": "kubeplan.core/lock", "metadata": metadata}


def check_size(release: Json) -> None:
    if (size := len(encoded(release)) + _ROOM_FOR_STATUS) > MAX_RECORD_BYTES:
        megabytes = math.ceil(size / 2**20 * 10) / 10
        raise KubeplanError(
            f"The release's record would take about {megabytes} MiB, and a Secret holds at most 1 MiB. List files that "
            "the templates do not need in .helmignore, or split the chart. Nothing was written."
        )


def encoded(release: Json) -> bytes:
    text = json.dumps(release, separators=(",", ":"), check_circular=False)
    return base64.b64encode(gzip.compress(text.encode(), mtime=0))


def as_secret(release: Json, labels: Json) -> Json:
    """`labels` are those that users gave an earlier revision, which Helm hands on."""
    name, version = release["name"], release["version"]
    labels = {**labels, "owner": "helm", "name": name, "status": release["info"]["status"], "version": str(version)}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "helm.sh/release.v1",
        "metadata": {"name": record_name(name, f"v{version}"), "namespace": release["namespace"], "labels": labels},
        "data": {"release": base64.b64encode(encoded(release)).decode()},
    }


def with_info(release: Json, **info: str) -> Json:
    return {**release, "info": {**release["info"], **info}}


def description_of(release: Json) -> str:
    """As Helm words it, without the origin that we add in brackets."""
    return str(release["info"].get("description")).partition(" (")[0]


def chart_label(release: Json) -> str:
    about = release["chart"]["metadata"]
    return f"{about.get('name')}-{about.get('version')}"


def status_row(release: Json) -> Json:
    """As `helm list` prints it."""
    stamp = str(release["info"].get("last_deployed") or "")
    moment, zone = (
        (stamp[:-1], "+0000 UTC") if stamp.endswith("Z") else (stamp[:-6], " ".join([stamp[-6:].replace(":", "")] * 2))
    )
    return {
        "name": release["name"],
        "namespace": release["namespace"],
        "revision": str(release["version"]),
        "updated": f"{moment.replace('T', ' ')} {zone}" if stamp else "-",
        "status": release["info"].get("status"),
        "chart": chart_label(release),
        "app_version": release["chart"]["metadata"].get("appVersion", ""),
    }
