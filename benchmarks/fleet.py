"""What a large fleet costs: deployed_info over 200 releases, and plan.html with 5,000 changed objects.

.venv/bin/python benchmarks/fleet.py [deployed] [page]
"""

from __future__ import annotations

import base64
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

import yaml

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT / "tests"), str(CHECKOUT / ".cache")]

from ansible_collections.kubeplan.core.plugins.module_utils._helm.history import as_secret  # noqa: E402
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.page import as_page  # noqa: E402
from support.browser import Browser  # noqa: E402
from support.controlplane import ControlPlane  # noqa: E402
from support.playbooks import BIN, Playbooks  # noqa: E402
from support.reports import change, entry, plan, risk, run_of  # noqa: E402
from support.samples import config_map, deployment, secret  # noqa: E402
from support.workshop import Workshop  # noqa: E402

RELEASES = 200
# With the manifest, this makes a record of about 0.5 MB, as the largest public charts do.
CHART_BYTES = 380_000
OBJECTS = 5000
# A small process of its own starts the playbook, since a fork counts the memory of its parent.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def install(shop: Workshop, name: str, filler: str) -> None:
    marks = {"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": shop.namespace}
    metadata = {"name": name, "annotations": marks, "labels": {"app.kubernetes.io/managed-by": "Helm"}}
    objects = [{**made, "metadata": metadata} for made in (config_map(a="1"), secret(b="2"), deployment())]
    for made in objects:
        shop.create(made, "helm")
    chart = {"metadata": {"name": "web", "version": "1.0.0"}, "files": [{"name": "large", "data": filler}]}
    release: dict[str, Any] = {"name": name, "namespace": shop.namespace, "manifest": yaml.safe_dump_all(objects) * 100}
    shop.create(as_secret({**release, "version": 1, "chart": {}, "info": {"status": "superseded"}}, {}))
    shop.create(as_secret({**release, "version": 2, "chart": chart, "info": {"status": "deployed"}}, {}))


def deployed(folder: Path) -> None:
    filler = base64.b64encode(Random(1).randbytes(CHART_BYTES)).decode()
    with ControlPlane(folder / "plane", controllers=False) as plane:
        shops = [Workshop(plane) for _ in range(20)]
        for number in range(RELEASES):
            install(shops[number % len(shops)], f"r{number}", filler)
        ansible = Playbooks(plane, folder)
        tasks = [
            {"kubeplan.core.deployed_info": {}, "register": "it", "failed_when": f"it.deployed | length != {RELEASES}"}
        ]
        playbook = ansible.write("site.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
        seen, start = len(plane.audit()), time.perf_counter()
        command = [sys.executable, "-c", PEAK, BIN / "ansible-playbook", playbook]
        peak = int(subprocess.check_output(command, env=ansible.environment(), stdin=subprocess.DEVNULL))
        took, requests = time.perf_counter() - start, len(plane.audit()) - seen
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"deployed_info, {RELEASES} releases: {requests} requests, {megabytes:.0f} MB at most, {took:.1f} s")


def page(folder: Path) -> None:
    def changed(name: str) -> dict[str, Any]:
        fields = [change(f'metadata.labels["part-{n}"]', f"{name}-old", f"{name}-new") for n in range(4)]
        image = change("spec.template.spec.containers[name=app].image", f"{name}:1", f"{name}:2")
        return entry("update", name, *fields, image, kind="Deployment")

    names = [f"web-{number}" for number in range(OBJECTS)]
    risks = [risk("image", name, f"changes an image: {name}:1 -> {name}:2", "Deployment") for name in names]
    report = run_of({"All": {"east": plan(*map(changed, names), risks=risks)}}).data()
    start = time.perf_counter()
    path = folder / "plan.html"
    path.write_text(as_page(report), encoding="utf-8")
    print(f"plan.html, {OBJECTS} objects: {os.path.getsize(path) / 1e6:.1f} MB in {time.perf_counter() - start:.1f} s")
    with Browser(folder / "chromium") as browser:
        browser.call("Performance.enable", timeDomain="threadTicks")

        def busy() -> float:
            """The page's own processor time in ms, which other work on the machine does not stretch."""
            browser.painted()
            metrics = browser.call("Performance.getMetrics")["metrics"]
            return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        browser.open(path)
        print(f"opening: {(last := busy()):.0f} ms")
        times = []
        for key in ["/", *"web-4999", "Escape"]:
            browser.press(key)
            times.append(f"{key} {(now := busy()) - last:.0f}")
            last = now
        print(f"each key, in ms: {', '.join(times)}")
        browser.ask("filters.fold.click()")
        print(f"opening every object: {busy() - last:.0f} ms")


if __name__ == "__main__":
    cases = {"deployed": deployed, "page": page}
    for case in sys.argv[1:] or cases:
        with tempfile.TemporaryDirectory() as scratch:
            cases[case](Path(scratch))
