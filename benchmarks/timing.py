"""Times whole commands of one tool against a new control plane."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from support.checkout import install_copy
from support.controlplane import ControlPlane
from support.kubernetes_core import install_kubernetes_core
from support.programs import HELM_VERSIONS, helm_folder, path_with
from support.released import install_release

OURS, KUBERNETES_CORE, KUBECTL = "kubeplan.core", "kubernetes.core", "kubectl"
RELEASE, HELM = "release", "helm"

_TRIES = 3
_ENOUGH_SECONDS = 20


class Cost(NamedTuple):
    seconds: float
    # The largest process of the command.
    megabytes: float


class Track:
    def __init__(self, plane: ControlPlane, folder: Path, tool: str) -> None:
        self.plane = plane
        self.folder = folder
        self.tool = tool
        self.kubeconfig = plane.kubeconfig()
        self.path = os.environ["PATH"]

    def apply(self, files: Sequence[Path], preview: bool = False, tries: int = _TRIES) -> Cost:
        if self.tool == KUBECTL:
            words = [self.plane.bin / "kubectl", "diff" if preview else "apply", "--server-side"]
            # `kubectl diff` exits with 1 when it finds a difference.
            return self.best([*words, *(f"--filename={file}" for file in files)], tries, worst_code=int(preview))
        module, options = "kubeplan.core.k8s_managed", {}
        if self.tool == KUBERNETES_CORE:
            module, options = (
                "kubernetes.core.k8s",
                {"apply": True, "server_side_apply": {"field_manager": "benchmark"}},
            )
        tasks = [{module: {"src": str(file), "namespace": "default", **options}} for file in files]
        return self.play(tasks, ["--check", "--diff"] if preview else [], tries)

    def upgrade(self, chart: Path, revisions: Sequence[int], preview: bool = False, tries: int = _TRIES) -> Cost:
        """Installs or upgrades one release of the chart for each revision, each in a namespace of its own."""
        # kubernetes.core does not run Helm 4.
        self.path = path_with(helm_folder(HELM_VERSIONS[0]))
        values = {f"team{number}": revision for number, revision in enumerate(revisions)}
        if self.tool == HELM:
            words = ["helm", "upgrade", "--install", "--create-namespace", *["--dry-run=server"] * preview]
            lines = [[*words, "app", str(chart), f"--namespace={n}", f"--set=revision={r}"] for n, r in values.items()]
            return self.best(["sh", "-c", " && ".join(map(shlex.join, lines))], tries)
        module = "kubernetes.core.helm" if self.tool == KUBERNETES_CORE else "kubeplan.core.helm_managed"
        options = {"name": "app", "chart_ref": str(chart), "create_namespace": True}
        tasks = [{module: {**options, "namespace": n, "values": {"revision": r}}} for n, r in values.items()]
        return self.play(tasks, ["--check", "--diff"] if preview else [], tries)

    def preview_with_reads(self, files: Sequence[Path]) -> Cost:
        """Each file is named for the ConfigMap that it holds."""
        tasks: list[dict[str, Any]] = []
        for file in files:
            read = {"kind": "ConfigMap", "name": file.stem, "namespace": "default"}
            tasks.append({"kubeplan.core.k8s_managed": {"src": str(file), "namespace": "default"}})
            tasks.append({"kubeplan.core.k8s_info": read, "register": "seen", "failed_when": "not seen.resources"})
        return self.play(tasks, ["--check", "--diff"], tries=1)

    def floor(self, task_count: int) -> Cost:
        """What Ansible takes for as many tasks that do nothing."""
        return self.play([{"ansible.builtin.assert": {"that": True, "quiet": True}}] * task_count, [], _TRIES)

    def play(self, tasks: list[dict[str, Any]], flags: list[str], tries: int) -> Cost:
        playbook = self.folder / "play.json"
        playbook.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        return self.best([Path(sys.executable).with_name("ansible-playbook"), *flags, playbook], tries)

    def best(self, words: list[Any], tries: int, worst_code: int = 0) -> Cost:
        costs: list[Cost] = []
        while len(costs) < tries and sum(cost.seconds for cost in costs) < _ENOUGH_SECONDS:
            costs.append(self._run(words, worst_code))
        return min(costs)

    def _run(self, words: list[Any], worst_code: int) -> Cost:
        environment = {
            "PATH": self.path,
            "LANG": "C.UTF-8",
            "HOME": str(self.folder),
            "KUBECONFIG": str(self.kubeconfig),
            "ANSIBLE_COLLECTIONS_PATH": str(install_kubernetes_core() if self.tool == KUBERNETES_CORE else self.folder),
        }
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(words, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            _pid, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if not 0 <= process.returncode <= worst_code:
                output.seek(0)
                raise SystemExit(f"{self.tool} failed:\n{output.read().decode()[-2000:]}")
        return Cost(seconds, usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))


@contextmanager
def new_track(tool: str, controllers: bool = True) -> Iterator[Track]:
    with tempfile.TemporaryDirectory() as name, ControlPlane(Path(name, "plane"), controllers, hurried=False) as plane:
        (install_release if tool == RELEASE else install_copy)(Path(name))
        yield Track(plane, Path(name), tool)
