"""A connection straight to the API server."""

from __future__ import annotations

import select
import socket
import ssl
import zlib
from collections.abc import Iterator
from urllib.parse import urlsplit

from .framing import FramingError, Head, encode_request, read_body, read_head
from .messages import CONNECT_SECONDS, Endpoint, NoAnswerError, Request, Response
from .tls import clear_tls_errors, is_distrust, tls_context

# ValueError is for a host name that cannot be encoded.
_FAILURES = (OSError, ValueError, FramingError, zlib.error)
_GZIP = 16 + zlib.MAX_WBITS
# A connection that has died unseen, as in a failover, is given up this soon, however long request_timeout is.
_UNACKNOWLEDGED_MILLISECONDS = 20_000


class DirectLink:
    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        address = urlsplit(endpoint.server)
        context = tls_context(endpoint) if address.scheme == "https" else None
        try:
            self._host = address.netloc if address.netloc.isascii() else address.netloc.encode("idna").decode()
            port = address.port or (443 if context else 80)
            self._socket = socket.create_connection((address.hostname, port), min(CONNECT_SECONDS, seconds))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if hasattr(socket, "TCP_USER_TIMEOUT"):
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNACKNOWLEDGED_MILLISECONDS)
            if context:
                self._socket = context.wrap_socket(self._socket)
        except _FAILURES as error:
            raise _no_answer(error, sent=False) from None
        self._stream = self._socket.makefile("rb")
        self._poller = select.poll()
        self._poller.register(self._socket, select.POLLIN)
        self._reusable = True

    def send(self, request: Request) -> Response:
        try:
            head = self._ask(request)
            data = b"".join(read_body(self._stream, head))
            if data and head.headers.get("content-encoding") == "gzip":
                data = zlib.decompress(data, _GZIP)
        except _FAILURES as error:
            raise _no_answer(error, sent=True) from None
        self._reusable = head.reusable
        return Response(head.status, head.headers, data)

    def stream(self, request: Request) -> Iterator[Response]:
        """The answer in pieces, of which the first is empty."""
        try:
            head = self._ask(request)
            yield Response(head.status, head.headers, b"")
            yield from (Response(head.status, head.headers, piece) for piece in read_body(self._stream, head))
        except _FAILURES as error:
            raise _no_answer(error, sent=True) from None

    def is_usable(self) -> bool:
        # An idle connection has something to read only once the server has closed it.
        return self._reusable and not self._poller.poll(0)

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    def _ask(self, request: Request) -> Head:
        self._reusable = False
        if self._socket.gettimeout() != request.seconds:
            self._socket.settimeout(request.seconds)
        try:
            self._socket.sendall(encode_request(request, self._host))
        except (ConnectionError, ssl.SSLError):
            # A server that refuses a large body may hang up on it, having said why.
            clear_tls_errors()
        return read_head(self._stream)


def _no_answer(error: Exception, sent: bool) -> NoAnswerError:
    clear_tls_errors()
    return NoAnswerError(str(error), sent, "server" if isinstance(error, ssl.SSLError) and is_distrust(error) else None)
