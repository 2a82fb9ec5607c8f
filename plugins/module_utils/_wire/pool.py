"""Requests over urllib3, whose connections stay open for the next one to the same endpoint."""

from __future__ import annotations

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from .._core.errors import KubeplanError
from .messages import CONNECT_SECONDS, Endpoint, NoAnswerError, Request, Response
from .tls import clear_tls_errors, proxy_tls_context, tls_context

# _core/libraries.py reports it if it is missing.
with suppress(ImportError):
    import urllib3

# Load balancers and firewalls drop an idle connection after a minute or more, some without saying so.
LIFETIME_SECONDS = 30.0

_SOCKET_OPTIONS = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
if hasattr(socket, "TCP_USER_TIMEOUT"):
    # A connection that has died unseen, as in a failover, is given up in 20 s, however long request_timeout is.
    _SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 20_000))

# Each of the server's warnings is a header, and Python refuses an answer that has more than 100.
http.client._MAXHEADERS = 10_000  # type: ignore[attr-defined]


class Pool:
    def __init__(self, most_idle: int) -> None:
        self._most_idle = most_idle
        # urllib3's pool for each endpoint and when it was made, oldest first.
        self._open: dict[Endpoint, tuple[Any, float]] = {}
        self._lock = threading.RLock()

    def send(self, endpoint: Endpoint, request: Request) -> Response:
        with self._lock:
            self.close_stale()
            if endpoint not in self._open:
                self._open[endpoint] = _connections(endpoint, self._most_idle), time.monotonic()
            connections, _since = self._open[endpoint]
        try:
            with _as_no_answer():
                response = _ask(connections, endpoint, request, preload_content=True)
                return _head(response)._replace(data=response.data)
        except NoAnswerError:
            # Whatever broke this one has probably broken the idle ones, and the retry should not find that out again.
            # Other threads may be about to use them, so they are let go, and close when the last is done.
            with self._lock:
                self._open.pop(endpoint, None)
            raise

    def close_stale(self) -> None:
        with self._lock:
            oldest, room = time.monotonic() - LIFETIME_SECONDS, self._most_idle
            for endpoint, (connections, since) in reversed(list(self._open.items())):
                if since < oldest or room <= 0:
                    del self._open[endpoint]
                room -= connections.num_connections

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1][0].close()


def stream(endpoint: Endpoint, request: Request) -> Generator[Response, None, None]:
    """The answer in pieces, of which the first is empty, on a connection of its own."""
    with closing(_connections(endpoint, 1)) as connections, _as_no_answer():
        response = _ask(connections, endpoint, request, preload_content=False)
        with closing(response):
            yield (head := _head(response))
            pieces = response.stream(None) if response.chunked else iter(response.readline, b"")
            yield from (head._replace(data=piece) for piece in pieces)


@contextmanager
def open_socket(endpoint: Endpoint) -> Iterator[Any]:
    """A socket to the server for another protocol, with the proxy and the TLS that a request would have."""
    with closing(_connections(endpoint, 1)) as connections, closing(connections._get_conn()) as connection:
        connection.timeout = CONNECT_SECONDS
        try:
            with _as_no_answer():
                # urllib3 has no public call for a connection that is set up and not yet used.
                if connections.proxy:
                    connections._prepare_proxy(connection)
                if connection.sock is None:
                    connection.connect()
        except OSError as error:
            raise NoAnswerError(str(error), False) from None
        yield connection.sock


def _connections(endpoint: Endpoint, most_idle: int) -> Any:
    options: dict[str, Any] = {"retries": False, "maxsize": most_idle, "socket_options": _SOCKET_OPTIONS}
    if endpoint.server.startswith("https:"):
        options["ssl_context"] = tls_context(endpoint)
        options["cert_reqs"] = "CERT_REQUIRED" if endpoint.verify else "CERT_NONE"
    if not endpoint.verify:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    with _as_no_answer():
        manager = _proxy_manager(endpoint, options) if endpoint.proxy else urllib3.PoolManager(**options)
        return manager.connection_from_url(endpoint.server)


def _proxy_manager(endpoint: Endpoint, options: dict[str, Any]) -> Any:
    address = urlsplit(str(endpoint.proxy))
    user, password = unquote(address.username or ""), unquote(address.password or "")
    if address.scheme.startswith("socks"):
        try:
            from urllib3.contrib.socks import SOCKSProxyManager  # noqa: PLC0415 - needs the optional PySocks
        except ImportError:
            raise KubeplanError(
                "A SOCKS proxy needs the Python library PySocks. Install it where the task runs."
            ) from None
        # As with kubectl, the proxy resolves the name, which often exists only on its side.
        url = address._replace(scheme="socks5h" if address.scheme == "socks5" else address.scheme).geturl()
        return SOCKSProxyManager(url, user or None, password or None, **options)
    if address.scheme == "https":
        options = {**options, "proxy_ssl_context": proxy_tls_context(endpoint)}
    headers: dict[str, Any] = {
        "proxy_basic_auth": f"{user}:{password}" if user else None,
        **dict(endpoint.proxy_headers),
    }
    return urllib3.ProxyManager(str(endpoint.proxy), proxy_headers=urllib3.make_headers(**headers), **options)


def _ask(connections: Any, endpoint: Endpoint, request: Request, preload_content: bool) -> Any:
    headers = urllib3._collections.HTTPHeaderDict()
    for name, value in request.headers:
        # The server reads UTF-8, and urllib3 writes Latin-1.
        headers.add(name, value.encode().decode("latin-1"))
    # Without TLS there is no tunnel, and an HTTP proxy is told the whole address.
    is_forwarded = connections.proxy and endpoint.server.startswith("http:")
    # This sends the URL and the body as they are. ansible-test mistakes its plainer twin for urllib's.
    return connections.request_encode_url(
        request.method,
        endpoint.server + request.target if is_forwarded else request.target,
        headers=headers,
        body=request.body,
        redirect=False,
        assert_same_host=False,
        preload_content=preload_content,
        timeout=urllib3.Timeout(connect=min(CONNECT_SECONDS, request.seconds), read=request.seconds),
    )


def _head(response: Any) -> Response:
    headers = response.headers.itermerged()
    return Response(response.status, {n.lower(): v.encode("latin-1").decode(errors="replace") for n, v in headers}, b"")


@contextmanager
def _as_no_answer() -> Iterator[None]:
    errors = urllib3.exceptions
    try:
        yield
    except errors.HTTPError as error:
        clear_tls_errors()
        unsent = errors.ConnectTimeoutError, errors.ProxyError, errors.LocationValueError, errors.ClosedPoolError
        # urllib3's own words quote the addresses, which may be secrets given to the wrong option.
        cause: BaseException = error
        while isinstance(inner := cause.__cause__ or cause.__context__, (OSError, errors.HTTPError)):
            cause = inner
        said = "the address is not valid" if isinstance(error, errors.LocationValueError) else str(cause)
        distrusted = isinstance(cause, ssl.SSLCertVerificationError)
        raise NoAnswerError(said, not isinstance(error, unsent), "server" if distrusted else None) from None
