"""What goes over a connection, and where to. Only built-in types, so that they can pass between processes."""

from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple

from .._core.errors import KubeplanError

CONNECT_SECONDS = 10
# What the keeper tells a task.
ACCEPTED, ANSWERED, UNANSWERED, REFUSED = "accepted", "answered", "unanswered", "refused"

Headers = tuple[tuple[str, str], ...]


class Endpoint(NamedTuple):
    """All that decides whom a connection reaches and who it says we are. Only equal endpoints share one."""

    # The scheme, host and port.
    server: str
    verify: bool = True
    ca_pem: str | None = None
    tls_server_name: str | None = None
    client_certificate: str | None = None
    client_key: str | None = None
    proxy: str | None = None
    proxy_headers: Headers = ()


class Request(NamedTuple):
    method: str
    # The path and the query, percent-encoded.
    target: str
    headers: Headers
    body: bytes | None
    # The longest silence.
    seconds: float


class Response(NamedTuple):
    status: int
    # By lower-case name. A repeated header's values are joined with commas.
    headers: dict[str, str]
    data: bytes

    def json(self) -> dict[str, Any]:
        try:
            parsed = json.loads(self.data)
        except ValueError:
            parsed = None
        if not isinstance(parsed, dict):
            raise KubeplanError("The answer is not Kubernetes JSON. Check that host names an API server.")
        return parsed


class NoAnswerError(Exception):
    """`sent` says that the server may have got the request, and `distrust` whose certificate was refused, if any."""

    def __init__(self, cause: str, sent: bool, distrust: Literal["server", "proxy"] | None = None) -> None:
        super().__init__(cause, sent, distrust)
        self.cause, self.sent, self.distrust = cause, sent, distrust
