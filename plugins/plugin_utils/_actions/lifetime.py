"""Fits Ansible's worker, a fork that lives for one task, to running the engine."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
import time
from functools import cache

_POLL_SECONDS = 0.02


def pause_collector() -> None:
    """JSON has no cycles, and each collection copies the parent's pages. So one runs only between a loop's items."""
    if not gc.isenabled():
        gc.collect(0)
    gc.disable()


def end_with_parent() -> None:
    """Left alone, the worker would go on writing after ansible-playbook was killed."""
    if parent := multiprocessing.parent_process():
        _start_watching(parent.pid)


@cache
def _start_watching(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        # From ansible-core 2.19 a worker leads a process group, which holds what it started, such as ssh.
        os.kill(-os.getpid() if os.getpgrp() == os.getpid() else os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
