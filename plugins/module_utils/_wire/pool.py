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
            while fellow := self._take(endpoint):
                fellow.close()
            raise
        with self._lock:
            self._idle.append(_Idle(endpoint, link, time.monotonic()))
        self.trim()
        return response

    def trim(self) -> None:
        """Closes the connections that are too many or have been idle too long."""
        oldest = time.monotonic() - IDLE_SECONDS
        with self._lock:
            while self._idle and (len(self._idle) > self._most_idle or self._idle[0].since < oldest):
                self._idle.pop(0).link.close()

    def close(self) -> None:
        self._most_idle = 0
        self.trim()

    def _take(self, endpoint: Endpoint) -> Link | None:
        self.trim()
        while True:
            with self._lock:
                places = [place for place, idle in enumerate(self._idle) if idle.endpoint == endpoint]
                if not places:
                    return None
                link = self._idle.pop(places[-1]).link
            if link.is_usable():
                return link
            link.close()
