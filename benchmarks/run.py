"""Prints the tables of docs/performance.md: `make bench`, or `make bench CASES="50-tasks growth"`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from statistics import median

from timing import KUBECTL, KUBERNETES_CORE, OURS, Cost, Track, new_track
from workloads import Workload, application, config_maps, single_objects, workloads

from support.proxy import FaultProxy

LATENCY_SECONDS = 0.05
CRDS = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "gateway-api"


def three_runs(track: Track, workload: Workload) -> list[Cost]:
    """The install, an unchanged run, and the preview of a small change."""
    files = workload(track.folder, 0)
    return [track.apply(files, tries=1), track.apply(files), track.apply(workload(track.folder, 1), preview=True)]


def cell(numbers: list[float], digits: int = 1) -> str:
    return " / ".join(f"{number:.{digits}f}" for number in numbers)


def compare(name: str, workload: Workload, tools: list[str], rounds: int) -> None:
    """The tools take turns, so that a slow spell of the machine falls on each."""
    turns: dict[str, list[list[float]]] = {tool: [] for tool in tools}
    floors = []
    # kubernetes.core takes minutes a turn, so it joins every third round.
    for tool in [tool for number in range(rounds) for tool in tools if tool != KUBERNETES_CORE or number % 3 == 0]:
        with new_track(tool) as track:
            if tool == OURS:
                floors.append(track.floor(len(workload(track.folder, 0))).seconds)
            turns[tool].append([cost.seconds for cost in three_runs(track, workload)])
    seconds = {tool: [median(times) for times in zip(*turns[tool])] for tool in tools}
    print(f"| {name} | Ansible's floor | {median(floors):.2f} | | |")
    for tool in tools:
        ratios = "" if tool == OURS else cell([theirs / ours for theirs, ours in zip(seconds[tool], seconds[OURS])], 2)
        installs = cell(sorted(install for install, *_others in turns[tool]))
        print(f"| {name} | {tool} | {cell(seconds[tool], 2)} | {ratios} | {installs} |", flush=True)


def growth() -> None:
    """The sizes take turns, since one short install varies more than the ratio is meant to tell."""
    turns: dict[int, list[list[Cost]]] = {1000: [], 10_000: []}
    for size in (1000, 10_000, 1000) * 3:
        with new_track(OURS) as track:
            turns[size].append(three_runs(track, partial(application, size=size)))
    seconds = {}
    for size, costs in turns.items():
        runs = list(zip(*costs))
        seconds[size] = [median(cost.seconds for cost in run) for run in runs]
        megabytes = [max(cost.megabytes for cost in run) for run in runs]
        installs = cell(sorted(cost.seconds for cost in runs[0]))
        print(f"{size} objects: {cell(seconds[size], 2)} s in {cell(megabytes, 0)} MB; each install: {installs} s")
    print(f"growth: {cell([large / small for small, large in zip(*seconds.values())])} times", flush=True)


def neighbours() -> None:
    """The same few objects in an empty and in a crowded namespace, in turns. No controller competes for the cores."""
    with new_track(OURS, controllers=False) as track:
        # The crowd's names sort first, so a list would have to pass all of it.
        track.apply(config_maps(track.folder, "crowd", 10_000, "default"), tries=1)
        inputs = [config_maps(track.folder, "few", 20, namespace) for namespace in ("kube-public", "default")]
        for files in inputs:
            track.apply(files, tries=1)
        turns = [[track.apply(files, tries=1).seconds for files in inputs] for _turn in range(9)]
    alone, crowded = map(median, zip(*turns))
    print(f"20 unchanged objects: {alone:.2f} s alone, {crowded:.2f} s beside 10,000 others", flush=True)


def distance() -> None:
    with new_track(OURS) as track, FaultProxy(track.plane) as gate:
        inputs = {"1000 objects": application(track.folder, 0, 1000), "1 object": single_objects(track.folder, 0, 1)}
        for files in inputs.values():
            track.apply(files, tries=1)
        track.kubeconfig = gate.kubeconfig()
        for name, files in inputs.items():
            gate.latency = 0
            near = track.apply(files)
            gate.latency = LATENCY_SECONDS
            far = track.apply(files)
            gate.reset()
            track.apply(files, tries=1)
            print(
                f"{name}, unchanged: {near.seconds:.2f} s near, {far.seconds:.2f} s far, {len(gate.requests)} requests"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="1000-objects, 50-tasks, large-crds, growth, neighbours, distance")
    parser.add_argument("--rounds", type=int, default=3, help="how many turns this collection and kubectl take")
    parser.add_argument("--crds", type=Path, default=CRDS, help="a folder with Gateway API's CRDs, for large-crds")
    parser.add_argument("--alone", action="store_true", help="leave out kubernetes.core and kubectl")
    arguments = parser.parse_args()
    compared, others = workloads(arguments.crds), {"growth": growth, "neighbours": neighbours, "distance": distance}
    if "large-crds" not in compared:
        print(f"large-crds is skipped: there is no folder {arguments.crds}. Name one with --crds.")
    cases = arguments.cases or [*compared, *others]
    if unknown := set(cases) - {*compared, *others}:
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("| Workload | Tool | Install / unchanged / preview, s | Our speed-up | Each install, s |")
    print("| --- | --- | --- | --- | --- |")
    for name in cases:
        if name in compared:
            compare(
                name, compared[name], [OURS] if arguments.alone else [OURS, KUBECTL, KUBERNETES_CORE], arguments.rounds
            )
        else:
            others[name]()


if __name__ == "__main__":
    main()
