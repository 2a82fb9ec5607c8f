"""Imported by a plugin ahead of the engine, to spare each task some work. An action does so before Ansible forks."""

from __future__ import annotations

import atexit
import gc
import multiprocessing
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import cache_from_source, spec_from_file_location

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


def _compile_on_another_core() -> None:
    """A new copy of the collection has no bytecode. That process and the import each skip what the other has done."""
    folder = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "module_utils")
    # The controller never imports this file.
    is_compiled = os.path.exists(cache_from_source(os.path.join(folder, "_module.py")))
    if os.access(folder, os.W_OK) and not (is_compiled or sys.dont_write_bytecode):
        words = [sys.executable, "-S", "-m", "compileall", "-qq", folder]
        # It imports from its working folder, which must not be the user's.
        with suppress(OSError):
            atexit.register(subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL).wait)


def _resume_collector() -> None:
    """What was loaded up to the first fork lasts the whole run. Walking it slows the import, each fork and the exit."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _prepare_forks() -> bool:
    """Returns whether this process will fork for each task."""
    # Imported once the finder is in place.
    from ..module_utils._connection.kept_logins import KEPT_LOGINS  # noqa: PLC0415
    from ._ansible.private_api import command_line, run_folder  # noqa: PLC0415

    # Tools such as ansible-doc and ansible-lint import plugins too, and have no forks.
    if "forks" not in command_line():
        return False
    # Python makes this key in the run's first process, and hands it to each fork. It is in no file.
    KEPT_LOGINS.open(run_folder(), multiprocessing.current_process().authkey)
    # A lookup is first imported in a fork.
    if multiprocessing.parent_process() is not None:
        return False
    _compile_on_another_core()
    gc.disable()
    os.register_at_fork(before=_resume_collector)
    return True


sys.meta_path.insert(0, _CachingFinder)
WILL_FORK = _prepare_forks()
