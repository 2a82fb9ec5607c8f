"""Keeps what a credential plugin has printed for the rest of the run, since a cloud's login takes about a second.

Logins rest in the run's folder, encrypted with a key that is only in the memory of the run's processes. The keeper of
connections could not serve a lookup that comes before the run's first task, as only a task can start it.
"""

from __future__ import annotations

import fcntl
import hmac
import os
import time
from collections.abc import Callable
from typing import IO, Any

from .._core.journal import Journal
from .._core.values import canonical
from .credentials import Login

# A login that has less time left could expire on its way to the server.
_MARGIN_SECONDS = 10
_TOPIC = "login"


class KeptLogins:
    """Until it is opened, as in a module on another host, it keeps nothing."""

    def __init__(self) -> None:
        self._folder = self._key = ""

    def open(self, folder: str, key: bytes) -> None:
        self._folder, self._key = folder, hmac.digest(key, b"kubeplan logins", "sha256").hex()

    def get(self, circumstances: Any, log_in: Callable[[], tuple[Login, float]], refused: Login | None) -> Login:
        """`circumstances` is all that the login depends on. `log_in` also returns the time at which it expires."""
        if not self._folder:
            return log_in()[0]
        name = hmac.digest(self._key.encode(), canonical(circumstances).encode(), "sha256").hex()
        path = os.path.join(self._folder, f"kubeplan.login-{name}")
        with open(path, "a+", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            has_waited = _lock(file)
            if (kept := self._read(file)) and kept != refused:
                return kept
            if has_waited:
                # The plugin has just failed for another fork. If it hangs, the forks must not hang one after another.
                fcntl.flock(file, fcntl.LOCK_UN)
            login, expiry = log_in()
            _lock(file)
            self._write(file, login, expiry)
            return login

    def _read(self, file: IO[str]) -> Login | None:
        file.seek(0)
        # A line that a killed fork has not finished is left out.
        kept = Journal(self._key, file.read().split("\n")[:-1]).last(_TOPIC)
        return Login(*kept["login"]) if kept and time.time() + _MARGIN_SECONDS < kept["expiry"] else None

    def _write(self, file: IO[str], login: Login, expiry: float) -> None:
        journal = Journal(self._key)
        journal.add(_TOPIC, {"login": login, "expiry": expiry})
        file.truncate(0)
        print(*journal.new_lines, file=file, flush=True)


def _lock(file: IO[str]) -> bool:
    """Returns whether another fork held the lock."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        fcntl.flock(file, fcntl.LOCK_EX)
        return True
    return False


KEPT_LOGINS = KeptLogins()
