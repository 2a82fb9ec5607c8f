"""Validates a stack's units and reads their files and the lock file, on the controller."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._tasks.stack_specs import read_units
from .._inputs.files import from_playbook_folder, read_text, search_folders
from .arguments import null_options, validated
from .engine import EngineAction


class StackAction(EngineAction):
    _chdir: str | None = None

    def enter(self, chdir: str | None) -> None:
        """Has relative paths looked for in that folder first."""
        self._chdir = chdir and from_playbook_folder(chdir, self.loader)
        if self._chdir is not None and not os.path.isdir(self._chdir):
            raise KubeplanError(f"chdir: {printable(self._chdir) or 'an empty name'} is no folder on the controller.")

    def search_path(self) -> list[str]:
        return [*filter(None, [self._chdir]), *super().search_path()]

    def lock_path(self, name: str) -> str:
        """With chdir it is there and nowhere else, since another stack's file may have the same name."""
        name = os.path.expanduser(name)
        folders = [self._chdir] if self._chdir else search_folders(self.search_path())
        found = filter(os.path.lexists, (os.path.join(folder, name) for folder in folders))
        return next(found, os.path.join(self._chdir or self.loader.get_basedir(), name))

    def read_lock(self, path: str) -> str | None:
        return read_text(path, self.loader) if os.path.lexists(path) else None


def with_units(params: Json, complete: Callable[[Json], None]) -> Json:
    """The units travel once, as `_units`."""
    return {**params, "units": {}, "_units": read_units(params, complete, validated_unit)}


def validated_unit(arguments: Json, spec: Json, module: str) -> Json:
    return {**validated(arguments, spec, f"kubeplan.core.{module}"), "_null": null_options(arguments, spec)}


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
