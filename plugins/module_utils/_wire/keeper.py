"""The keeper: a process that holds a run's connections, since each task is a fork and a TLS session dies with it.

Its standard input is a socket on which a task hands it a new channel for each request. It has no address, so only the
run's own processes can reach it, and it ends when the last of them does. It keeps no answer and repeats no request.
"""

from __future__ import annotations

import os
import select
import socket
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from .._core.errors import KubeplanError
from .messages import ACCEPTED, ANSWERED, REFUSED, UNANSWERED, Endpoint, NoAnswerError, Request
from .pool import LIFETIME_SECONDS, Pool
from .tls import forget_tls_contexts

# Two descriptors a channel and one an idle connection stay under macOS's limit of 256. Tasks beyond connect themselves.
MOST_CHANNELS = 64
_MOST_IDLE = 64


def serve() -> None:
    line = socket.socket(fileno=sys.stdin.fileno())
    pool, places = Pool(_MOST_IDLE), threading.Semaphore(MOST_CHANNELS)
    while True:
        if not select.select([line], [], [], LIFETIME_SECONDS / 2)[0]:
            pool.close_stale()
            continue
        knock, descriptors, _flags, _address = socket.recv_fds(line, 1, 1)
        if not knock:
            return
        for descriptor in descriptors:
            if places.acquire(blocking=False):
                threading.Thread(target=_attend, args=(descriptor, pool, places), daemon=True).start()
            else:
                os.close(descriptor)


def _attend(descriptor: int, pool: Pool, places: threading.Semaphore) -> None:
    try:
        with suppress(OSError, EOFError), Connection(descriptor) as channel:
            channel.send(ACCEPTED)
            endpoint, request = channel.recv()
            channel.send(_outcome(pool, Endpoint(*endpoint), Request(*request)))
    finally:
        places.release()


def _outcome(pool: Pool, endpoint: Endpoint, request: Request) -> tuple[str, Any]:
    try:
        return ANSWERED, tuple(pool.send(endpoint, request))
    except NoAnswerError as error:
        if error.distrust:
            forget_tls_contexts()
        return UNANSWERED, error.args
    except KubeplanError as error:
        return REFUSED, str(error)
