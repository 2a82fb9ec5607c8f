"""Prints the table of docs/performance.md: `make bench`, or `make bench CASES="50-tasks helm --turns 9"`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from timing import HELM, KUBECTL, KUBERNETES_CORE, OURS, RELEASE, Cost, Track, new_track
from workloads import Workload, application, chart, config_maps, long_list, long_text, single_objects

from support.proxy import FaultProxy
from support.released import WITHOUT_RELEASE, has_release

LATENCY_SECONDS = 0.05
CRDS = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "gateway-api"
HEADINGS = ("Case", "Seconds", "Over kubernetes.core", "Over kubectl or helm", "Over the release", "Notes")
OTHERS = (RELEASE, KUBECTL, HELM, KUBERNETES_CORE)

# One tool's install, unchanged run and preview.
Turn = Callable[[Track], list[Cost]]


class Comparison(NamedTuple):
    turn: Turn
    tasks: int
    others: Sequence[str] = (RELEASE, KUBECTL, KUBERNETES_CORE)


def manifests(workload: Workload, track: Track) -> list[Cost]:
    files = workload(track.folder, 0)
    return [track.apply(files, tries=1), track.apply(files), track.apply(workload(track.folder, 1), preview=True)]


def releases(track: Track) -> list[Cost]:
    folder, first, changed = chart(track.folder), [0] * 10, [1] + [0] * 9
    installed = track.upgrade(folder, first, tries=1)
    return [installed, track.upgrade(folder, first), track.upgrade(folder, changed, preview=True)]


def cell(numbers: Sequence[float], digits: int = 2) -> str:
    return " / ".join(f"{number:.{digits}f}" for number in numbers)


def row(case: str, seconds: str, notes: str, speed_ups: Sequence[str] = ("", "", "")) -> None:
    print(f"| {' | '.join([case, seconds, *speed_ups, notes])} |", flush=True)


def medians(label: str, turns: list[list[Cost]]) -> list[float]:
    """Also shows how far the turns differ, apart from the table."""
    runs = [sorted(cost.seconds for cost in run) for run in zip(*turns)]
    print(f"{label}, each turn: {'; '.join(map(cell, runs))}", file=sys.stderr, flush=True)
    return list(map(median, runs))


def memory(turns: list[list[Cost]]) -> str:
    return f"{max(cost.megabytes for turn in turns for cost in turn):.0f} MB"


def compare(name: str, case: Comparison, beside: Sequence[str], count: int) -> dict[str, list[float]]:
    """The tools take turns, so that a slow spell of the machine falls on each. Returns our speed-up over each."""
    turns: dict[str, list[list[Cost]]] = {tool: [] for tool in (OURS, *case.others) if tool in (OURS, *beside)}
    floors = []
    # kubernetes.core takes minutes a turn, so it joins every third.
    for tool in [tool for number in range(count) for tool in turns if tool != KUBERNETES_CORE or number % 3 == 0]:
        with new_track(tool) as track:
            if tool == OURS:
                floors.append(track.floor(case.tasks).seconds)
            turns[tool].append(case.turn(track))
    seconds = {tool: medians(f"{name}, {tool}", costs) for tool, costs in turns.items()}
    over = {tool: [theirs / ours for theirs, ours in zip(times, seconds[OURS])] for tool, times in seconds.items()}
    columns = [cell(over.get(tool, [])) for tool in (KUBERNETES_CORE, HELM if HELM in over else KUBECTL, RELEASE)]
    notes = f"floor {median(floors):.2f} s, {memory(turns[OURS])}"
    if not case.others:
        notes += f"; the preview takes {seconds[OURS][2] - seconds[OURS][1]:.2f} s more than the unchanged run"
    row(name, cell(seconds[OURS]), notes, columns)
    return over


def growth(count: int) -> None:
    """The sizes take turns, since one short install varies more than the ratio is meant to tell."""
    turns: dict[int, list[list[Cost]]] = {1000: [], 10_000: []}
    for size in (1000, 10_000, 1000) * count:
        with new_track(OURS) as track:
            turns[size].append(manifests(partial(application, size=size), track))
    small, large = (medians(f"growth, {size} objects", costs) for size, costs in turns.items())
    times = cell([slow / quick for quick, slow in zip(small, large)], 1)
    row("growth", cell(large), f"{times} times the time for 1,000 objects, {memory(turns[10_000])}")


def neighbours(count: int) -> None:
    """The same few objects in an empty and in a crowded namespace, in turns. No controller competes for the cores."""
    with new_track(OURS, controllers=False) as track:
        # The crowd's names sort first, so a list would have to pass all of it.
        track.apply(config_maps(track.folder, "crowd", 10_000, "default"), tries=1)
        inputs = [config_maps(track.folder, "few", 20, namespace) for namespace in ("kube-public", "default")]
        for files in inputs:
            track.apply(files, tries=1)
        turns = [[track.apply(files, tries=1) for files in inputs] for _turn in range(3 * count)]
    alone, crowded = medians("neighbours", turns)
    row("neighbours", f"unchanged: {crowded:.2f}", f"{alone:.2f} s alone")


def distance(count: int) -> None:
    with new_track(OURS) as track, FaultProxy(track.plane) as gate:
        inputs = {"1,000 objects": application(track.folder, 0, 1000), "1 object": single_objects(track.folder, 0, 1)}
        for files in inputs.values():
            track.apply(files, tries=1)
        track.kubeconfig = gate.kubeconfig()

        def run(files: list[Path], latency: float) -> Cost:
            gate.reset()
            gate.latency = latency
            return track.apply(files, tries=1)

        for name, files in inputs.items():
            run(files, 0)  # The proxy's address has no cached discovery yet.
            near, far = medians(name, [[run(files, 0), run(files, LATENCY_SECONDS)] for _turn in range(count)])
            row(f"distance, {name}", f"unchanged: {far:.2f}", f"{near:.2f} s near; requests: {len(gate.requests)}")


def reads(count: int) -> None:
    """Previews on an empty cluster, in which each task is followed by a read of what it has planned."""
    with new_track(OURS) as track:
        inputs = [single_objects(track.folder, 0, size) for size in (20, 200)]
        track.preview_with_reads(inputs[0])  # The first run compiles the collection.
        few, many = medians("reads", [[track.preview_with_reads(files) for files in inputs] for _turn in range(count)])
    row("reads", f"preview: {many:.1f}", f"{many / few:.1f} times the time for 20 tasks")


def comparisons(crds: Path) -> dict[str, Comparison]:
    files = sorted(crds.glob("*.yaml"))
    return {
        "1000-objects": Comparison(partial(manifests, partial(application, size=1000)), 1),
        "50-tasks": Comparison(partial(manifests, partial(single_objects, count=50)), 50),
        "large-crds": Comparison(partial(manifests, lambda _folder, _revision: files), len(files)),
        "helm": Comparison(releases, 10, (HELM, KUBERNETES_CORE)),
        "long-text": Comparison(partial(manifests, long_text), 1, ()),
        "long-list": Comparison(partial(manifests, long_list), 1, ()),
    }


def main() -> None:
    solos = {"growth": growth, "neighbours": neighbours, "distance": distance, "reads": reads}
    known = [*comparisons(CRDS), *solos]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(known))
    parser.add_argument("--turns", type=int, default=3, help="how often each tool takes its turn")
    parser.add_argument("--beside", nargs="*", choices=OTHERS, default=OTHERS, help="the other tools to time, if any")
    parser.add_argument("--crds", type=Path, default=CRDS, help="a folder with Gateway API's CRDs, for large-crds")
    arguments = parser.parse_args()
    compared, cases, beside = comparisons(arguments.crds), arguments.cases or known, arguments.beside
    if unknown := set(cases) - set(known):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    if arguments.turns < 1:
        parser.error("--turns must be at least 1")
    if "large-crds" in cases and not compared["large-crds"].tasks:
        print(f"large-crds is skipped: there are no CRDs in {arguments.crds}. Name a folder with --crds.")
        cases = [name for name in cases if name != "large-crds"]
    if RELEASE in beside and not has_release():
        print(f"The release is left out: it {WITHOUT_RELEASE}.")
        beside = [tool for tool in beside if tool != RELEASE]
    print(f"| {' | '.join(HEADINGS)} |\n{'| --- ' * len(HEADINGS)}|")
    slowdowns = []
    for name in cases:
        if name in solos:
            solos[name](arguments.turns)
        else:
            slowdowns += [
                1 / ratio for ratio in compare(name, compared[name], beside, arguments.turns).get(RELEASE, [])[1:]
            ]
    if slowdowns:
        print(f"\nUnchanged runs and previews take {mean(slowdowns):.2f} times as long as the release's, on average.")


if __name__ == "__main__":
    main()
