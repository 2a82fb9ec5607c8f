"""Idle connections, ready for the next request to their endpoint."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from .direct import DirectLink
from .messages import Endpoint, Link, Request, Response
from .proxied import ProxiedLink

# Load balancers and firewalls drop an idle connection after a minute or more, some without saying so.
IDLE_SECONDS = 30.0


def own_link(endpoint: Endpoint, seconds: float) -> DirectLink | ProxiedLink:
    return ProxiedLink(endpoint) if endpoint.proxy else DirectLink(endpoint, seconds)


class _Idle(NamedTuple):
    endpoint: Endpoint
    link: Link
    since: float


class Pool:
    def __init__(self, most_idle: int, new_link: Callable[[Endpoint, float], Link] = own_link) -> None:
        self._most_idle = most_idle
        self._new_link = new_link
        # Oldest first.
        self._idle: list[_Idle] = []
        self._lock = threading.Lock()

    def send(self, endpoint: Endpoint, request: Request) -> Response:
        link = self._take(endpoint) or self._new_link(endpoint, request.seconds)
        try:
            response = link.send(request)
        except BaseException:
            link.close()
            # Whatever broke this one has probably broken its fellows, and the retry should not find that out again.
            while fellow := self._pop_newest(endpoint):
                fellow.close()
            raise
        with self._lock:
            self._idle.append(_Idle(endpoint, link, time.monotonic()))
            if len(self._idle) > self._most_idle:
                self._idle.pop(0).link.close()
        return response

    def close_stale(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        with self._lock:
            while self._idle and self._idle[0].since < oldest:
                self._idle.pop(0).link.close()

    def close(self) -> None:
        with self._lock:
            self._most_idle = 0
            while self._idle:
                self._idle.pop().link.close()

    def _take(self, endpoint: Endpoint) -> Link | None:
        self.close_stale()
        while link := self._pop_newest(endpoint):
            if link.is_usable():
                return link
            link.close()
        return None

    def _pop_newest(self, endpoint: Endpoint) -> Link | None:
        with self._lock:
            for place in reversed(range(len(self._idle))):
                if self._idle[place].endpoint == endpoint:
                    return self._idle.pop(place).link
        return None
