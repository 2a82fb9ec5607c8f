"""A connection through an HTTP, HTTPS or SOCKS proxy, which urllib3 knows how to make."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from .._core.errors import KubeplanError
from .messages import CONNECT_SECONDS, Endpoint, NoAnswerError, Request, Response
from .tls import clear_tls_errors, is_distrust, proxy_tls_context, tls_context


class ProxiedLink:
    def __init__(self, endpoint: Endpoint) -> None:
        import urllib3  # noqa: PLC0415 - slow to import, and most clusters need no proxy

        self._urllib3: Any = urllib3
        address = urlsplit(endpoint.server)
        self._origin = f"{address.scheme}://{address.netloc}"
        options: dict[str, Any] = {"retries": False}
        if address.scheme == "https":
            options["ssl_context"] = tls_context(endpoint)
            options["cert_reqs"] = "CERT_REQUIRED" if endpoint.verify else "CERT_NONE"
            if endpoint.tls_server_name:
                options["server_hostname"] = endpoint.tls_server_name
            if not endpoint.verify:
                urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        self._manager = self._new_manager(endpoint, options)

    def send(self, request: Request) -> Response:
        with self._as_no_answer():
            response = self._open(request, preload_content=True)
            return _piece(response, response.data)

    def stream(self, request: Request) -> Iterator[Response]:
        """The answer in pieces, of which the first is empty."""
        with self._as_no_answer():
            response = self._open(request, preload_content=False)
            try:
                yield _piece(response, b"")
                yield from (_piece(response, data) for data in response.stream(None if response.chunked else 1))
            finally:
                response.close()

    def is_usable(self) -> bool:
        # urllib3 replaces a connection that has been closed.
        return True

    def close(self) -> None:
        self._manager.clear()

    def _new_manager(self, endpoint: Endpoint, options: dict[str, Any]) -> Any:
        proxy = endpoint.proxy if "://" in str(endpoint.proxy) else f"http://{endpoint.proxy}"
        try:
            address = urlsplit(str(proxy))
            if address.scheme.startswith("socks"):
                from urllib3.contrib.socks import SOCKSProxyManager  # noqa: PLC0415 - needs the optional PySocks

                return SOCKSProxyManager(str(proxy), **options)
            if address.scheme == "https":
                options = {**options, "proxy_ssl_context": proxy_tls_context(endpoint)}
            headers = dict(endpoint.proxy_headers)
            if address.username:
                headers.setdefault("proxy_basic_auth", f"{unquote(address.username)}:{unquote(address.password or '')}")
            return self._urllib3.ProxyManager(proxy, proxy_headers=self._urllib3.make_headers(**headers), **options)
        except ImportError:
            raise KubeplanError(
                "A SOCKS proxy needs the Python library PySocks. Install it where the task runs."
            ) from None
        except (ValueError, self._urllib3.exceptions.HTTPError):
            raise KubeplanError("proxy must be a URL such as http://proxy.example.com:3128.") from None

    def _open(self, request: Request, preload_content: bool) -> Any:
        headers = self._urllib3.response.HTTPHeaderDict()
        for name, value in request.headers:
            # The server reads UTF-8, and urllib3 writes Latin-1.
            headers.add(name, value.encode().decode("latin-1"))
        # This sends the URL and the body as they are. ansible-test mistakes its plainer twin for urllib's.
        return self._manager.request_encode_url(
            request.method,
            self._origin + request.target,
            headers=headers,
            body=request.body,
            redirect=False,
            preload_content=preload_content,
            timeout=self._urllib3.Timeout(connect=min(CONNECT_SECONDS, request.seconds), read=request.seconds),
        )

    @contextmanager
    def _as_no_answer(self) -> Iterator[None]:
        errors = self._urllib3.exceptions
        try:
            yield
        except errors.HTTPError as error:
            clear_tls_errors()
            cause = re.sub(r"^.*?(<urllib3\S+ object at \w+>|\(host=[^)]*\))[:,] ", "", str(error))
            sent = not isinstance(error, (errors.ConnectTimeoutError, errors.ProxyError))
            distrusted = isinstance(error, errors.SSLError) and is_distrust(error)
            raise NoAnswerError(cause, sent, "server" if distrusted else None) from None


def _piece(response: Any, data: bytes) -> Response:
    headers = {name.lower(): response.headers[name] for name in response.headers}
    decoded = {name: value.encode("latin-1").decode(errors="replace") for name, value in headers.items()}
    return Response(response.status, decoded, data)
