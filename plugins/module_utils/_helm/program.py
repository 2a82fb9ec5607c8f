"""The helm program. It fetches and renders, and is never given the means to write to a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from .._sources.programs import Finished, find_program, run_program

# These would lead helm to a cluster, or have it print values.
_WITHHELD = ("HELM_KUBE", "HELM_DEBUG", "HELM_NAMESPACE", "HELM_DRIVER", "KUBERNETES_SERVICE_")
# At Go's own default, helm spends much of its short life on collecting garbage.
_GO_DEFAULTS = {"GOGC": "200"}


class Helm:
    def __init__(self, binary_path: str | None, environ: Mapping[str, str], folder: str | None = None) -> None:
        self._binary = binary_path or "helm"
        self.environ = environ
        # Where helm and a post-renderer run. None is this process's own folder.
        self.folder = folder

    def run(
        self,
        words: Sequence[str],
        variables: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        stdin: bytes = b"",
    ) -> Finished:
        is_relative = os.sep in self._binary and not self._binary.startswith("~")
        binary = os.path.join(self.folder or "", self._binary) if is_relative else self._binary
        program = find_program([binary], self.environ, "fetch and render a chart")
        inherited = {name: value for name, value in self.environ.items() if not name.startswith(_WITHHELD)}
        environ = {**_GO_DEFAULTS, **inherited, "KUBECONFIG": os.devnull, **(variables or {})}
        return run_program([program, *words], environ, stdin=stdin, pass_fds=pass_fds, cwd=self.folder)
