"""Validates a stack's units and reads their files and the lock file, on the controller."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._tasks.stack_specs import read_units
from .._inputs.files import read_text, search_folders
from .arguments import null_options, validated
from .engine import EngineAction


def with_units(params: Json, complete: Callable[[Json], None]) -> Json:
    """The units travel once, as `_units`."""
    return {**params, "units": {}, "_units": read_units(params, complete, validated_unit)}


def validated_unit(arguments: Json, spec: Json, module: str) -> Json:
    return {**validated(arguments, spec, f"kubeplan.core.{module}"), "_null": null_options(arguments, spec)}


def lock_path(action: EngineAction, name: str) -> str:
    """It is looked for as any file is. A new one goes beside the playbook."""
    name = os.path.expanduser(name)
    candidates = (os.path.join(folder, name) for folder in search_folders(action.search_path()))
    return next(filter(os.path.lexists, candidates), os.path.join(action.loader.get_basedir(), name))


def read_lock(action: EngineAction, path: str) -> str | None:
    return read_text(path, action.loader) if os.path.lexists(path) else None


def write_lock(path: str, text: str) -> None:
    """Written aside and renamed, so that a killed run leaves the old file whole."""
    path = os.path.realpath(path)
    try:
        mode = os.stat(path).st_mode if os.path.exists(path) else 0o644
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=os.path.dirname(path), delete=False) as file:
            file.write(text)
        os.chmod(file.name, mode)
        os.replace(file.name, path)
    except OSError as error:
        raise KubeplanError(printable(f"lock_file: {path} cannot be written: {error.strerror}.")) from None
