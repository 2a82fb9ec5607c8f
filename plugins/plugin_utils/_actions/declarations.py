"""What a task's options declare, as far as that can be read without a download, a program or a cluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...module_utils._core.values import Json, clone, dig
from ...module_utils._manifests.files import is_url
from ...module_utils._manifests.overrides import apply_overrides
from ...module_utils._plan.other_tasks import A_BUNDLE, A_RELEASE
from ...module_utils._sources.files import Files, Machine, listed_paths
from ...module_utils._sources.source import read_all
from ...module_utils._sources.texts import Definition, Texts
from .._inputs.files import from_playbook_folder, read_bytes, search_folders
from .._inputs.templates import render_template

# Each module that prunes or declares, with the groups of module_defaults that reach it.
DEFAULTS_GROUPS = {
    **dict.fromkeys(("k8s_managed", "k8s", "k8s_service"), ("k8s",)),
    **dict.fromkeys(("helm_managed", "stack_managed"), ("k8s", "helm")),
    "helm": ("helm",),
}
_SOURCES = ("definition", "src", "remote_src", "template", "units", "chdir")
INPUT_OPTIONS = (*_SOURCES, "kind", "name", "namespace", "set", "state", "bundle")
ALIASES = {
    **dict.fromkeys(("resource_definition", "inline"), "definition"),
    **{f"release_{name}": name for name in ("name", "namespace", "state")},
    "kubeconfig_path": "kubeconfig",
    "kube_context": "context",
}

# Each by its kind, namespace and name.
Declared = set[tuple[str, str, str]]


class Reader(NamedTuple):
    """Finds files and renders templates as the task will."""

    folders: Sequence[Any]
    loader: Any
    templar: Any

    def bodies(self, given: Json) -> list[Json]:
        loader, templar = self.loader, self.templar
        first = [from_playbook_folder(given["chdir"], loader)] if given.get("chdir") else []
        search_path = [*first, *map(str, self.folders), str(loader.get_basedir())]
        # With no PATH, no program is run.
        machine = Machine(search_folders(search_path), {"PATH": ""}, True, lambda path: read_bytes(path, loader))
        paths = {} if given.get("remote_src") else listed_paths(given.get("src", []), "src")
        templates = given.get("template", [])
        texts = [
            render_template(entry, search_path, loader, templar, templar.available_variables)
            for entry in (templates if isinstance(templates, list) else [templates])
        ]
        files = Files(machine, {option: path for option, path in paths.items() if not is_url(path)})
        found = read_all([Definition(given.get("definition")), files, Texts(texts)])
        return [clone(document.body) for document in found.documents]


def declared_by(module: str, given: Json, reader: Reader) -> Declared:
    """Its objects, releases and bundles. Whatever is wrong with the task is for that task to say."""
    declared: Declared = set()
    with suppress(Exception):
        for options, is_release in _inputs(module, given):
            with suppress(Exception):
                declared.update(_declared_in(options, is_release, reader))
    return declared


def _inputs(module: str, given: Json) -> Iterator[tuple[Json, bool]]:
    if module != "stack_managed":
        yield {**({"kind": "Service"} if module == "k8s_service" else {}), **given}, module.startswith("helm")
    elif given.get("state", "present") == "present":
        for name, options in given["units"].items():
            if isinstance(options, dict):
                unit = {ALIASES.get(key) or key: value for key, value in options.items() if value is not None}
                is_release = "chart_ref" in options
                yield {"name" if is_release else "bundle": name, "chdir": given.get("chdir"), **unit}, is_release


def _declared_in(given: Json, is_release: bool, reader: Reader) -> Iterator[tuple[str, str, str]]:
    if given.get("state", "present") != "present":
        return
    if is_release:
        yield A_RELEASE, given["namespace"], given["name"]
        return
    if given.get("bundle"):
        yield A_BUNDLE, given.get("namespace") or "", given["bundle"]
    bodies = reader.bodies(given) or [{}]
    apply_overrides(bodies, given.get("set", {}))
    for body in bodies:
        namespace, name = (str(dig(body, "metadata", key) or given.get(key) or "") for key in ("namespace", "name"))
        yield str(body.get("kind") or given.get("kind")).lower(), namespace, name
