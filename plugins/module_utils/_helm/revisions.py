"""Decides what a task does to a release: nothing, or which revision it makes. The objects are the planner's matter."""

from __future__ import annotations

import enum
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._core.errors import KubeplanError, listed
from .._core.paths import format_path, printable
from .._core.sensitive import Hidden
from .._core.values import ABSENT, Json, dig, digest, same, without
from .._manifests.documents import Document, Traits
from .._manifests.reader import decode
from .._model.plan import ReleaseChange, Revision
from .contents import Contents, parse
from .history import OWN_KEY, History, Record, chart_label, description_of, with_info
from .relay import ClusterView
from .rendering import Renderer
from .values import all_values, leaves

_MOST_VALUES_NAMED = 8
_ROLLBACK = re.compile(r"Rollback to (\d+)")


class Operation(enum.Enum):
    """Each by the word in its hooks' events."""

    KEEP = ""
    INSTALL = "install"
    UPGRADE = "upgrade"
    ROLLBACK = "rollback"
    UNINSTALL = "delete"

    @property
    def events(self) -> tuple[str, ...]:
        return (f"pre-{self.value}", f"post-{self.value}") if self.value else ()


class NextRevision(NamedTuple):
    operation: Operation
    # The release as it will be stored, or the one that is uninstalled.
    contents: Contents | None = None
    # A second render, if this is a fresh one.
    again: Contents | None = None
    crds: Sequence[Document] = ()
    # It takes up the revision that a killed run left pending.
    resumes: bool = False

    @property
    def makes_revision(self) -> bool:
        return self.operation not in (Operation.KEEP, Operation.UNINSTALL)


def refuse_foreign_operation(history: History, uninstalling: bool) -> None:
    """Helm's pending record is its lock, which never lapses. Only a person can know that its run is over."""
    last = history.last
    if not last or not last.is_unfinished or last.own or (uninstalling and last.status == "uninstalling"):
        return
    name, namespace, base = last.release["name"], last.ref.namespace, history.in_effect[0]
    way_out = f"rollback {name} {base.version}" if base.status == "deployed" else f"uninstall {name}"
    raise KubeplanError(
        f"Release {namespace}/{name}: helm has left revision {last.version} {last.status}, so it may still be at work. "
        f"If it is not, run `helm {way_out} -n {namespace}`, or delete the {last.ref} and run this again."
    )


def to_uninstall(history: History) -> NextRevision:
    return (
        NextRevision(Operation.UNINSTALL, Contents(history.records[-1].release))
        if history.in_effect
        else NextRevision(Operation.KEEP)
    )


def to_revision(history: History, version: int) -> NextRevision:
    last, target, description = history.last, history.numbered(version), f"Rollback to {version}"
    if last and last.status in ("deployed", "pending-rollback") and description_of(last.release) == description:
        resumes = last.is_unfinished
        return NextRevision(Operation.ROLLBACK if resumes else Operation.KEEP, Contents(last.release), resumes=resumes)
    if not (last and target):
        stored = ", ".join(str(record.version) for record in history.records) or "none"
        raise KubeplanError(f"revision: the release has no revision {version}. Those stored are: {stored}.")
    parts = ("chart", "config", "manifest", "hooks")
    if last.status == "deployed" and all(same(last.release.get(part), target.release.get(part)) for part in parts):
        return NextRevision(Operation.KEEP, Contents(last.release))
    return NextRevision(Operation.ROLLBACK, Contents(copy_of(target, last.version + 1)))


def copy_of(target: Record, version: int) -> Json:
    """A new revision that is a rollback to the target."""
    release = {**without(target.release, "apply_method"), "version": version, OWN_KEY: {"inputs": None, **target.own}}
    return with_info(release, description=f"Rollback to {target.version}", deleted="")


def to_chart(
    history: History, renderer: Renderer, view_with: Callable[[Sequence[Document]], ClusterView]
) -> NextRevision:
    """`view_with` gives the cluster as it will be once it has the chart's CRDs."""
    last = history.last
    is_same_input = last is not None and last.own.get("inputs") == renderer.inputs
    if last and is_same_input and last.status in ("pending-install", "pending-upgrade"):
        operation = Operation(last.status.removeprefix("pending-"))
        return NextRevision(operation, Contents(last.release), crds=_crds(renderer, last.own["crds"]), resumes=True)
    # A post-renderer may read anything.
    if last and is_same_input and last.status == "deployed" and not renderer.how.post_renderer:
        return NextRevision(Operation.KEEP, Contents(last.release), crds=_crds(renderer, last.own["crds"]))

    previous = _previous(history)
    crd_files = renderer.enabled_crd_files(previous)
    crds = _crds(renderer, crd_files)
    view = view_with(crds)
    if last and last.status == "deployed" and _still_renders(stored := Contents(last.release), renderer, view):
        return NextRevision(Operation.KEEP, stored, crds=crds)
    first, second = renderer.render_twice(view, previous)
    own = {"inputs": renderer.inputs, "crds": crd_files, "post_rendered": bool(renderer.how.post_renderer)}
    release = {**first, "version": last.version + 1 if last else 1, OWN_KEY: own}
    return NextRevision(Operation.UPGRADE if previous else Operation.INSTALL, Contents(release), Contents(second), crds)


def _previous(history: History) -> Json | None:
    """What a render is an upgrade of. An install of ours that never succeeded is tried again as one, hooks and all."""
    if not history.in_effect:
        return None
    base = history.in_effect[0]
    if base.own and base.status not in ("deployed", "superseded"):
        return None
    return {**base.release, "version": history.records[-1].version}


def _crds(renderer: Renderer, paths: Sequence[str]) -> list[Document]:
    """Subcharts can bring the same CRD. As with Helm, the first one counts, and the chart's own come first."""
    found: dict[str, Document] = {}
    for path in sorted(paths, key=lambda path: path.startswith("charts/")):
        for document in parse(path, decode(path, renderer.chart.files[path])):
            name = str((document.body.get("kind"), dig(document.body, "metadata", "name")))
            found.setdefault(name, document._replace(traits=Traits(prerequisite=True)))
    return list(found.values())


def _still_renders(stored: Contents, renderer: Renderer, view: ClusterView) -> bool:
    """Whether the chart and values are those of a release that has no digest of them, or that has another."""
    release, values, how = stored.release, renderer.values, renderer.how
    config = release.get("config") or {}
    if not (values.assignments or how.reuses_values or same(config, values.merged)):
        return False
    # Rendered as the revision that it was, since templates can print that.
    described = description_of(release)
    version = int(rollback[1]) if (rollback := _ROLLBACK.fullmatch(described)) else release["version"]
    previous = None if version == 1 or described == "Install complete" else {**release, "version": version - 1}
    try:
        fresh = renderer.render(view, previous)
    except KubeplanError:
        return False
    if not (same(config, fresh.get("config") or {}) and chart_content(release) == chart_content(fresh)):
        return False
    seeing = Contents(fresh)
    if _tells_all(stored, fresh, renderer) or stored.is_explained_by(seeing, seeing):
        return True
    renderer.let_the_clock_move()
    try:
        return stored.is_explained_by(seeing, Contents(renderer.render(view, previous, blind=True)))
    except KubeplanError:
        # The chart cannot do without what it looks up.
        return stored.is_explained_by(seeing, Contents(renderer.render(view, previous)))


def _tells_all(stored: Contents, fresh: Json, renderer: Renderer) -> bool:
    """A record holds no subcharts and no post-renderer, so only the objects can tell whether those have changed."""
    paths = [*renderer.chart.files, *(document.origin.name.partition("/")[2] for document in stored.objects)]
    return (
        same(stored.release["chart"].get("values") or {}, fresh["chart"].get("values") or {})
        and not any(path.startswith("charts/") for path in paths)
        and not (renderer.how.post_renderer or dig(stored.release, OWN_KEY, "post_rendered"))
    )


def chart_content(release: Json) -> Json:
    """Without what differs between Helm's versions, and between a folder and its archive."""
    chart = release["chart"]
    files = {file["name"]: file.get("data") or "" for part in ("templates", "files") for file in chart.get(part) or ()}
    about = {key: chart["metadata"].get(key) for key in ("name", "version", "appVersion")}
    return {**about, "files": without(files, "requirements.lock"), "schema": chart.get("schema")}


def revision_of(next_revision: NextRevision, history: History, purge: bool, has_secrets: bool) -> Revision | None:
    """What the plan says of the release itself, and what an approval covers of it."""
    if next_revision.operation is Operation.KEEP or not next_revision.contents:
        return None
    release, operation = next_revision.contents.release, next_revision.operation
    subject = f"Release {release['namespace']}/{release['name']}"
    if operation is Operation.UNINSTALL:
        text = f"{subject}: uninstall {chart_label(release)}; its history {'goes too' if purge else 'stays'}"
        return Revision(printable(text), [operation.name, subject, purge], (_change("uninstall", release, None),))
    before = history.in_effect[0].release if history.in_effect and operation is not Operation.INSTALL else release
    action = description_of(release).lower() if operation is Operation.ROLLBACK else operation.name.lower()
    charts = " -> ".join(dict.fromkeys(map(chart_label, (before, release))))
    text = f"{subject}: {'finish the ' * next_revision.resumes}{action} ({charts}), as revision {release['version']}"
    content = digest([chart_content(release), all_values(release)])
    fingerprint = [operation.name, subject, Hidden(content) if has_secrets else content]
    change = _change(operation.name.lower(), None if operation is Operation.INSTALL else before, release)
    return Revision(printable(text + _changed_values(before, release)), fingerprint, (change,))


def _change(action: str, before: Json | None, after: Json | None) -> ReleaseChange:
    release = after or before or {}
    old, new = (each and str(dig(each, "chart", "metadata", "version")) for each in (before, after))
    chart = str(dig(release, "chart", "metadata", "name"))
    return ReleaseChange(release["namespace"], release["name"], action, chart, old or None, new or None)


def _changed_values(before: Json, after: Json) -> str:
    old, new = (dict(leaves(release.get("config") or {})) for release in (before, after))
    paths = [format_path(path) for path in {**old, **new} if not same(old.get(path, ABSENT), new.get(path, ABSENT))]
    return f"; values that change: {listed(paths, _MOST_VALUES_NAMED)}" if paths else ""
