"""What every form of a run's report says alike, and the lines that close the run in the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._report.outline import COUNTS, notes_on, risk_counts, subject, summary_line
from .fleet import Fleet, Release, places_of

HIDDEN_BECAUSE = {"no_log": "hidden by no_log", "async": "left running in the background"}
# The report's lists of tasks that have no plan: a title, and what a reader should make of them.
OTHER_TASKS = {
    "uncovered": (
        "Not covered by this plan",
        "These tasks of other modules changed something, or check mode skipped them.",
    ),
    "deferred": (
        "Deferred reads",
        "These tasks wait for what is only planned, so what follows them may differ in the run.",
    ),
}
_GAPS = {"unknown": "not readable", "held": "held", "uncovered": "not covered", "deferred": "deferred"}


def closing_lines(report: Json) -> list[str]:
    fleet = Fleet(report)
    several = report["clusters"] if len(report["clusters"]) > 1 else []
    lines = [f"{c['host']} ({c['server']}): {counted(c['summary'])}" for c in several]
    lines += [summary_line(report["summary"]), *[risk_counts(report["risks"])] * bool(report["risks"])]
    lines += caveats(report)
    held = ((entry, task) for task in report["tasks"] for entry in task["objects"] if entry["action"] == "held")
    holds = places_of(((subject(entry), notes_on(entry)), fleet.name_of(task)) for entry, task in held)
    lines += [f"{name} on {fleet.where(clusters)} is {note}" for (name, note), clusters in holds.items()]
    for which, (title, _meaning) in OTHER_TASKS.items():
        tasks = fleet.other_tasks(which).items()
        lines += [f"{title}: {name} ({action}) on {fleet.where(hosts)}" for (name, action), hosts in tasks]
    lines += dict.fromkeys(f"Failed: {error['task']} on {error['host']}" for error in report["errors"])
    return [*map(printable, lines), f"Status: {report['status']}{gaps_in_words(report)}"]


def gaps(report: Json) -> dict[str, int]:
    """What the status alone does not tell."""
    counts = {**report["summary"], **{which: len(report[which]) for which in OTHER_TASKS}}
    return {name: counts[name] for name in _GAPS if counts.get(name)}


def gaps_in_words(report: Json) -> str:
    words = ", ".join(f"{count} {_GAPS[name]}" for name, count in gaps(report).items())
    return f" ({words})" if words else ""


def caveats(report: Json) -> Iterator[str]:
    if not report["finished"]:
        yield "The run has not finished."
    for reason, words in HIDDEN_BECAUSE.items():
        if hidden := [task for task in report["tasks"] if task["hidden"] == reason]:
            changed = sum(task["changed"] for task in hidden)
            yield f"Not in these counts: {len(hidden)} {words}, {changed} of them changed."
    if report["finished"] and report["status"] == "error":
        yield "Something failed, so the counts may be incomplete."


def counted(summary: Mapping[str, int]) -> str:
    return ", ".join(f"{summary[name]} {words}" for name, words in COUNTS.values() if summary.get(name)) or "no objects"


def counted_actions(actions: Counter[str]) -> str:
    return ", ".join(f"{actions[action]} {words}" for action, (_name, words) in COUNTS.items() if actions[action])


def versions(release: Release) -> str:
    return " → ".join(dict.fromkeys(filter(None, (release.before, release.after))))
