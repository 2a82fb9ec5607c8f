"""What a plan says of the release itself, and what an approval covers of it."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.errors import listed
from .._core.paths import format_path, printable
from .._core.sensitive import Hidden
from .._core.values import ABSENT, Json, dig, digest, same
from .._model.plan import ReleaseChange, Revision
from .comparing import chart_content
from .history import History, Record, chart_label, description_of
from .request import Request
from .revisions import NextRevision, Operation
from .values import all_values, leaves

_MOST_VALUES_NAMED = 8


def revision_of(
    request: Request, next_revision: NextRevision, history: History, surplus: Sequence[Record], has_secrets: bool
) -> Revision | None:
    """`surplus` are the records that the run deletes."""
    operation, contents, subject = next_revision.operation, next_revision.contents, f"Release {request}"
    if operation is Operation.KEEP or not (contents or surplus):
        return None
    versions = listed([str(record.version) for record in surplus], 3)
    deleted = f"revision{'s' * (len(surplus) > 1)} {versions}"
    if not contents:
        return Revision(f"{subject}: it is uninstalled already; delete {deleted}", ["PURGE", subject, len(surplus)])
    release = contents.release
    if operation is Operation.UNINSTALL:
        text = f"{subject}: uninstall {chart_label(release)}; its history {'goes too' if surplus else 'stays'}"
        return Revision(
            printable(text), [operation.name, subject, bool(surplus)], (_change("uninstall", release, None),)
        )
    before = history.in_effect[0].release if history.in_effect and operation is not Operation.INSTALL else release
    action = description_of(release).lower() if operation is Operation.ROLLBACK else operation.name.lower()
    charts = " -> ".join(dict.fromkeys(map(chart_label, (before, release))))
    text = f"{subject}: {'finish the ' * next_revision.resumes}{action} ({charts}), as revision {release['version']}"
    text += _changed_values(before, release) + (f"; the history loses {deleted}" if surplus else "")
    # A record holds no subcharts, and a text that is partly random is not in the plan.
    files = request.renderer.chart.digest if request.renderer else None
    content = digest([chart_content(release), all_values(release), files])
    kept = request.history_max if surplus else None
    fingerprint = [operation.name, subject, Hidden(content) if has_secrets else content, kept]
    change = _change(operation.name.lower(), None if operation is Operation.INSTALL else before, release)
    return Revision(printable(text), fingerprint, (change,))


def _change(action: str, before: Json | None, after: Json | None) -> ReleaseChange:
    release = after or before or {}
    old, new = (each and str(dig(each, "chart", "metadata", "version")) for each in (before, after))
    chart = str(dig(release, "chart", "metadata", "name"))
    return ReleaseChange(release["namespace"], release["name"], action, chart, old or None, new or None)


def _changed_values(before: Json, after: Json) -> str:
    old, new = (dict(leaves(release.get("config") or {})) for release in (before, after))
    paths = [format_path(path) for path in {**old, **new} if not same(old.get(path, ABSENT), new.get(path, ABSENT))]
    return f"; values that change: {listed(paths, _MOST_VALUES_NAMED)}" if paths else ""
