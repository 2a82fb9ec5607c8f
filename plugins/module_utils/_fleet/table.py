"""What is deployed on several clusters, as one table with a column for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from .._core.errors import listed
from .._core.paths import printable
from .._core.values import Json
from .._report.outline import subject
from .records import DEPLOYED

_UNKNOWN = "?"
_SHORT_COMMIT = 7


def status_table(results: Mapping[str, Json], details: bool = False) -> list[str]:
    """Takes each cluster's result of deployed_info, also where that failed."""
    cells: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for cluster, result in results.items():
        for entry in result.get("deployed", ()):
            cells[entry["name"], entry["namespace"], entry["type"]][cluster] = _cell(entry, details)
    # Where the answer is missing or partial, a dash would claim that the thing is not there.
    blanks = {name: "-" if "deployed" in r and not r.get("gaps") else _UNKNOWN for name, r in results.items()}
    titles = [name + " (no answer)" * ("deployed" not in result) for name, result in results.items()]
    rows = [["NAME", "NAMESPACE", "TYPE", *titles]]
    rows += [[*key, *(cells[key].get(name, blanks[name]) for name in results)] for key in sorted(cells)]
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    notes = list(map(printable, _notes(results)))
    return [*lines, *["No release, bundle or stack was found."] * (not cells), *[""] * bool(notes), *notes]


def _cell(entry: Json, details: bool) -> str:
    commit = (entry["commit"] or "")[:_SHORT_COMMIT]
    what = entry["chart_version"] or commit
    marks = [
        entry["status"].upper() if entry["status"] != DEPLOYED else "",
        *(f"{len(entry[which])} {which}" for which in ("edited", "held") if entry[which]),
        "edits unknown" if entry["unread"] else "",
    ]
    origin = [commit if commit != what else "", entry["by"], entry["updated"]] if details else []
    words = [what or (DEPLOYED if entry["status"] == DEPLOYED else ""), *origin]
    return " ".join(filter(None, [*words, f"({', '.join(filter(None, marks))})" if any(marks) else ""]))


def _notes(results: Mapping[str, Json]) -> Iterator[str]:
    hosts: dict[str, list[str]] = defaultdict(list)
    for cluster, result in results.items():
        if "deployed" not in result:
            yield f"{cluster}: {' '.join(str(result.get('msg') or 'The task gave no result.').split())}"
            continue
        hosts[result["server"]].append(cluster)
        yield from (f"{cluster}: {gap}" for gap in result["gaps"])
        # A stack repeats what its units have.
        yield from dict.fromkeys(f"{cluster}: {note}" for entry in result["deployed"] for note in _notes_on(entry))
    for server, names in hosts.items():
        if len(names) > 1:
            yield f"{listed(names, len(names))} all read {server}. Give each host its own kubeconfig or context."


def _notes_on(entry: Json) -> Iterator[str]:
    if entry["problem"]:
        yield entry["problem"]
    for obj in entry["edited"]:
        yield f"{subject(obj)} was edited by {', '.join(obj['managers'])}: {listed(obj['fields'], 3)}"
    for obj in entry["held"]:
        yield f"{subject(obj)} is held: {obj['reason']}"
