"""Starts the keeper, and sends a task's requests through it. Whenever it cannot serve, the task connects itself."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from .._core.errors import KubeplanError
from .messages import REFUSED, UNANSWERED, Endpoint, NoAnswerError, Request, Response

_PLUGINS = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
# The first entry of sys.path would be the current folder, whose files must not be imported.
_PROGRAM = "import sys; sys.path[0] = sys.argv[1]; from module_utils._wire.keeper import serve; serve()"
_ACCEPT_SECONDS = 5
# The keeper times each request itself. This is for a keeper that hangs, and leaves room for a slow, large answer.
_GRACE_SECONDS = 60


class Keeper:
    """The way to the keeper's process, which forks inherit."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._line: socket.socket | None = None

    def start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            self.process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, _PLUGINS],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        ours.settimeout(_ACCEPT_SECONDS)
        self._line = ours

    def stop(self) -> None:
        """It would end by itself, but stay a zombie in a container that has no init."""
        self.leave()
        if self.process:
            self.process.kill()
            self.process.wait()

    def leave(self) -> None:
        """This process uses the keeper no more."""
        line, self._line = self._line, None
        if line:
            line.close()

    def open_channel(self) -> Connection | None:
        if not (line := self._line):
            return None
        channel, theirs = Pipe()
        try:
            with theirs:
                socket.send_fds(line, [b"\n"], [theirs.fileno()])
            _receive(channel, _ACCEPT_SECONDS)
        except OSError:
            channel.close()
            self.leave()
            return None
        return channel

    def send(self, endpoint: Endpoint, request: Request) -> Response | None:
        """None if the keeper cannot serve, in which case nothing was sent."""
        if not (channel := self.open_channel()):
            return None
        try:
            with channel:
                channel.send((tuple(endpoint), tuple(request)))
                outcome, details = _receive(channel, request.seconds + _GRACE_SECONDS)
        except OSError as error:
            self.leave()
            raise NoAnswerError(str(error), sent=True) from None
        if outcome == UNANSWERED:
            raise NoAnswerError(*details)
        if outcome == REFUSED:
            raise KubeplanError(details)
        return Response(*details)


def _receive(channel: Connection, seconds: float) -> Any:
    with suppress(EOFError):
        if channel.poll(seconds):
            return channel.recv()
    raise ConnectionError("the process that keeps the connections has stopped")


KEEPER = Keeper()
