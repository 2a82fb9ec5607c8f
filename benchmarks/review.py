"""What risks and folding add to a preview, and how they grow. Every object is a Deployment with four risks.

.venv/bin/python benchmarks/review.py
"""

from __future__ import annotations

import gc
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT / "tests"), str(CHECKOUT / ".cache")]

from ansible_collections.kubeplan.core.plugins.module_utils._model.outcome import Applied  # noqa: E402
from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.presenting import Presenter  # noqa: E402
from support.controlplane import ControlPlane  # noqa: E402
from support.samples import deployment  # noqa: E402
from support.steps import plan  # noqa: E402
from support.workshop import Workshop  # noqa: E402

OBJECTS = 1000
TURNS = 3


def seconds(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    times = []
    for _turn in range(TURNS):
        start = clock()
        work()
        times.append(clock() - start)
    return median(times)


def workload(version: int, **container: Any) -> list[dict[str, Any]]:
    made = [
        deployment(f"d{n}", {"replicas": 3 - version}, image=f"d{n}:{version}", **container) for n in range(OBJECTS)
    ]
    return [{**one, "metadata": {**one["metadata"], "labels": {"version": str(version)}}} for one in made]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ControlPlane(Path(folder)) as plane:
        shop = Workshop(plane)
        shop.environ["KUBEPLAN_CACHE_DIR"] = f"{folder}/cache"
        # Paused, so that no controller competes with the preview.
        shop.run(definition=[{**one, "spec": {**one["spec"], "paused": True}} for one in workload(1)])
        wanted = workload(2, securityContext={"privileged": True})
        with patch.object(Presenter, "with_plan", autospec=True, side_effect=Presenter.with_plan) as spy:
            preview = seconds(lambda: shop.run(check=True, definition=wanted), time.perf_counter)
    presenter, _result, applied, _id = spy.call_args.args
    # As in a task.
    gc.disable()
    print(f"preview of {OBJECTS} objects: {preview:.2f} s")
    for count in (OBJECTS // 4, OBJECTS // 2, OBJECTS):
        part = Applied(plan(*applied.plan.steps[:count]))
        risks = seconds(lambda part=part: presenter.risks(part.plan.steps), time.process_time)
        whole = seconds(lambda part=part: presenter.finished(presenter.with_plan({}, part, ""), []), time.process_time)
        print(f"{count:5} objects: risks {risks:.3f} s; risks, data, folding and text {whole:.3f} s")
    print(f"share of the preview: {whole / preview:.1%}")


if __name__ == "__main__":
    main()
