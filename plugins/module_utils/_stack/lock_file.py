"""A stack's lock file: for each unit with a remote chart, the exact version and the digest of its archive."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._core.errors import KubeplanError, combine
from .._core.paths import printable
from .._export.yaml_text import to_yaml
from .._helm.fetching import ChartSource, without_logins
from .._manifests.reader import read_values

FORMAT_VERSION = 1

_HEADING = "# Written by kubeplan.core.stack_lock. Commit it, and change it only with that module.\n"
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_REMEDY = "Restore the file, or delete it and run stack_lock."


class Wanted(NamedTuple):
    """What a unit asks for. An option that it leaves out is empty."""

    chart_ref: str
    chart_repo_url: str
    chart_version: str

    @classmethod
    def by(cls, source: ChartSource) -> Wanted:
        repository = without_logins(source.repository or "").rstrip("/")
        return cls(without_logins(source.reference), repository, source.version or "")


class Locked(NamedTuple):
    wanted: Wanted
    version: str
    digest: str


def parse_locks(path: str, text: str) -> dict[str, Locked]:
    name = printable(path)
    try:
        documents = [document for document in read_values(name, text) if document is not None]
    except KubeplanError as error:
        raise KubeplanError(f"The lock file cannot be read. {_REMEDY} {error}") from None
    if not documents:
        return {}
    content = documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else {}
    if isinstance(version := content.get("format_version"), int) and version > FORMAT_VERSION:
        raise KubeplanError(f"{name} was written by a later version of kubeplan.core. Upgrade the collection.")
    if version != FORMAT_VERSION or not isinstance(content.get("charts"), dict):
        raise KubeplanError(f"{name} is no lock file, or has lost its format_version or its charts. {_REMEDY}")
    entries = {str(unit): _entry(entry) for unit, entry in content["charts"].items()}
    if damaged := [unit for unit, entry in entries.items() if entry is None]:
        problem = "lacks its chart_ref, its version or a whole digest"
        raise combine([KubeplanError(f"{name}: {printable(unit)} {problem}. {_REMEDY}") for unit in damaged])
    return {unit: entry for unit, entry in entries.items() if entry}


def _entry(entry: Any) -> Locked | None:
    facts = [entry.get(key, "") if isinstance(entry, dict) else None for key in (*Wanted._fields, "version", "digest")]
    texts = [fact for fact in facts if isinstance(fact, str)]
    if texts != facts:
        return None
    locked = Locked(Wanted(*texts[:3]), *texts[3:])
    return locked if locked.wanted.chart_ref and locked.version and _DIGEST.fullmatch(locked.digest) else None


def lock_text(locks: Mapping[str, Locked]) -> str:
    charts = {
        unit: {**{key: value for key, value in wanted._asdict().items() if value}, "version": version, "digest": digest}
        for unit, (wanted, version, digest) in sorted(locks.items())
    }
    return _HEADING + to_yaml({"format_version": FORMAT_VERSION, "charts": charts})


def lock_of(path: str, locks: Mapping[str, Locked], unit: str, source: ChartSource) -> Locked:
    """Raises unless the file has the chart as the unit asks for it."""
    locked, wanted = locks.get(unit), Wanted.by(source)
    if not locked:
        raise KubeplanError(f"{printable(path)} does not have its chart. Run stack_lock, and commit the file.")
    for option, then, now in zip(Wanted._fields, locked.wanted, wanted):
        if then != now:
            change = f"{option} is {now or 'not given'}, and was {then or 'not given'} when {path} was written"
            raise KubeplanError(f"{printable(change)}. Run stack_lock, and commit the file.")
    return locked
