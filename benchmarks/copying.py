"""The time and memory that k8s_cp takes for one large file, through a real API server to a stand-in node.

.venv/bin/python benchmarks/copying.py [MEGABYTES]
"""

from __future__ import annotations

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT / "tests"), str(CHECKOUT / ".cache")]

from support.controlplane import ControlPlane  # noqa: E402
from support.nodes import Nodes  # noqa: E402
from support.playbooks import BIN, Playbooks  # noqa: E402
from support.samples import deployment  # noqa: E402
from support.workshop import Workshop  # noqa: E402

# A fresh parent, so that the peak is that of Ansible's largest process and of nothing that came before.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(title: str, ansible: Playbooks, **options: object) -> None:
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"kubeplan.core.k8s_cp": options}]}
    command = [sys.executable, "-c", _MEASURE, BIN / "ansible-playbook", ansible.write("copy.yml", [play])]
    started = time.perf_counter()
    kilobytes = int(subprocess.run(command, env=ansible.environment(), check=True, capture_output=True).stdout)
    print(f"{title:22} {time.perf_counter() - started:6.1f} s {kilobytes / 1024:6.0f} MB")


def main(megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as name, ControlPlane(Path(name, "plane")) as plane:
        shop, ansible = Workshop(plane), Playbooks(plane, Path(name))
        source, back = Path(name, "source"), Path(name, "back")
        with source.open("wb") as file:
            file.writelines(os.urandom(1 << 20) for _ in range(megabytes))
        with Nodes(plane, shop.namespace) as nodes:
            shop.create(deployment())
            pod = {"namespace": shop.namespace, "pod": nodes.running(1)[0]["metadata"]["name"]}
            measure("one byte to the Pod", ansible, **pod, content="a", remote_path="small")
            for state, local_path in (("to_pod", source), ("from_pod", back)):
                for title in (state, f"{state}, unchanged"):
                    measure(title, ansible, **pod, state=state, local_path=local_path, remote_path="large")
        if not filecmp.cmp(source, back, shallow=False):
            sys.exit("The file came back changed.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1024)
