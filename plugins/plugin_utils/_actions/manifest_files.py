"""Reads the files and templates that a task's manifests come from, on the controller."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.values import Json
from ...module_utils._manifests.documents import SourceText
from ...module_utils._manifests.files import is_url, not_found
from ...module_utils._sources.files import Machine, file_options, needs_only_names
from ...module_utils._sources.texts import Texts
from .._inputs.files import download, read_bytes, search_folders
from .._inputs.templates import render_template
from .engine import EngineAction


def read_manifest_files(action: EngineAction, params: Json, environ: Mapping[str, str]) -> Json:
    """The value of `params["_input"]`. What is not found here is left to the host where the task runs."""
    texts: list[SourceText] = []
    errors: list[KubeplanError] = []
    controller, options = _controller(action, params, environ), file_options(params)
    for option, path in list(options.items()):
        try:
            if is_url(path) and option != "kustomize":
                texts.append(controller.decrypted(download(path, environ)))
            elif found := [] if params["remote_src"] else controller.load(option, path):
                texts += found
            elif params["remote_src"] or not action.is_local():
                del options[option]
            else:
                errors.append(not_found(option, path, controller.folders))
        except KubeplanError as error:
            errors.append(error)
    templates = params["template"]
    for entry in templates if isinstance(templates, list) else [] if templates is None else [templates]:
        try:
            scope = (action.search_path(), action.loader, action.templar, action.variables)
            texts.append(render_template(entry, *scope, action.secrets))
        except KubeplanError as error:
            errors.append(error)
    return {**Texts(texts, errors).as_json(), "options": list(options)}


def _controller(action: EngineAction, params: Json, task_environ: Mapping[str, str]) -> Machine:
    environ = dict(task_environ)
    if not action.is_local():
        # The task's PATH may be meant for its host.
        environ["PATH"] = os.pathsep.join(each.get("PATH", os.defpath) for each in (environ, os.environ))
    folders = search_folders(action.search_path())
    return Machine(folders, environ, needs_only_names(params), lambda path: read_bytes(path, action.loader))
