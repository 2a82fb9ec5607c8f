"""Messages between a task and the keeper, which are the same user, Python and release."""

from __future__ import annotations

import pickle
import socket
from typing import Any

ACCEPTED, ANSWERED, UNANSWERED, REFUSED = "accepted", "answered", "unanswered", "refused"


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self._stream = end.makefile("rb")

    def put(self, message: Any) -> None:
        self._end.sendall(pickle.dumps(message))

    def get(self, seconds: float | None = None) -> Any:
        self._end.settimeout(seconds)
        try:
            return pickle.load(self._stream)
        except (EOFError, pickle.UnpicklingError):
            raise ConnectionError("the other process has gone") from None

    def close(self) -> None:
        self._stream.close()
        self._end.close()
