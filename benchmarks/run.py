"""Prints the tables of docs/performance.md: `make bench`, or `make bench CASES="50-tasks growth"`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from timing import KUBECTL, OURS, PEER, Cost, Track, new_track
from workloads import Workload, application, few_objects, single_objects, workloads

from support.proxy import FaultProxy

LATENCY_SECONDS = 0.05
CRDS = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "gateway-api"


def three_runs(track: Track, workload: Workload) -> list[Cost]:
    """The install, an unchanged run, and the preview of a small change."""
    files = workload(track.folder, 0)
    return [track.apply(files, tries=1), track.apply(files), track.apply(workload(track.folder, 1), preview=True)]


def cell(numbers: list[float], digits: int = 1) -> str:
    return " / ".join(f"{number:.{digits}f}" for number in numbers)


def compare(name: str, workload: Workload, tools: list[str]) -> None:
    seconds = {}
    for tool in tools:
        with new_track(tool) as track:
            seconds[tool] = [cost.seconds for cost in three_runs(track, workload)]
            if tool == OURS:
                print(f"| {name} | Ansible's floor | {track.floor(len(workload(track.folder, 0))).seconds:.2f} | |")
        ratios = "" if tool == OURS else cell([theirs / ours for theirs, ours in zip(seconds[tool], seconds[OURS])])
        print(f"| {name} | {tool} | {cell(seconds[tool], 2)} | {ratios} |", flush=True)


def growth() -> None:
    costs = {}
    for size in (1000, 10_000):
        with new_track(OURS) as track:
            few = few_objects(track.folder, 0)
            track.apply(few, tries=1)
            alone = track.apply(few)
            costs[size] = three_runs(track, partial(application, size=size))
            crowded = track.apply(few)
        seconds, megabytes = zip(*costs[size])
        print(f"{size} objects: {cell(seconds, 2)} s in {cell(megabytes, 0)} MB", flush=True)
        print(f"20 objects: {alone.seconds:.2f} s alone, {crowded.seconds:.2f} s beside {size} others")
    print(f"growth: {cell([large.seconds / small.seconds for small, large in zip(*costs.values())])} times")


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
    parser.add_argument("cases", nargs="*", help="1000-objects, 50-tasks, large-crds, growth, distance; all by default")
    parser.add_argument("--crds", type=Path, default=CRDS, help="a folder with Gateway API's CRDs, for large-crds")
    parser.add_argument("--alone", action="store_true", help="leave out kubernetes.core and kubectl")
    arguments = parser.parse_args()
    compared, others = workloads(arguments.crds), {"growth": growth, "distance": distance}
    if "large-crds" not in compared:
        print(f"large-crds is skipped: there is no folder {arguments.crds}. Name one with --crds.")
    cases = arguments.cases or [*compared, *others]
    if unknown := set(cases) - {*compared, *others}:
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("| Workload | Tool | Install / unchanged / preview, s | Our speed-up |\n| --- | --- | --- | --- |")
    for name in cases:
        if name in compared:
            compare(name, compared[name], [OURS] if arguments.alone else [OURS, PEER, KUBECTL])
        else:
            others[name]()


if __name__ == "__main__":
    main()
