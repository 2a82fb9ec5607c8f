"""stack_lock: what a stack's lock file should say. The action plugin reads and writes the file."""

from __future__ import annotations

from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache

from .._core.errors import KubeplanError, combine, did_you_mean
from .._core.parallel import attempt_all
from .._core.paths import printable
from .._core.values import Json
from .._helm.chart import unpack
from .._helm.fetching import archive_digest, download, without_logins
from .._helm.program import Helm
from .._pipeline.run import Run
from .._stack.lock_file import Locked, Wanted, lock_text, parse_locks
from .._stack.request import in_unit
from .chart_source import chart_source
from .stack_specs import is_chart_unit

_DOWNLOADS_AT_ONCE = 4


def has_remote_chart(unit: Json, run: Run) -> bool:
    installs = is_chart_unit(unit) and unit["release_state"] == "present" and unit["revision"] is None
    return bool(installs and unit["chart_ref"] and not unit.get("_chart") and chart_source(unit, run).is_remote)


def lock_stack(params: Json, run: Run) -> Json:
    units, patterns, text = params["_units"], params["upgrade"] or [], params["_lock_text"] or ""
    errors = [in_unit(name, KubeplanError(fault)) for name, fault in units.items() if isinstance(fault, str)]
    for pattern in (pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in units)):
        errors.append(KubeplanError(printable(f"upgrade: {pattern!r} matches no unit.{did_you_mean(pattern, units)}")))
    try:
        before = parse_locks(params["lock_file"], text)
    except KubeplanError as error:
        raise combine([*errors, error], "The lock file was left as it is.") from None

    def look_up(name: str) -> tuple[Locked, str] | None:
        return _published(units[name], run) if has_remote_chart(units[name], run) else None

    names = [name for name, unit in units.items() if not isinstance(unit, str)]
    after, charts, warnings = {}, [], []
    for name, found in zip(names, attempt_all(look_up, names, _DOWNLOADS_AT_ONCE)):
        if isinstance(found, KubeplanError):
            errors.append(in_unit(name, found))
        elif found:
            (allowed, newest), locked = found, before.get(name)
            is_upgraded = any(fnmatchcase(name, pattern) for pattern in patterns)
            after[name] = locked if locked and locked.wanted == allowed.wanted and not is_upgraded else allowed
            if after[name].version == allowed.version and after[name].digest != allowed.digest:
                warnings.append(f"Unit {name}: version {allowed.version} was published again with other content.")
            versions = {"locked": locked and locked.version, "allowed": allowed.version, "newest": newest}
            charts.append({"unit": name, "chart": allowed.wanted.chart_ref, **versions, "version": after[name].version})
    if errors:
        raise combine(errors, "The lock file was left as it is.")
    changed = after != before or params["_lock_text"] is None
    result = {"changed": changed, "charts": charts, "warnings": warnings, "lock_text": lock_text(after)}
    if run.diff and changed:
        headers = dict.fromkeys(("before_header", "after_header"), params["lock_file"])
        result["diff"] = {**headers, "before": text, "after": result["lock_text"]}
    return result


def _published(unit: Json, run: Run) -> tuple[Locked, str]:
    """The newest version that the unit allows, and the number of the newest of all."""
    helm, source = Helm(unit["binary_path"], run.environ), chart_source(unit, run)

    @cache
    def newest_within(constraint: str | None) -> Locked:
        archive = download(helm, source._replace(version=constraint), fresh_index=True)
        version = unpack(without_logins(source.reference), archive).data("Chart.yaml").get("version")
        return Locked(Wanted.by(source), str(version), archive_digest(archive))

    allowed = newest = newest_within(source.version)
    # A chart may have only pre-releases, and a registry may not list its tags.
    with suppress(KubeplanError):
        newest = allowed if source.names_one_archive else newest_within(None)
    return allowed, newest.version
