"""The inputs that are timed. Each writes its files for a revision and returns them; a file is one task."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import yaml

from support.samples import config_map, deployment, obj, service

Workload = Callable[[Path, int], list[Path]]


def application(folder: Path, revision: int, size: int) -> list[Path]:
    """Deployments, Services and twice as many ConfigMaps. A new revision changes one object in a hundred."""
    objects = [item for number in range(size // 4) for item in _part(number, str(0 if number % 25 else revision))]
    return [_write(folder / "application.yaml", objects)]


def single_objects(folder: Path, revision: int, count: int) -> list[Path]:
    maps = [config_map(f"single{number}", key=str(0 if number else revision)) for number in range(count)]
    return [_write(folder / f"single{number}.yaml", [item]) for number, item in enumerate(maps)]


def config_maps(folder: Path, stem: str, count: int, namespace: str) -> list[Path]:
    maps = [obj("v1", "ConfigMap", f"{stem}{n}", {"namespace": namespace}, data={"key": "a"}) for n in range(count)]
    return [_write(folder / f"{stem}-{namespace}.yaml", maps)]


def long_text(folder: Path, revision: int) -> list[Path]:
    return [_write(folder / "text.yaml", [config_map("long", text="\n".join(_long_lines(revision)))])]


def long_list(folder: Path, revision: int) -> list[Path]:
    """A list whose items have no keys."""
    return [_write(folder / "list.yaml", [deployment("long", {"replicas": 0}, args=_long_lines(revision))])]


def chart(folder: Path) -> Path:
    """The 20 objects of an application. The value `revision` goes into each Deployment."""
    templates = folder / "chart" / "templates"
    templates.mkdir(parents=True)
    _write(templates.with_name("Chart.yaml"), [{"apiVersion": "v2", "name": "app", "version": "1.0.0"}])
    _write(templates / "all.yaml", [item for number in range(5) for item in _part(number, "r{{ .Values.revision }}")])
    return templates.parent


def _part(number: int, release: str) -> list[dict[str, object]]:
    name = f"app{number}"
    workload = deployment(name, {"replicas": 0}, env=[{"name": "RELEASE", "value": release}])
    return [workload, service(name), config_map(f"{name}-a", key="a"), config_map(f"{name}-b", key="b")]


def _long_lines(revision: int) -> list[str]:
    """A new revision changes every third."""
    return [f"setting{number}={0 if number % 3 else revision}" for number in range(6000)]


def _write(path: Path, objects: list[dict[str, object]]) -> Path:
    path.write_text(yaml.dump_all(objects, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)))
    return path
