"""helm_template: a chart's text, rendered with no cluster."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from pathlib import Path

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json
from .._helm.assignments import pairs_of
from .._helm.fetching import update_repositories, without_logins
from .._helm.masking import looks_secret, named_as_a_secret
from .._helm.program import Helm
from .._helm.rendering import Renderer
from .._helm.values import leaves
from .._pipeline.run import Run
from .chart_source import CHART_LOGIN_SPEC
from .helm_managed import renderer_of
from .helm_specs import HELM_SPEC, check_combinations

_OFF = {"type": "bool", "default": False}
_SECRET = re.compile(r"""\bkind["']?:\s*["']?Secret\b""")
_WITHHELD = "---\n# A Secret is left out, since the task has no register.\n"
_ALL_WITHHELD = "# The text is left out, since the values hold a secret and the task has no register.\n"
_AS_FOR_A_RELEASE = (
    "binary_path",
    "chart_repo_url",
    "chart_version",
    "dependency_update",
    "disable_hook",
    "plain_http",
    "release_values",
    "remote_src",
    "set_values",
    "update_repo_cache",
    "values_files",
)

HELM_TEMPLATE_SPEC: Json = {
    **{name: HELM_SPEC[name] for name in _AS_FOR_A_RELEASE},
    **CHART_LOGIN_SPEC,
    "chart_ref": {"type": "str", "required": True},
    "release_name": {"type": "str", "aliases": ["name"]},
    "release_namespace": {"type": "str"},
    "include_crds": _OFF,
    "insecure_registry": _OFF,
    "output_dir": {"type": "str"},
    "show_only": {"type": "list", "elements": "str", "default": []},
}


def as_a_release(params: Json) -> Json:
    """The options that helm_managed would have for this chart."""
    release = {name: option.get("default") for name, option in HELM_SPEC.items()} | params
    release["release_name"] = params["release_name"] or "release-name"
    release["release_namespace"] = params["release_namespace"] or "default"
    release["insecure_skip_tls_verify"] = params["insecure_registry"]
    check_combinations(release)
    return release


def render_chart(params: Json, run: Run) -> Json:
    release = as_a_release(params)
    if params["update_repo_cache"]:
        update_repositories(Helm(params["binary_path"], run.environ))
    renderer = renderer_of(release, run)
    flags = [f"--show-only={template}" for template in params["show_only"] or ()]
    flags += ["--include-crds"] * params["include_crds"] + ["--no-hooks"] * params["disable_hook"]
    changed = False
    if params["output_dir"]:
        folder = os.path.expanduser(os.path.expandvars(params["output_dir"]))
        changed, text = _write_to(folder, renderer, flags, run.check_mode)
        flags.append(f"--output-dir={folder}")
    else:
        text = renderer.template(flags)
    named = {"repo": "chart_repo_url", "version": "chart_version", "namespace": "release_namespace"}
    words = [
        params["release_name"],
        params["chart_ref"],
        *(f"--{f}={params[o]}" for f, o in named.items() if params[o]),
    ]
    return {
        "changed": changed,
        "command": shlex.join(["helm", "template", *map(without_logins, filter(None, words)), *flags]),
        "rc": 0,
        "stdout": text if params.get("_registered") else _without_secrets(text, renderer, params),
        "stderr": "\n".join(renderer.warnings),
        "warnings": list(renderer.values.warnings),
    }


def _without_secrets(text: str, renderer: Renderer, params: Json) -> str:
    """A text that no variable keeps can only be printed, and a template can have made anything of a secret value."""
    values, from_variables = renderer.values, any((params.get("_secrets") or {}).values())
    assigned = (pair for assignment in values.assignments for pair in pairs_of(assignment))
    is_named = any(looks_secret(values.merged, path, leaf) for path, leaf in leaves(values.merged)) or any(
        named_as_a_secret(pair.path + path) for pair in assigned for path, _leaf in leaves(pair.value)
    )
    if from_variables or is_named or values.sensitive or renderer.vaulted_files:
        return _ALL_WITHHELD
    documents = re.split(r"(?m)^(?=---)", text)
    return "".join(_WITHHELD if _SECRET.search(document) else document for document in documents)


def _write_to(folder: str, renderer: Renderer, flags: list[str], check_mode: bool) -> tuple[bool, str]:
    """Whether any file there differed from the render, and helm's list of the files."""
    changed = False
    with tempfile.TemporaryDirectory(prefix="kubeplan-") as scratch:
        said = renderer.template([*flags, f"--output-dir={scratch}"])
        for rendered in sorted(filter(Path.is_file, Path(scratch).rglob("*"))):
            target, content = Path(folder, rendered.relative_to(scratch)), rendered.read_bytes()
            try:
                if target.is_file() and target.read_bytes() == content:
                    continue
                changed = True
                if not check_mode:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content)
            except OSError as error:
                raise KubeplanError(printable(f"output_dir: {target} cannot be written: {error.strerror}.")) from None
    return changed, said.replace(scratch, folder.rstrip("/"))
