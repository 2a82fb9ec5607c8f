"""Starts the keeper, and sends a task's requests through it. Whenever it cannot serve, the task connects itself."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
from contextlib import suppress

from .._core.errors import KubeplanError
from .channel import REFUSED, UNANSWERED, Channel
from .messages import Endpoint, NoAnswerError, Request, Response

_PLUGINS = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
# The first entry of sys.path would be the current folder, whose files must not be imported.
_PROGRAM = "import sys; sys.path[0] = sys.argv[1]; from module_utils._wire.keeper import serve; serve()"
_ACCEPT_SECONDS = 5
# The keeper times each request itself. This is for a keeper that hangs, and leaves room for a slow, large answer.
_GRACE_SECONDS = 60
# After this many, the detour has cost as much as a handshake, and the task is better off connecting itself.
_MOST_REQUESTS = 25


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

    def link(self, endpoint: Endpoint) -> KeptLink | None:
        if not (line := self._line):
            return None
        ours, theirs = socket.socketpair()
        channel = Channel(ours)
        try:
            with theirs:
                socket.send_fds(line, [b"\n"], [theirs.fileno()])
            channel.get(_ACCEPT_SECONDS)
            channel.put(tuple(endpoint))
        except OSError:
            channel.close()
            self.leave()
            return None
        return KeptLink(self, channel)


class KeptLink:
    def __init__(self, keeper: Keeper, channel: Channel) -> None:
        self._keeper = keeper
        self._channel = channel
        self._requests = 0

    def send(self, request: Request) -> Response:
        self._requests += 1
        try:
            self._channel.put(tuple(request))
            outcome, details = self._channel.get(request.seconds + _GRACE_SECONDS)
        except OSError as error:
            self._keeper.leave()
            raise NoAnswerError(str(error), sent=True) from None
        if outcome == UNANSWERED:
            raise NoAnswerError(*details)
        if outcome == REFUSED:
            raise KubeplanError(details)
        return Response(*details)

    def is_usable(self) -> bool:
        return self._requests < _MOST_REQUESTS

    def close(self) -> None:
        self._channel.close()


KEEPER = Keeper()
