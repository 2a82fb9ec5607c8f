"""Reads a task's chart and values files on the controller, so that they reach wherever the task runs."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable, Mapping

from ...module_utils._core.values import Json, canonical
from ...module_utils._helm.chart import is_chart, read_chart
from ...module_utils._helm.fetching import ChartSource
from ...module_utils._helm.values import files_named, opened
from ...module_utils._manifests.files import is_url, not_found
from .._inputs.files import is_vaulted, load_src, read_bytes, read_text, search_folders
from .engine import EngineAction

_NAMING_THE_CHART = ("chart_ref", "chart_repo_url", "remote_src", "dependency_update")


def read_chart_files(action: EngineAction, params: Json, environ: Mapping[str, str], known: Json | None = None) -> Json:
    """What to add to `params`. What is not found here is left to the host where the task runs.

    Units of one stack share `known`, so that a chart which many of them have is read once.
    """
    files = _ChartFiles(action, params, environ)
    values = {name: file for name in files_named(params) if (file := files.values_file(name))}
    known = {} if known is None else known
    if (key := canonical([params[name] for name in _NAMING_THE_CHART])) not in known:
        known[key] = files.chart()
    return {**known[key], "_values_files": values, **(files.programs() if action.is_local() else {})}


class _ChartFiles:
    def __init__(self, action: EngineAction, params: Json, environ: Mapping[str, str]) -> None:
        self._action = action
        self._params = params
        self._environ = environ
        self._folders = [] if params["remote_src"] else search_folders(action.search_path())

    def chart(self) -> Json:
        source = ChartSource(self._params["chart_ref"], self._params["chart_repo_url"])
        if not (path := source.may_be_local and self._find(source.reference, is_chart)):
            return {}
        vaulted: dict[str, str] = {}

        def read(file: str) -> bytes:
            data = read_bytes(file, self._action.loader)
            if file != path and is_vaulted(file):
                vaulted[os.path.relpath(file, path)] = data.decode(errors="replace")
            return data

        archive = read_chart(path, self._params["dependency_update"], read).packed(0 if self._action.is_local() else 6)
        return {"_chart": base64.b64encode(archive).decode(), "_vaulted_in_chart": vaulted}

    def values_file(self, name: str) -> list[object] | None:
        loader = self._action.loader
        if is_url(name):
            (download,) = load_src(name, [], loader, self._environ)
            return list(opened(download.name, download.text, False, self._environ))
        if path := self._find(name, os.path.isfile):
            return list(opened(path, read_text(path, loader), is_vaulted(path), self._environ))
        if self._folders and self._action.is_local():
            raise not_found("values_files", name, self._folders)
        return None

    def programs(self) -> Json:
        """Ansible starts a local module in the playbook's folder, so that is where a post-renderer expects to be."""
        found = {"_working_folder": os.path.abspath(self._action.loader.get_basedir())}
        if (name := self._params.get("post_renderer")) and (path := self._find(name, os.path.isfile)):
            found["post_renderer"] = path
        return found

    def _find(self, name: str, fits: Callable[[str], bool]) -> str | None:
        path = os.path.expanduser(os.path.expandvars(name))
        return next(filter(fits, (os.path.abspath(os.path.join(folder, path)) for folder in self._folders)), None)
