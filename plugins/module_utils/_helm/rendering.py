"""Has helm render a chart into a whole release, in a dry run whose history is a stub of ours."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._cluster.transport import encode_body
from .._core.errors import KubeplanError
from .._core.parallel import run_all
from .._core.values import Json, canonical, digest, without
from .._sources.programs import Finished, memory_file, run_program
from .assignments import IsSecret, without_values
from .chart import Chart
from .dependencies import check_local_dependencies
from .kube_version import KubeVersion
from .masking import scrub_helm_output
from .program import Helm
from .relay import ClusterView, relayed
from .values import Values, overlaid
from .varying import may_vary

_READS_THE_CLOCK = re.compile(rb"\{\{[^{}]*\bnow\b")
_TEXT = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"(:?)')
# Helm warns that a dry run lacks the chart's CRDs. Ours has them.
_CRD_DOUBT = "contains CRDs. Rendering may fail"
_MISSING_DEPENDENCY = "missing in charts/ directory"


class Rendering(NamedTuple):
    """What decides a render, beside the chart and the values."""

    name: str
    namespace: str
    # For helm: how to treat the previous values, and whether to check the schema.
    flags: tuple[str, ...] = ("--reset-values",)
    post_renderer: str | None = None
    skip_crds: bool = False

    @property
    def reuses_values(self) -> bool:
        return "--reset-values" not in self.flags


class Occasion(NamedTuple):
    """The arguments of a render, with which it can be repeated."""

    view: ClusterView
    previous: Json | None
    install_as: int


@dataclass
class Renderer:
    helm: Helm
    chart: Chart
    values: Values
    how: Rendering
    checks_dependencies: bool = False
    # The chart's files that were vaulted. No record holds them.
    vaulted_files: tuple[str, ...] = ()
    is_secret: IsSecret = lambda _path, _value: False
    occasion: Occasion | None = None
    # In place of the cluster's own, for a preview.
    kube_version: KubeVersion | None = None
    # What helm warned of, scrubbed.
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def inputs(self) -> str:
        """A digest of all that a render depends on, but for the cluster."""
        return digest([self.chart.digest, self.values.merged, self.values.assignments, self.how])

    def enabled_crd_files(self, previous: Json | None) -> list[str]:
        """Helm is asked only if a subchart has some, since values can turn a subchart off."""
        if self.how.skip_crds:
            return []
        if not any(path.startswith("charts/") for path in self.chart.crd_files):
            return self.chart.crd_files
        reused = self._reused_values(previous) if previous else []
        with ExitStack() as stack:
            done = self._run(_Files(stack), ["template", "--include-crds"], self.chart.outline().packed(), reused, {})
        return sorted({os.fsdecode(path) for path in re.findall(rb"(?m)^# file: (.*)$", done.stdout)})

    def template(self, flags: Sequence[str]) -> str:
        """What `helm template` prints. It asks no cluster."""
        with ExitStack() as stack:
            return self._run(_Files(stack), ["template", *flags], self._archive, [], {}).stdout.decode(errors="replace")

    def _reused_values(self, previous: Json) -> list[Json]:
        """With no flag at all, helm reuses the previous values only if it is given none."""
        flags, config = self.how.flags, previous.get("config") or {}
        if not self.how.reuses_values:
            return []
        if "--reuse-values" in flags:
            return [previous["chart"].get("values") or {}, config]
        is_given_any = self.values.merged or self.values.assignments
        return [config] if "--reset-then-reuse-values" in flags or not is_given_any else []

    def render_twice(self, view: ClusterView, previous: Json | None, install_as: int = 1) -> list[Json]:
        """The two differ in what the chart makes anew each time."""
        self.occasion = Occasion(view, previous, install_as)
        if self.checks_dependencies:
            check_local_dependencies(self.helm, self.chart)

        def render(is_second: bool) -> Json:
            if is_second:
                self.let_the_clock_move()
            return self.render(view, previous, install_as=install_as)

        if not (self.how.post_renderer or may_vary(self.chart)):
            return [render(is_second=False)] * 2
        # A post-renderer may keep its input in a file of a fixed name.
        return run_all(render, [False, True], 1 if self.how.post_renderer else 2)

    @cached_property
    def _archive(self) -> bytes:
        return self.chart.packed()

    def let_the_clock_move(self) -> None:
        """Two renders in one second would agree on a timestamp that the run will not have."""
        texts = [data for path, data in self.chart.files.items() if "templates/" in path and not path.endswith(".txt")]
        if any(map(_READS_THE_CLOCK.search, [*texts, canonical(self.values.merged).encode()])):
            time.sleep(1.5)

    def render(self, view: ClusterView, previous: Json | None, blind: bool = False, install_as: int = 1) -> Json:
        """The release that follows `previous`, or an install. A `blind` chart's lookups find nothing."""
        setter = _revision_setter(self.chart, install_as) if install_as > 1 and not previous else {}
        archive = Chart({**self.chart.files, **setter}).packed() if setter else self._archive
        program = self.how.post_renderer and shutil.which(self.how.post_renderer, path=self.helm.environ.get("PATH"))
        words = ["upgrade", "--install", "--dry-run=server", "--output=json", *self.how.flags]
        if self.how.post_renderer and not program:
            if os.sep in self.how.post_renderer:
                raise KubeplanError(f"post_renderer: {self.how.post_renderer} is no executable file on this host.")
            # Helm 4 knows a plugin by its name.
            words.append(f"--post-renderer={self.how.post_renderer}")
        with ExitStack() as stack:
            files = _Files(stack)
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kubeplan-"))
            Path(folder, "kubeconfig").write_bytes(stack.enter_context(relayed(view, blind)))
            variables = {
                "KUBECONFIG": os.path.join(folder, "kubeconfig"),
                # Nothing can be stored there, which spares a file for each API group.
                "KUBECACHEDIR": os.devnull,
                "HELM_DRIVER": "memory",
                "HELM_MEMORY_DRIVER_DATA": files.add(_as_yaml([self._stub(previous)] if previous else [])),
            }
            done = self._run(files, words, archive, [], variables, previous)
        try:
            # With server-side apply on record, Helm 4 would stop at a conflict with us.
            release = without(json.loads(done.stdout[done.stdout.find(b'{"name"') :]), "apply_method")
        except ValueError:
            raise KubeplanError("helm printed no release. Check that it is Helm 3.15 or later.") from None
        left_out = {*setter, *self.vaulted_files}
        for part in (part for part in ("templates", "files") if left_out and release["chart"].get(part)):
            release["chart"][part] = [file for file in release["chart"][part] if file["name"] not in left_out]
        return {**release, "manifest": self._post_rendered(program, release)} if program else release

    def _stub(self, previous: Json) -> Json:
        stub = {key: previous.get(key) for key in ("name", "namespace", "version")} | {"info": {"status": "deployed"}}
        if not self.how.reuses_values:
            return stub
        chart = {key: previous["chart"].get(key) for key in ("metadata", "values")}
        return {**stub, "config": previous.get("config"), "chart": chart}

    def _run(
        self,
        files: _Files,
        words: Sequence[str],
        archive: bytes,
        earlier_values: Sequence[Json],
        variables: dict[str, str],
        previous: Json | None = None,
    ) -> Finished:
        numbers, assignments = without_values(self.values.assignments, self.is_secret)
        given = (*earlier_values, overlaid(self.values.merged, numbers))
        flags = [f"--values={files.add(_as_yaml(values))}" for values in given]
        for flag, text, content in assignments:
            flags.append(f"{flag}={text}" if content is None else f"{flag}={text}={files.add(content.encode())}")
        target = [f"--namespace={self.how.namespace}", self.how.name, files.add(archive)]
        done = self.helm.run([*words, *flags, *target], variables, files.descriptors)
        said = self._scrubbed(done, [*earlier_values, (previous or {}).get("config")])
        if done.status:
            remedy = " Or set dependency_update: true." if _MISSING_DEPENDENCY in said.stderr else ""
            raise KubeplanError(f"The chart could not be rendered: {said.complaint()}{remedy}")
        self.warnings += [
            line for line in said.stderr.splitlines() if line not in self.warnings and _CRD_DOUBT not in line
        ]
        return done

    def _scrubbed(self, done: Finished, earlier_values: list[Json | None]) -> Finished:
        return done._replace(stderr=scrub_helm_output(done.stderr, self.values, earlier_values, self.chart))

    def _post_rendered(self, program: str, release: Json) -> str:
        """Run here, since Helm 4 takes no program. As with Helm 3, hooks bypass it."""
        manifest = release.get("manifest") or ""
        done = run_program([program], self.helm.environ, stdin=manifest.encode(), cwd=self.helm.folder)
        if done.status:
            said = self._scrubbed(done, [release.get("config")]).complaint()
            raise PostRendererError(f"post_renderer: {os.path.basename(program)} failed: {said}", release)
        if manifest.strip() and not done.stdout.strip():
            raise KubeplanError(f"post_renderer: {os.path.basename(program)} printed nothing, which would delete all.")
        return done.stdout.decode(errors="replace")


def _revision_setter(chart: Chart, revision: int) -> dict[str, bytes]:
    """Helm renders every install as revision 1. This template corrects that: the deepest one is rendered first."""
    folders = "deeper/" * (max(path.count("/") for path in chart.files) + 1)
    return {f"templates/{folders}revision.yaml": b'{{ $_ := set .Release "Revision" %d }}' % revision}


def _as_yaml(value: object) -> bytes:
    """Helm reads JSON as YAML, where a key of more than 1,024 characters needs a question mark before it."""
    return _TEXT.sub(lambda text: b"? " + text[0] if text[1] and len(text[0]) > 1000 else text[0], encode_body(value))


class PostRendererError(KubeplanError):
    """Its message can quote the release that the program was given."""

    def __init__(self, message: str, release: Json) -> None:
        super().__init__(message)
        self.release = release


class _Files:
    """Files without a name, so that no values and no chart outlive the task."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.descriptors: list[int] = []

    def add(self, data: bytes) -> str:
        self.descriptors.append(self._stack.enter_context(memory_file(data)))
        return f"/dev/fd/{self.descriptors[-1]}"
