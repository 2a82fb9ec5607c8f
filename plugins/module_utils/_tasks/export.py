"""The `k8s_export` task: options in, result out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from .._cluster.client import connect
from .._core.errors import KubeplanError, listed
from .._core.paths import printable
from .._core.values import Json
from .._export.destination import Changes, Destination, File
from .._export.layout import PLAYBOOK, safe_name
from .._export.playbook import fleet_playbook, site_playbook
from .._export.selection import Selection
from .._export.survey import Survey
from .._pipeline.run import Run
from .specs import CONNECTION_SPEC

_LISTS = ("namespaces", "exclude_namespaces", "kinds", "exclude_kinds", "label_selectors", "hand_managers")
_MOST_NAMES = 100
_MOST_IN_A_MESSAGE = 10

EXPORT_SPEC: Json = {
    **CONNECTION_SPEC,
    "dest": {"type": "path", "required": True},
    **{name: {"type": "list", "elements": "str"} for name in (*_LISTS, "contexts")},
    "include_secrets": {"type": "bool", "default": False},
    "force": {"type": "bool", "default": False},
}


def export(options: Json, run: Run) -> Json:
    if not (options["dest"] or "").strip():
        raise KubeplanError("dest is empty. Name the folder to write to.")
    dest = Path(options["dest"]).absolute()
    lists = {name: _distinct(options, name) for name in _LISTS}
    selection = Selection(**lists, include_secrets=options["include_secrets"])
    contexts = _distinct(options, "contexts")
    if contexts and (options.get("host") or run.environ.get("K8S_AUTH_HOST")):
        raise KubeplanError(
            "contexts cannot be used with host or K8S_AUTH_HOST, which would send them all to one cluster."
        )
    result: Json = {
        name: [] for name in ("files", "skipped_objects", "unreadable", "omitted_fields", "helm_releases", "warnings")
    }
    # Every cluster is read before the first file is written, so a failure leaves the folder as it was.
    changes = [
        _export_context(options, run.environ, selection, dest, context, result) for context in contexts or [None]
    ]
    if contexts:
        top = Destination(dest, options["force"])
        top.put(File(PLAYBOOK, fleet_playbook(contexts)))
        changes.append(top.changes)
        result["files"].append(str(dest / PLAYBOOK))
    for change in changes:
        result["warnings"] += change.warnings
        if not run.check_mode:
            change.carry_out()
    if not result["warnings"]:
        del result["warnings"]
    return {**result, **_outcome(changes, result, run.diff)}


def _distinct(options: Json, name: str) -> tuple[str, ...]:
    values = tuple(dict.fromkeys((value or "").strip() for value in options.get(name) or ()))
    if "" in values:
        raise KubeplanError(f"{name} holds an empty item. Remove it, or leave the option out.")
    return values


def _export_context(
    options: Json,
    environ: Mapping[str, str],
    selection: Selection,
    dest: Path,
    context: str | None,
    result: Json,
) -> Changes:
    folder = dest / safe_name(context) if context else dest
    destination = Destination(folder, options["force"])
    lead = printable(f"context {context}: ") if context else ""
    try:
        with connect({**options, "context": context or options.get("context")}, environ) as cluster:
            survey = Survey(cluster, selection)
            survey.run()
            destination.remove_gone(survey.is_gone)
    except KubeplanError as error:
        raise KubeplanError(f"{lead}{error}", **error.details) from None
    files = sorted(survey.files.values(), key=lambda file: file.path)
    for file in files:
        destination.put(file, selection.label_selectors)
    # The folder may also hold the files of earlier exports, with other filters.
    recorded = destination.changes.record.values()
    has_manifests = bool(files) or any("object" in entry for entry in recorded)
    has_owners = any(file.has_owner for file in files) or any("has_owner" in entry for entry in recorded)
    files.append(File(PLAYBOOK, site_playbook(context or options.get("context") or None, has_manifests, has_owners)))
    destination.put(files[-1])

    result["files"] += [str(folder / file.path) for file in files]
    notes = {
        "skipped_objects": _skipped(survey),
        "unreadable": survey.unreadable,
        "omitted_fields": survey.omitted_fields,
        "helm_releases": [
            {"name": name, "namespace": namespace, "objects": count}
            for (namespace, name), count in sorted(survey.helm_releases.items())
        ],
    }
    for name, entries in notes.items():
        result[name] += [{**entry, "context": context} if context else entry for entry in entries]
    result["warnings"] += [lead + text for text in cluster.settings.warnings + _warnings(survey, selection)]
    return destination.changes


def _skipped(survey: Survey) -> list[Json]:
    names = defaultdict(list)
    for ref, reason in sorted(survey.skipped.items()):
        names[ref.kind, reason].append(f"{ref.namespace}/{ref.name}".lstrip("/"))
    return [{"kind": kind, "reason": reason} for kind, reason in sorted(survey.passed_over.items())] + [
        {"kind": kind, "reason": reason, "count": len(found), "names": found[:_MOST_NAMES]}
        for (kind, reason), found in sorted(names.items())
    ]


def _warnings(survey: Survey, selection: Selection) -> list[str]:
    warnings = []
    if unread := sorted({entry["kind"] or entry["api_version"] for entry in survey.unreadable}):
        kinds = listed(unread, _MOST_IN_A_MESSAGE)
        warnings.append(f"The export is incomplete: could not read {kinds}. The result's `unreadable` says why.")
    if managers := {entry["set_by"] for entry in survey.omitted_fields if not entry["path"].startswith("metadata")}:
        warnings.append(
            printable(f"Fields set by {', '.join(sorted(managers))} were left out as a controller's. ")
            + "The result's `omitted_fields` lists them. To export them, name the manager in hand_managers."
        )
    if selection.kinds and survey.passed_over:
        warnings.append("kinds names Secret, but Secrets are exported only with include_secrets.")
    return warnings


def _outcome(changes: list[Changes], result: Json, diff: bool) -> Json:
    created = [str(change.folder / file.path) for change in changes for file in change.created]
    updated = [str(change.folder / file.path) for change in changes for file in change.updated]
    removed = [str(change.folder / path) for change in changes for path in change.removed]
    skipped = sum(entry.get("count", 0) for entry in result["skipped_objects"])
    summary = (
        f"Files: {len(created)} new, {len(updated)} updated, {len(removed)} removed, "
        f"{len(result['files']) - len(created) - len(updated)} unchanged. Objects skipped: {skipped}."
    )
    if releases := sorted({f"{entry['namespace']}/{entry['name']}" for entry in result["helm_releases"]}):
        summary += printable(f" Helm releases, which helm_managed can manage: {listed(releases, _MOST_IN_A_MESSAGE)}.")
    changed = bool(created or updated or removed) or any(change.record_changed for change in changes)
    outcome: Json = {"changed": changed, "msg": summary, "removed": removed}
    if diff and changed:
        # Names only: a manifest's text may be secret, and version control shows the rest.
        marked = (("+", created), ("~", updated), ("-", removed))
        lines = [summary, *(printable(f"{sign} {path}") for sign, paths in marked for path in paths)]
        outcome["diff"] = {"prepared": "".join(f"{line}\n" for line in lines)}
    return outcome
