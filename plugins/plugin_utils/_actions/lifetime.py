"""Ends Ansible's worker with ansible-playbook. Left alone, it would go on writing after the run was killed."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from functools import cache

_POLL_SECONDS = 0.02


def end_with_parent() -> None:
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
