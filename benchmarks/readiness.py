"""How often `wait` agrees with Argo CD on whether a custom resource is ready.

.venv/bin/python benchmarks/readiness.py ARGO_CD_CHECKOUT/resource_customizations [--list tuning|held-out]

Argo CD's health tests give each object a label. Healthy counts as ready, and Suspended objects and those without a
status are left out. A hash of the API group splits the kinds in two: change the rules by looking at the tuning half
only, so that the held-out half shows whether they hold for kinds that they were not made for.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT / ".cache")]

from ansible_collections.kubeplan.core.plugins.module_utils._wait.readiness import judge  # noqa: E402
from ansible_collections.kubeplan.core.plugins.module_utils._wait.verdict import Verdict  # noqa: E402

HALVES = ("tuning", "held-out")


class Case(NamedTuple):
    name: str
    half: str
    label: str
    status: Any
    verdict: Verdict

    @property
    def healthy(self) -> bool:
        return self.label == "Healthy"


def cases_in(folder: Path) -> Iterator[Case]:
    for index in sorted(folder.rglob("health_test.yaml")):
        group = index.relative_to(folder).parts[0]
        half = HALVES[hashlib.sha256(group.encode()).digest()[0] % 2]
        for test in yaml.safe_load(index.read_text())["tests"]:
            # Go reads keys in any letter case.
            fields = {key.lower(): value for key, value in test.items()}
            path, label = index.parent / fields["inputpath"], fields["healthstatus"]["status"]
            # The server sends JSON, in which a time is text.
            obj = json.loads(json.dumps(next(filter(None, yaml.safe_load_all(path.read_text()))), default=str))
            if obj.get("status") and label != "Suspended":
                obj = {"apiVersion": f"{group}/v1", "kind": index.parent.name, "metadata": {}, **obj}
                yield Case(str(path.relative_to(folder)), half, label, obj["status"], judge(obj))


def summary(title: str, cases: list[Case]) -> str:
    counts = {
        "agree": sum(case.verdict.ready == case.healthy for case in cases),
        "wrongly waiting": sum(case.healthy and not case.verdict.ready for case in cases),
        "of those, failing at once": sum(case.healthy and case.verdict.failed for case in cases),
        "wrongly ready": sum(case.verdict.ready and not case.healthy for case in cases),
    }
    shares = (f"{name} {count} ({count / len(cases):.1%})" for name, count in counts.items())
    return f"{title}: {len(cases)} objects; {'; '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", choices=HALVES, help="name each disagreement in this half")
    arguments = parser.parse_args()
    cases = list(cases_in(arguments.folder))
    if not cases:
        parser.error(f"{arguments.folder} holds no health_test.yaml")
    for case in cases:
        if case.half == arguments.list and case.verdict.ready != case.healthy:
            print(f"{case.name} is {case.label}: {case.verdict.reason or json.dumps(case.status)}")
    for half in HALVES:
        print(summary(half, [case for case in cases if case.half == half]))
    print(summary("all", cases))


if __name__ == "__main__":
    main()
