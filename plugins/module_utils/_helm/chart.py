"""A chart in memory, whether it came from a folder or an archive, with its subcharts unpacked."""

from __future__ import annotations

import hashlib
import io
import os
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json, digest
from .._manifests.files import read_unvaulted
from .._manifests.reader import decode, read_as_helm

# Helm's own limit.
MAX_CHART_BYTES = 100 * 1024 * 1024

_SUBCHARTS = r"(?:charts/[^/]+/)*"
_PACKED_SUBCHART = re.compile(rf"({_SUBCHARTS}charts/[^/_.][^/]*)\.tgz")
_CRD_FILE = re.compile(rf"{_SUBCHARTS}crds/.*\.(?i:ya?ml|json)")
_DESCRIBING_FILE = re.compile(rf"{_SUBCHARTS}(Chart|values|requirements)\.yaml")

# Gives a file's content. The controller's also opens a vault.
Reader = Callable[[str], bytes]


class Chart(NamedTuple):
    files: Mapping[str, bytes]

    @property
    def digest(self) -> str:
        return digest({path: hashlib.sha256(data).hexdigest() for path, data in self.files.items()})

    @property
    def crd_files(self) -> list[str]:
        return sorted(filter(_CRD_FILE.fullmatch, self.files))

    @property
    def dependencies(self) -> list[Json]:
        listed = self.data("Chart.yaml").get("dependencies") or self.data("requirements.yaml").get("dependencies")
        return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []

    @property
    def subcharts(self) -> dict[str, Json]:
        """What each direct subchart's Chart.yaml says, by its folder."""
        described = (path for path in self.files if re.fullmatch(r"charts/[^/]+/Chart\.yaml", path))
        return {path.removesuffix("Chart.yaml"): self.data(path) for path in described}

    def data(self, path: str) -> Json:
        name = printable(path)
        documents = read_as_helm(name, decode(name, self.files.get(path, b"")))
        return next((document for document in documents if isinstance(document, dict)), {})

    def with_subchart(self, subchart: Chart) -> Chart:
        about = subchart.data("Chart.yaml")
        folder = f"charts/{about.get('name')}-{about.get('version')}/"
        return Chart({**self.files, **{folder + path: data for path, data in subchart.files.items()}})

    def without_subcharts(self, names: set[object]) -> Chart:
        folders = tuple(folder for folder, about in self.subcharts.items() if about.get("name") in names)
        return Chart({path: data for path, data in self.files.items() if not path.startswith(folders)})

    def outline(self) -> Chart:
        """A chart that enables the same subcharts, has no templates, and whose CRD files each hold their own path."""
        kept = {
            path: re.sub(rb"(?m)^kubeVersion:.*", b"", data) if path.endswith("Chart.yaml") else data
            for path, data in self.files.items()
            if _DESCRIBING_FILE.fullmatch(path)
        }
        return Chart({**kept, **{path: b"# file: " + os.fsencode(path) for path in self.crd_files}})

    def packed(self, compression: int = 0) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=compression) as archive:
            for path, data in sorted(self.files.items()):
                member = tarfile.TarInfo(f"chart/{path}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return buffer.getvalue()


def is_chart(path: str) -> bool:
    return os.path.isfile(path) or os.path.isfile(os.path.join(path, "Chart.yaml"))


def read_chart(path: str, with_dependencies: bool = False, read: Reader = read_unvaulted) -> Chart:
    """A folder or an archive. `with_dependencies` reads those that are local anew, as Helm's update does."""
    if not os.path.isdir(path):
        return unpack(path, read(path))
    ignore_file = os.path.join(path, ".helmignore")
    lines = decode(printable(ignore_file), read(ignore_file)).splitlines() if os.path.isfile(ignore_file) else []
    rules = [rule for line in lines if (rule := line.strip()) and not rule.startswith("#")] + ["templates/.?*"]
    chart = _gather(path, ((name, read(os.path.join(path, name))) for name in _walk(path, "", rules, ())))
    return _with_local_dependencies(path, chart, read) if with_dependencies else chart


def _with_local_dependencies(path: str, chart: Chart, read: Reader) -> Chart:
    """An archive in charts/ is what an earlier update left there, so one that is no longer listed goes."""
    beside = [entry for entry in chart.dependencies if is_local_dependency(entry)]
    packed = {about.get("name") for folder, about in chart.subcharts.items() if not os.path.isdir(f"{path}/{folder}")}
    unlisted = packed - {entry.get("name") for entry in chart.dependencies}
    chart = chart.without_subcharts(unlisted | {entry.get("name") for entry in beside})
    for entry in beside:
        folder = os.path.join(path, entry["repository"].removeprefix("file://"))
        if not is_chart(folder):
            raise KubeplanError(printable(f"{path}: the dependency {entry.get('name')} is not in {folder}."))
        chart = chart.with_subchart(read_chart(folder, read=read))
    return chart


def is_local_dependency(entry: Json) -> bool:
    return str(entry.get("repository")).startswith("file://")


# Many units of a stack may have the same chart.
@lru_cache(maxsize=2)
def unpack(name: str, archive: bytes) -> Chart:
    return _gather(name, _members(name, archive))


def _gather(name: str, files: Iterator[tuple[str, bytes]]) -> Chart:
    found, size = {}, 0
    for path, data in _with_subcharts_unpacked(name, files):
        size += len(data)
        _check_size(name, size)
        found[path] = data
    if "Chart.yaml" not in found:
        raise KubeplanError(f"{printable(name)}: not a chart, since it has no Chart.yaml at its top.")
    return Chart(found)


def _with_subcharts_unpacked(name: str, files: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    for path, data in files:
        if packed := _PACKED_SUBCHART.fullmatch(path):
            inner = ((f"{packed[1]}/{member}", content) for member, content in _members(f"{name}/{path}", data))
            yield from _with_subcharts_unpacked(name, inner)
        else:
            yield path, data


def _check_size(name: str, size: int) -> None:
    if size > MAX_CHART_BYTES:
        raise KubeplanError(
            f"{printable(name)}: larger than Helm's limit of {MAX_CHART_BYTES >> 20} MiB for a chart. "
            "List what is no part of it in .helmignore."
        )


def _members(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as archive:
            for member in archive:
                _check_size(name, member.size)
                if member.isfile() and (content := archive.extractfile(member)):
                    yield os.path.normpath(member.name.replace("\\", "/").partition("/")[2]), content.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error):
        raise KubeplanError(
            f"{printable(name)}: not a whole chart archive. Give a chart's folder, or a file from helm package."
        ) from None


def _walk(root: str, inside: str, rules: list[str], above: tuple[str, ...]) -> Iterator[str]:
    folder = os.path.join(root, inside)
    if os.path.realpath(folder) in above:
        raise KubeplanError(f"{printable(folder)}: a link leads back to a folder above it. List it in .helmignore.")
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise KubeplanError(f"{printable(folder)}: cannot be read: {error.strerror}.") from None
    for path in (inside + name for name in names):
        is_folder = os.path.isdir(os.path.join(root, path))
        if any(_ignores(rule, path, is_folder) for rule in rules):
            continue
        yield from _walk(root, f"{path}/", rules, (*above, os.path.realpath(folder))) if is_folder else [path]


def _ignores(rule: str, path: str, is_folder: bool) -> bool:
    """As Helm reads .helmignore: unlike git, it ignores all that a rule with ! does not match."""
    pattern = rule.removeprefix("!").removesuffix("/")
    wanted = pattern.removeprefix("/").replace("[^", "[!").split("/")
    parts = path.split("/") if "/" in pattern else path.split("/")[-1:]
    matches = (
        (is_folder or not rule.endswith("/")) and len(parts) == len(wanted) and all(map(fnmatchcase, parts, wanted))
    )
    return matches != rule.startswith("!")
