"""The memory that a release with 200 revisions of 1 MB takes.

.venv/bin/python benchmarks/helm_history.py
"""

from __future__ import annotations

import base64
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT / "tests"), str(CHECKOUT / ".cache")]

from fleet import PEAK  # noqa: E402

from ansible_collections.kubeplan.core.plugins.module_utils._helm.history import as_secret  # noqa: E402
from support.charts import Release  # noqa: E402
from support.controlplane import ControlPlane  # noqa: E402
from support.playbooks import BIN, Playbooks  # noqa: E402
from support.samples import config_map  # noqa: E402
from support.workshop import Workshop  # noqa: E402

REVISIONS = 200
# Random bytes do not compress, so in base64 they make a record of 1 MB.
CHART_BYTES = 740_000
CASES = {"upgrade": {"history_max": 0}, "unchanged": {"history_max": 0}, "uninstall": {"state": "absent"}}


def main(folder: Path) -> None:
    filler = base64.b64encode(Random(1).randbytes(CHART_BYTES)).decode()
    chart = {"metadata": {"name": "shop", "version": "0.1.0"}, "files": [{"name": "large", "data": filler}]}
    with ControlPlane(folder / "plane", controllers=False) as plane:
        release = Release(Workshop(plane), folder)
        release.chart(config_map())
        stored = {"name": "shop", "namespace": release.namespace, "chart": chart}
        record = as_secret({**stored, "version": 1, "info": {"status": "superseded"}}, {})
        # The old ones share their content, which saves compressing it 200 times.
        for version in range(1, REVISIONS):
            labels = {**record["metadata"]["labels"], "version": str(version)}
            release.shop.create(
                {**record, "metadata": {"name": f"sh.helm.release.v1.shop.v{version}", "labels": labels}}
            )
        release.shop.create(as_secret({**stored, "version": REVISIONS, "info": {"status": "deployed"}}, {}))
        ansible = Playbooks(plane, folder)
        for name, options in CASES.items():
            tasks = [{"kubeplan.core.helm_managed": release.options(**options)}]
            playbook = ansible.write("site.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
            command, start = [sys.executable, "-c", PEAK, BIN / "ansible-playbook", playbook], time.perf_counter()
            environ = ansible.environment() | release.variables
            peak = int(subprocess.check_output(command, env=environ, stdin=subprocess.DEVNULL))
            megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"{name}: {megabytes:.0f} MB at most, {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
