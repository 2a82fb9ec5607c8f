"""Times a stack beside helmfile and helm: python benchmarks/stack.py [ten] [hundred] [slow]

A release has 20 objects. A preview changes one value of one release. Each figure is the median of three tries, but
for the install of a hundred, which is timed once.
"""

from __future__ import annotations

import json
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import yaml
from timing import HELM, OURS, Cost, Track, new_track
from workloads import chart

from support.conda import install_program
from support.programs import HELM_VERSIONS, helm_folder, path_with
from support.samples import obj, pod_template

HELMFILE = "helmfile"
_TRIES = 3
_SLOW_UNITS, _SLOW_SECONDS = 6, 5


class Releases:
    """As many releases of one chart, each in a namespace of its own."""

    def __init__(self, track: Track, count: int) -> None:
        self._track = track
        self._chart = chart(track.folder)
        self._count = count
        track.path = path_with(helm_folder(HELM_VERSIONS[0]))

    def run(self, preview: bool = False) -> Cost:
        track, revisions = self._track, [int(preview and number == 0) for number in range(self._count)]
        if track.tool == HELM:
            return track.upgrade(self._chart, revisions, preview, tries=1)
        values = {f"team{number}": {"revision": revision} for number, revision in enumerate(revisions)}
        if track.tool == HELMFILE:
            releases = [
                {"name": "app", "chart": str(self._chart), "namespace": n, "values": [v]} for n, v in values.items()
            ]
            (file := track.folder / "helmfile.yaml").write_text(yaml.safe_dump({"releases": releases}))
            return track.best([install_program(HELMFILE, "1") / "bin" / HELMFILE, "sync", "--skip-deps", "-f", file], 1)
        same = {"name": "app", "chart_ref": str(self._chart), "create_namespace": True}
        units = {name: {**same, "namespace": name, "values": given} for name, given in values.items()}
        return _play_stack(track, units, ["--check", "--diff"] if preview else [])


def _play_stack(track: Track, units: dict[str, dict[str, object]], flags: list[str]) -> Cost:
    return track.play([{"kubeplan.core.stack_managed": {"name": "platform", "units": units}}], flags, tries=1)


def _median(costs: list[Cost]) -> dict[str, float]:
    seconds = statistics.median(cost.seconds for cost in costs)
    return {"seconds": round(seconds, 2), "megabytes": round(max(cost.megabytes for cost in costs))}


def _measure(tools: list[str], count: int, installs: int) -> None:
    """The tools take turns, so that a change in the machine's load falls on all of them."""
    costs: dict[tuple[str, str], list[Cost]] = {}
    for _turn in range(installs):
        for tool in tools:
            with new_track(tool) as track:
                releases = Releases(track, count)
                costs.setdefault((tool, "install"), []).append(releases.run())
                for _try in range(_TRIES // installs):
                    costs.setdefault((tool, "unchanged"), []).append(releases.run())
                    # helmfile's preview needs a plugin.
                    if tool != HELMFILE:
                        costs.setdefault((tool, "preview"), []).append(releases.run(preview=True))
    for (tool, step), measured in costs.items():
        print(json.dumps({"releases": count, "tool": tool, "step": step, **_median(measured)}), flush=True)


@contextmanager
def _slow_kubelet(track: Track) -> Iterator[None]:
    stop, first_seen = threading.Event(), dict[str, float]()
    ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}

    def serve() -> None:
        pods = "/api/v1/namespaces/default/pods"
        while not stop.wait(0.1):
            for pod in track.plane.request("GET", f"{pods}?fieldSelector=status.phase%3DPending")[1]["items"]:
                name = pod["metadata"]["name"]
                if time.monotonic() - first_seen.setdefault(name, time.monotonic()) >= _SLOW_SECONDS:
                    track.plane.request("PATCH", f"{pods}/{name}/status", ready)

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def slow() -> None:
    def unit(name: str) -> dict[str, object]:
        spec = {"selector": {"matchLabels": {"app": name}}, "template": pod_template(name)}
        return {"definition": obj("apps/v1", "Deployment", name, spec=spec), "wait": True}

    with new_track(OURS) as track, _slow_kubelet(track):
        costs = [_play_stack(track, {f"t{t}-{n}": unit(f"t{t}-{n}") for n in range(_SLOW_UNITS)}, []) for t in range(3)]
    print(json.dumps({"units": _SLOW_UNITS, "each ready after": _SLOW_SECONDS, **_median(costs)}), flush=True)


CASES: dict[str, Callable[[], None]] = {
    "ten": lambda: _measure([OURS, HELMFILE, HELM], 10, installs=_TRIES),
    "hundred": lambda: _measure([OURS], 100, installs=1),
    "slow": slow,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        CASES[case]()
