"""Keeps the run's memory in Ansible's own temp folder, which forks share and which goes when the run ends."""

from __future__ import annotations

import fcntl
import hmac
import multiprocessing
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import IO

from ...module_utils._core.values import digest
from ...module_utils._pipeline.memory import Note, RunMemory
from .._ansible.private_api import run_folder

_CONTROLLER = "controller"
_PREFIX = "kubeplan.memory-"


class MemoryStore:
    """A file for each machine and server, so that a task in a large fleet reads little more than its own cluster's.

    One address can mean another cluster on another machine. So a task gets its own machine's notes, and between the
    controller and a delegate those of its own inventory host, which count only if the clusters' CAs match too.
    """

    def __init__(self, inventory_host: str, remote_machine: str | None) -> None:
        self._owner = _short(inventory_host)
        self._machine = _CONTROLLER if remote_machine is None else _short(remote_machine)

    def read(self, subject: str = "") -> list[Note]:
        """The notes on one subject, or on all, oldest first."""
        found = []
        for name in os.listdir(run_folder()):
            if not (name.startswith(_PREFIX) and name.endswith(subject)):
                continue
            _prefix, machine, about = name.split("-")
            is_own = machine == self._machine
            if not (is_own or _CONTROLLER in (machine, self._machine)):
                continue
            with _locked(name) as file:
                records = [record.split(" ", 3) for record in file.read().split("\n")[:-1]]
            found += [
                (int(stamp), Note(about, None if is_own else authority, line))
                for stamp, owner, authority, line in records
                if is_own or owner == self._owner
            ]
        return [note for _stamp, note in sorted(found, key=lambda stamped: stamped[0])]

    def append(self, notes: Sequence[Note]) -> None:
        for subject, group in groupby(notes, lambda note: note.subject):
            with _locked(f"{_PREFIX}{self._machine}-{subject}") as file:
                start = f"{time.monotonic_ns()} {self._owner}"
                file.writelines(f"{start} {note.authority} {note.line}\n" for note in group)

    def open(self) -> RunMemory:
        # Python makes this key in the run's first process, and hands it to each fork. It is in no file.
        key = hmac.digest(multiprocessing.current_process().authkey, b"kubeplan memory", "sha256")
        return RunMemory(key.hex(), self.read)


def _short(name: str) -> str:
    return digest(name)[:16]


@contextmanager
def _locked(name: str) -> Iterator[IO[str]]:
    path = os.path.join(run_folder(), name)
    with open(path, "a+", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        yield file
