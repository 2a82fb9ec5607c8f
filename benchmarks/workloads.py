"""The inputs that are timed. Each writes its files for a revision and returns them; a file is one task."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import yaml

from support.samples import config_map, deployment, obj, service

Workload = Callable[[Path, int], list[Path]]


def application(folder: Path, revision: int, size: int) -> list[Path]:
    """Deployments, Services and twice as many ConfigMaps. A new revision changes one object in a hundred."""
    objects = []
    for number in range(size // 4):
        name, release = f"app{number}", 0 if number % 25 else revision
        workload = deployment(name, {"replicas": 0}, env=[{"name": "RELEASE", "value": str(release)}])
        objects += [workload, service(name), config_map(f"{name}-a", key="a"), config_map(f"{name}-b", key="b")]
    return [_write(folder / "application.yaml", objects)]


def single_objects(folder: Path, revision: int, count: int) -> list[Path]:
    maps = [config_map(f"single{number}", key=str(0 if number else revision)) for number in range(count)]
    return [_write(folder / f"single{number}.yaml", [item]) for number, item in enumerate(maps)]


def config_maps(folder: Path, stem: str, count: int, namespace: str) -> list[Path]:
    maps = [obj("v1", "ConfigMap", f"{stem}{n}", {"namespace": namespace}, data={"key": "a"}) for n in range(count)]
    return [_write(folder / f"{stem}-{namespace}.yaml", maps)]


def workloads(crds: Path) -> dict[str, Workload]:
    found: dict[str, Workload] = {
        "1000-objects": partial(application, size=1000),
        "50-tasks": partial(single_objects, count=50),
    }
    if crds.is_dir():
        found["large-crds"] = lambda _folder, _revision: sorted(crds.glob("*.yaml"))
    return found


def _write(path: Path, objects: list[dict[str, object]]) -> Path:
    path.write_text(yaml.dump_all(objects, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)))
    return path
