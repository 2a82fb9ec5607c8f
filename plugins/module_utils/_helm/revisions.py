"""Decides what a task does to a release: nothing, or which revision it makes. The objects are the planner's matter."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._core.errors import KubeplanError, listed
from .._core.paths import format_path, printable, value_at
from .._core.values import ABSENT, Json, dig, same, without
from .._manifests.documents import Document, Traits
from .._manifests.reader import decode
from .._sources.texts import is_blank
from .comparing import still_renders
from .contents import Contents, parse
from .history import OWN_KEY, History, Record, description_of, with_info
from .hooks import as_declared
from .relay import ClusterView
from .rendering import Renderer
from .values import leaves

_MOST_VALUES_NAMED = 8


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
    """Without contents if the release is gone already. Its history or its leftovers may still have to go."""
    return NextRevision(Operation.UNINSTALL, Contents(history.records[-1].release) if history.in_effect else None)


def to_revision(history: History, version: int) -> NextRevision:
    last, target, description = history.last, history.numbered(version), f"Rollback to {version}"
    if last and last.status in ("deployed", "pending-rollback") and description_of(last.release) == description:
        resumes = last.is_unfinished
        return NextRevision(Operation.ROLLBACK if resumes else Operation.KEEP, Contents(last.release), resumes=resumes)
    if not (last and target):
        stored = ", ".join(str(record.version) for record in history.records) or "none"
        raise KubeplanError(f"revision: the release has no revision {version}. Those stored are: {stored}.")
    if last.is_deployed and same(*(_substance(record.release) for record in (last, target))):
        return NextRevision(Operation.KEEP, Contents(last.release))
    return NextRevision(Operation.ROLLBACK, Contents(copy_of(target, last.version + 1)))


def _substance(release: Json) -> list[object]:
    return [release.get("chart"), release.get("config"), release.get("manifest"), as_declared(release)]


def copy_of(target: Record, version: int) -> Json:
    """A new revision that is a rollback to the target."""
    release = {**without(target.release, "apply_method"), "version": version, OWN_KEY: {"inputs": None, **target.own}}
    return with_info(release, description=f"Rollback to {target.version}", deleted="")


def to_chart(
    history: History, renderer: Renderer, view_with: Callable[[Sequence[Document]], ClusterView], anew: bool = False
) -> NextRevision:
    """`view_with` gives the cluster as it will be once it has the chart's CRDs. `anew` makes a revision in any case."""
    last = None if anew else history.last
    if last and last.own.get("inputs") == renderer.inputs and not renderer.kube_version:
        contents, crds = Contents(last.release), crds_in(renderer, last.own["crds"])
        if last.status in ("pending-install", "pending-upgrade"):
            return NextRevision(Operation(last.status.removeprefix("pending-")), contents, crds=crds, resumes=True)
        # A post-renderer may read anything.
        if last.is_deployed and not renderer.how.post_renderer:
            return NextRevision(Operation.KEEP, contents, crds=crds)

    previous = _previous(history)
    crd_files = renderer.enabled_crd_files(previous)
    crds = crds_in(renderer, crd_files)
    view = view_with(crds)
    if last and last.is_deployed and still_renders(stored := Contents(last.release), renderer, view):
        return NextRevision(Operation.KEEP, stored, crds=crds)
    version = history.last.version + 1 if history.last else 1
    # After an uninstall, Helm too renders revision 1 and stores it under the next number.
    install_as = version if history.in_effect else 1
    first, second = renderer.render_twice(view, previous, install_as)
    if history.in_effect:
        _refuse_blank_values(renderer, history.in_effect[0].release, first)
    own = {"inputs": renderer.inputs, "crds": crd_files, "installed_as": None if previous else install_as}
    operation = Operation.UPGRADE if previous else Operation.INSTALL
    contents = Contents({**first, "version": version, OWN_KEY: own})
    # Parsing is slow, and most charts render alike.
    is_alike = all(first.get(part) == second.get(part) for part in ("manifest", "hooks"))
    return NextRevision(operation, contents, contents if is_alike else Contents(second), crds)


def _refuse_blank_values(renderer: Renderer, before: Json, after: Json) -> None:
    """A file that holds nothing at all is what a failed generator or a missing key leaves behind."""
    own_file = renderer.chart.files.get("values.yaml")
    suspects = {", ".join(renderer.values.blank): ["config"]} if renderer.values.blank else {}
    if own_file is not None and is_blank(own_file.decode(errors="replace")):
        suspects["The chart's values.yaml"] = ["chart", "values"]
    for name, place in suspects.items():
        old, new = (dig(release, *place) or {} for release in (before, after))
        if lost := [format_path(path) for path, _leaf in leaves(old) if value_at(new, path) is ABSENT]:
            named = printable(listed(lost, _MOST_VALUES_NAMED))
            raise KubeplanError(
                f"{name} holds nothing at all, and the release would lose {named}. "
                "If the file is meant to be empty, leave it out, or put a comment in it. Nothing was written."
            )


def _previous(history: History) -> Json | None:
    """What a render is an upgrade of. An install of ours that never succeeded is tried again as one, hooks and all."""
    if not history.in_effect:
        return None
    base = history.in_effect[0]
    if base.own and base.status not in ("deployed", "superseded"):
        return None
    return {**base.release, "version": history.records[-1].version}


def crds_in(renderer: Renderer, paths: Sequence[str]) -> list[Document]:
    """Subcharts can bring the same CRD. As with Helm, the first one counts, and the chart's own come first."""
    found: dict[str, Document] = {}
    for path in sorted(paths, key=lambda path: path.startswith("charts/")):
        for document in parse(path, decode(path, renderer.chart.files[path])):
            name = str((document.body.get("kind"), dig(document.body, "metadata", "name")))
            found.setdefault(name, document._replace(traits=Traits(prerequisite=True)))
    return list(found.values())
