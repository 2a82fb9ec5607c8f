"""A run's report as a comment for a pull request."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ...module_utils._core.values import Json
from ...module_utils._report.fields import INDENT
from ...module_utils._report.outline import (
    COUNTS,
    NO_CHANGE,
    RiskRow,
    outline,
    risk_counts,
    risk_line,
    risk_rows,
    summary_line,
)
from ...module_utils._report.room import Block, Rank, fitted
from .fleet import Clusters, Fleet, Part, Release, Stack
from .markup import Comment, code, diagram_label, escaped, escaped_size, section, size, table
from .wording import HIDDEN_BECAUSE, OTHER_TASKS, caveats, counted_actions, gaps, gaps_in_words, versions

_LONGEST_MESSAGE = 4000
# The risks must still be on the first screen.
_MOST_RELEASES_IN_SIGHT = 12
_MOST_CLUSTERS_IN_SIGHT = 5
_MOST_CLUSTERS = 50
_ON_SOME = "@@ on "
_UNIT_COLOURS = {"create": "#1a7f37", "update": "#0969da", "delete": "#cf222e"}


def as_markdown(report: Json) -> str:
    """Each part takes its room in turn. None but the last may take all, so that each kind of content shows."""
    fleet, comment = Fleet(report), Comment()
    several = len(fleet.clusters) > 1
    first, others = risk_rows([{**risk, "where": fleet.where(risk["clusters"]) * several} for risk in fleet.risks])
    releases = list(fleet.releases.items())
    comment.add(_head(report))
    with comment.share(1 / 4):
        comment.add(_release_table(fleet, releases[:_MOST_RELEASES_IN_SIGHT]))
    comment.add(_risk_table(report, first, bool(others), several))
    with comment.share(3 / 4):
        comment.add_lines("The other risks", list(map(risk_line, others)), "rows of risks")
    with comment.share(1 / 2):
        comment.add(_errors(fleet), "failures")
    with comment.share(1 / 4):
        lines = [_release_line(fleet, *pair) for pair in releases[_MOST_RELEASES_IN_SIGHT:]]
        comment.add_lines(f"The other releases: {len(lines)}", lines, "releases")
    with comment.share(1 / 4):
        _add_other_tasks(comment, fleet)
    with comment.share(1 / 4):
        warnings = [f"{fleet.where(clusters)}: " * several + text for text, clusters in fleet.warnings.items()]
        comment.add_lines(f"Warnings: {len(warnings)}", warnings, "warnings")
    with comment.share(1 / 4):
        comment.add(map(_graph, fleet.stacks), "graphs")
    comment.add(_cluster_table(report))
    _add_plans(comment, fleet)
    left_out = ", ".join(f"{count} {what}" for what, count in comment.left_out.items() if count)
    closing = f"Cut to fit a comment. Left out: {left_out}. The HTML and JSON reports have them all."
    return "\n\n".join(comment.parts + [closing] * bool(left_out)) + "\n"


def _head(report: Json) -> Iterator[str]:
    facts = {"status": report["status"], **gaps(report)}
    yield f"<!-- kubeplan-report {' '.join(f'{name}={value}' for name, value in facts.items())} -->"
    kind = "preview" if report["check_mode"] else "run"
    yield f"### Kubernetes {kind}: {report['status'].replace('_', ' ')}{gaps_in_words(report)}"
    yield f"**{summary_line(report['summary'])}**"
    yield from caveats(report)


def _release_table(fleet: Fleet, releases: list[tuple[Release, Clusters]]) -> Iterator[str]:
    rows = [
        [code(f"{r.namespace}/{r.name}"), r.action, code(versions(r)), code(r.chart), code(fleet.where(clusters))]
        for r, clusters in releases
    ]
    if rows:
        columns = 5 if len(fleet.clusters) > 1 else 4
        yield table([row[:columns] for row in [["Release", "Action", "Version", "Chart", "Where"], ["---"] * 5, *rows]])


def _release_line(fleet: Fleet, release: Release, clusters: Clusters) -> str:
    change = f"{release.action} {release.chart} {versions(release)}"
    return f"{release.namespace}/{release.name}: {change} on {fleet.where(clusters)}"


def _risk_table(report: Json, first: list[RiskRow], has_others: bool, several: bool) -> Iterator[str]:
    if first:
        yield f"**{risk_counts(report['risks'])}**" + " The table has the first of each kind." * has_others
        rows = [[f"**{r.rule}**", "<br>".join(map(code, r.objects)), code(r.message), code(r.where)] for r in first]
        yield table([row[: 3 + several] for row in [["Risk", "Object", "What happens", "Where"], ["---"] * 4, *rows]])


def _errors(fleet: Fleet) -> Iterator[str]:
    for (task, said), hosts in fleet.errors.items():
        message = said or "The job's log has the reason."
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "\n... (the job's log has the rest)"
        title = f"Failed: {code(task)} on {code(fleet.where(hosts))}"
        yield section(title, map(escaped, message.split("\n")), is_open=True)


def _add_other_tasks(comment: Comment, fleet: Fleet) -> None:
    for (name, hidden), hosts in fleet.planless.items():
        why = HIDDEN_BECAUSE.get(hidden or "", "with no plan")
        comment.add([f"<p>{code(name)} on {code(fleet.where(hosts))}: changed, {why}.</p>"], "tasks")
    for which, (title, meaning) in OTHER_TASKS.items():
        tasks = fleet.other_tasks(which).items()
        lines = [f"{name} ({action}) on {fleet.where(hosts)}" for (name, action), hosts in tasks]
        comment.add_lines(f"{title}: {len(fleet.report[which])}. {meaning}", lines, "tasks")


def _graph(stack: Stack) -> str:
    """An arrow leads from a unit to those that wait for it."""
    nodes = {unit: f"u{number}" for number, unit in enumerate(stack.actions)}
    lines = []
    for unit, node in nodes.items():
        actions = [action for action in stack.actions[unit] if action != "unchanged"]
        lines.append(f"{node}[{diagram_label(' - '.join([unit, ', '.join(actions)]) if actions else unit)}]")
        lines += [f"{nodes[need]} --> {node}" for need in stack.needs[unit] if need in nodes]
        colours = [_UNIT_COLOURS[action] for action in actions if action in _UNIT_COLOURS]
        lines += [f"style {node} stroke:{colour},stroke-width:3px" for colour in colours[:1]]
    return "\n".join([f"The units of {code(stack.title)}:", "", "```mermaid", "flowchart LR", *lines, "```"])


def _cluster_table(report: Json) -> Iterator[str]:
    columns = {name: words.removeprefix("to ") for name, words in COUNTS.values() if name in report["summary"]}
    changing = [name for action, (name, _words) in COUNTS.items() if action not in NO_CHANGE]
    clusters = sorted(report["clusters"], key=lambda c: not any(map(c["summary"].get, changing)))
    rows = [
        [code(c["host"]), code(c["server"]), *(str(c["summary"].get(count, 0)) for count in columns)]
        for c in clusters[:_MOST_CLUSTERS]
    ]
    rows += [[f"and {len(clusters) - len(rows)} more"]] * (len(clusters) > len(rows))
    titles = ["Host", "Server", *map(str.capitalize, columns.values())]
    text = table([titles, ["---"] * 2 + ["---:"] * len(columns), *rows])
    if len(rows) > _MOST_CLUSTERS_IN_SIGHT:
        yield f"<details><summary>Clusters: {len(clusters)}</summary>\n\n{text}\n\n</details>"
    elif rows:
        yield text


def _add_plans(comment: Comment, fleet: Fleet) -> None:
    with comment.share(1 / 2):
        risky_first = sorted(fleet.parts, key=lambda part: not part.has_risks)
        chosen = {id(part) for part in risky_first if comment.take(size(_plan(fleet, part, [], len(part.objects))) + 1)}
    comment.left_out["tasks"] += len(fleet.parts) - len(chosen)
    outlines = [(part, list(_blocks(fleet, part))) for part in fleet.parts if id(part) in chosen]
    cut = iter(fitted([block for _part, blocks in outlines for block in blocks], comment.room, escaped_size))
    for part, blocks in outlines:
        kept = _under_their_headings(blocks, list(islice(cut, len(blocks))))
        missing = sum(not lines and block.rank is not Rank.FRAME for block, lines in zip(blocks, kept))
        comment.parts.append(_plan(fleet, part, [line for lines in kept for line in lines], missing))
        comment.left_out["objects"] += missing
        comment.left_out["lines"] += sum(
            len(b.body) + 2 - len(k) for b, k in zip(blocks, kept) if k and k[1:] != b.body
        )


def _blocks(fleet: Fleet, part: Part) -> Iterator[Block]:
    for clusters, plan in part.shares().items():
        if clusters != part.clusters:
            yield Block(f"{_ON_SOME}{fleet.where(clusters)} @@", [], Rank.FRAME)
        yield from outline(plan)
    if len(part.plan_ids) > 1:
        yield Block("# plan ids", [f"{INDENT}# {plan_id} {name}" for name, plan_id in part.plan_ids.items()], Rank.NEW)


def _under_their_headings(blocks: list[Block], kept: list[list[str]]) -> list[list[str]]:
    """Without the line that names their clusters, changes would pass for those of the clusters above them."""
    is_lost, result = False, []
    for block, lines in zip(blocks, kept):
        if block.heading.startswith(_ON_SOME):
            is_lost = not lines
        result.append([] if is_lost else lines)
    return result


def _plan(fleet: Fleet, part: Part, lines: list[str], missing: int) -> str:
    counts = {counted_actions(piece.counts) for piece in part.pieces.values()}
    each = " on each" * (len(part.pieces) > 1)
    told = "the plans differ" if len(counts) > 1 else "".join(filter(None, counts))
    title = f"{code(part.title)} on {code(fleet.where(part.clusters))}"
    title += f": {told}{each * (len(counts) == 1)}" if told else ""
    ids = ["", f"# plan id {next(iter(part.plan_ids.values()))}"] if len(part.plan_ids) == 1 else []
    return section(title, map(escaped, [*lines, *[f"# {missing} more objects"] * bool(missing), *ids]), ' lang="diff"')
