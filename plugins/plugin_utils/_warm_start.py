"""Imported by a plugin ahead of the engine, to spare each task some work. An action does so before Ansible forks."""

from __future__ import annotations

import atexit
import gc
import multiprocessing
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE

_PRIVATE_MODULES = tuple(f"{__name__.rsplit('.', 2)[0]}.{folder}._" for folder in ("module_utils", "plugin_utils"))


class _CachingFinder:
    """Gives our private modules Python's own loader. Ansible's keeps no bytecode, and compiles them in every run."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith(_PRIVATE_MODULES)):
            return None
        # A package has no such file, and so stays with Ansible's loader.
        file = os.path.join(path[0], f"{name.rpartition('.')[2]}.py")
        return spec_from_file_location(name, file) if os.path.isfile(file) else None


def _resume_collector() -> None:
    """What was loaded up to the first fork lasts the whole run. Walking it slows the import, each fork and the exit."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _prepare_forks() -> None:
    # Imported once the finder is in place.
    from ..module_utils._connection.kept_logins import KEPT_LOGINS  # noqa: PLC0415
    from ..module_utils._wire.kept import KEEPER  # noqa: PLC0415
    from ._ansible.private_api import command_line, run_folder  # noqa: PLC0415

    # Tools such as ansible-doc and ansible-lint import plugins too, and have no forks.
    if "forks" not in command_line():
        return
    # Python makes this key in the run's first process, and hands it to each fork. It is in no file.
    KEPT_LOGINS.open(run_folder(), multiprocessing.current_process().authkey)
    # A lookup is first imported in a fork.
    if multiprocessing.parent_process() is not None:
        return
    gc.disable()
    os.register_at_fork(before=_resume_collector)
    if os.environ.get("KUBEPLAN_KEEP_CONNECTIONS", "").lower() not in BOOLEANS_FALSE:
        KEEPER.start()
        atexit.register(KEEPER.stop)


sys.meta_path.insert(0, _CachingFinder)
_prepare_forks()
