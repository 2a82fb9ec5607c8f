"""Keeps the run's memory in Ansible's own temp folder, which forks share and which goes when the run ends."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from ansible import constants as C  # noqa: N812 - Ansible's convention

from ..module_utils._core.values import digest


class MemoryStore:
    """One file for each host that runs tasks: the same address can mean another cluster on another host."""

    def __init__(self, host: str) -> None:
        self._path = os.path.join(C.DEFAULT_LOCAL_TMP, f"kubeplan-{digest(host)[:16]}")

    def read(self) -> tuple[str, list[str]]:
        """The run's key, which is the file's first line, and the memory."""
        with self._locked() as file:
            file.seek(0)
            lines = file.read().splitlines()
            if not lines:
                lines = [os.urandom(32).hex()]
                file.write(f"{lines[0]}\n")
        return lines[0], lines[1:]

    def append(self, lines: Sequence[str]) -> None:
        if lines:
            with self._locked() as file:
                file.writelines(f"{line}\n" for line in lines)

    @contextmanager
    def _locked(self) -> Iterator[IO[str]]:
        with open(self._path, "a+", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield file
