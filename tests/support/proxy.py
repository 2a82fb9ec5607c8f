"""A proxy in front of the real API server that records requests, and delays or breaks the chosen ones.

    with FaultProxy(plane) as proxy:
        proxy.on(lambda request: request.is_write, answer(429, "slow down", {"Retry-After": "1"}), times=2)
        ...  # connect with proxy.kubeconfig()

It speaks plain HTTP, over which kubectl sends no token: run kubectl against the control plane itself.
"""

from __future__ import annotations

import http.client
import json
import socket
import socketserver
import ssl
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from .controlplane import LOOPBACK, Authority, ControlPlane, is_reusable, write_kubeconfig

# These describe one connection, so each side of the proxy writes its own.
HOP_HEADERS = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}

Headers = Iterable[tuple[str, str]]
Fault = Callable[["Exchange"], None]
_Server = TypeVar("_Server", bound="LoopbackServer")


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # Without the query, and still percent-encoded.
    query: dict[str, str]
    headers: Message  # Looked up in any letter case.
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def is_dry_run(self) -> bool:
        if self.method == "DELETE" and self.body:
            return bool(self.json().get("dryRun"))  # The server ignores the query of a DELETE that has a body.
        return "dryRun" in self.query

    @property
    def is_write(self) -> bool:
        return self.method != "GET" and not self.is_dry_run and "selfsubject" not in self.path

    @property
    def is_watch(self) -> bool:
        return self.query.get("watch", "false").lower() not in {"false", "0"}


def answer(status: int, body: object = None, headers: Mapping[str, str] | None = None) -> Fault:
    """Answer in the server's place. Text goes as it is, any other body as JSON; the default is a Status."""
    if body is None:
        phrase = http.HTTPStatus(status).phrase
        failure = {"status": "Failure", "code": status, "reason": phrase.replace(" ", ""), "message": phrase}
        body = {"apiVersion": "v1", "kind": "Status", **failure}
    content_type = "text/plain" if isinstance(body, (str, bytes)) else "application/json"
    content = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    return lambda exchange: exchange.reply(status, {"Content-Type": content_type, **(headers or {})}.items(), content)


def drop() -> Fault:
    """Close the connection. The server never sees the request."""
    return Exchange.hang_up


def lose_answer() -> Fault:
    """Let the server act on the request, then close the connection instead of answering."""

    def fault(exchange: Exchange) -> None:
        response = exchange.ask_server()
        if not exchange.record.is_watch:
            response.read()
        exchange.hang_up()

    return fault


def hang(seconds: float) -> Fault:
    """Stay silent, then close the connection. The server never sees the request."""

    def fault(exchange: Exchange) -> None:
        exchange.server.stopping.wait(seconds)
        exchange.hang_up()

    return fault


def cut_short() -> Fault:
    """Let the server act on the request, then close the connection halfway through the answer."""

    def fault(exchange: Exchange) -> None:
        response = exchange.ask_server()
        content = response.read()
        exchange.send_head(response.status, [("Content-Length", str(len(content)))])
        exchange.wfile.write(content[: len(content) // 2])
        exchange.hang_up()

    return fault


def before(callback: Callable[[], object]) -> Fault:
    """Run `callback`, then forward the request: the way to win a race against the client."""

    def fault(exchange: Exchange) -> None:
        callback()
        exchange.forward()

    return fault


def rewrite(callback: Callable[[Any], Any]) -> Fault:
    """Pass the JSON answer, or each event of a watch, to `callback`, which edits it or returns another."""

    def edit(content: bytes) -> bytes:
        document = json.loads(content)
        replacement = callback(document)
        return json.dumps(document if replacement is None else replacement).encode() + b"\n"

    return lambda exchange: exchange.forward(edit)


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Serves from a thread while its `with` block lasts. An exception in a handler is raised when the block ends."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler: type[KeepAliveHandler]) -> None:
        super().__init__((LOOPBACK, 0), handler)
        self.port: int = self.server_address[1]
        self.stopping = threading.Event()
        self.open_sockets: set[socket.socket] = set()
        self.accepted = 0
        self._errors: list[BaseException] = []

    def __enter__(self: _Server) -> _Server:
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.shutdown()
        self.server_close()
        self.hang_up_on_all()
        if self._errors:
            raise self._errors[0]

    def serve_tls(self, authority: Authority) -> None:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:
            chain = Path(folder, "server.pem")
            chain.write_text("".join(authority.issue(LOOPBACK)))
            tls.load_cert_chain(chain)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def hang_up_on_all(self) -> None:
        for connection in self.open_sockets.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def verify_request(self, _request: object, _client_address: object) -> bool:
        self.accepted += 1
        return True

    def handle_error(self, request: object, client_address: object) -> None:
        error = sys.exc_info()[1]
        # Either end may go away at any time; several tests are about exactly that.
        if error and not isinstance(error, (OSError, http.client.HTTPException)):
            self._errors.append(error)


class KeepAliveHandler(BaseHTTPRequestHandler):
    server: LoopbackServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        self.server.open_sockets.add(self.connection)

    def finish(self) -> None:
        self.server.open_sockets.discard(self.connection)
        super().finish()

    def read_body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status: int, headers: Headers, content: bytes) -> None:
        self.send_head(status, [*headers, ("Content-Length", str(len(content)))])
        self.wfile.write(content)

    def send_head(self, status: int, headers: Headers) -> None:
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()


@dataclass
class _Rule:
    matches: Callable[[Request], object]
    fault: Fault
    remaining: int | None


class FaultProxy(LoopbackServer):
    """`requests` is the log, `latency` the seconds added to each, `peak_in_flight` the most at once, watches aside."""

    def __init__(self, plane: ControlPlane) -> None:
        super().__init__(Exchange)
        self.plane = plane
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.requests: list[Request] = []
        self.latency = 0.0
        self.peak_in_flight = 0
        self._in_flight: set[Exchange] = set()
        self._rules: list[_Rule] = []
        self._lock = threading.Lock()

    def kubeconfig(self, user: str = "admin") -> Path:
        return write_kubeconfig(self.plane.folder / f"{user}-via-{self.port}.kubeconfig", {"server": self.url}, user)

    def on(self, predicate: Callable[[Request], object], fault: Fault, times: int | None = 1) -> None:
        """Give `fault` to the next `times` matching requests, or to all with None. The earliest rule wins."""
        with self._lock:
            self._rules.append(_Rule(predicate, fault, times))

    def reset(self) -> None:
        """Forget the rules, the log and the counts."""
        with self._lock:
            self._rules.clear()
            self.requests.clear()
            self.peak_in_flight = self.accepted = 0

    def admit(self, request: Request) -> Fault:
        """Log the request and choose what happens to it."""
        with self._lock:
            self.requests.append(request)
            for rule in self._rules:
                if rule.remaining != 0 and rule.matches(request):
                    if rule.remaining is not None:
                        rule.remaining -= 1
                    return rule.fault
        return Exchange.forward

    def take_off(self, exchange: Exchange) -> None:
        with self._lock:
            self._in_flight.add(exchange)
            self.peak_in_flight = max(self.peak_in_flight, len(self._in_flight))

    def land(self, exchange: Exchange) -> None:
        with self._lock:
            self._in_flight.discard(exchange)


class Exchange(KeepAliveHandler):
    """One client's connection, with a connection of its own to the API server. Faults act on it."""

    server: FaultProxy
    record: Request

    def setup(self) -> None:
        super().setup()
        self._upstream = http.client.HTTPSConnection(LOOPBACK, self.server.plane.port, context=self.server.plane.tls)

    def finish(self) -> None:
        self._upstream.close()
        super().finish()

    def _serve(self) -> None:
        target = urlsplit(self.path)
        query = dict(parse_qsl(target.query, keep_blank_values=True))
        self.record = Request(self.command, target.path, query, self.headers, self.read_body())
        fault = self.server.admit(self.record)
        if not self.record.is_watch:
            self.server.take_off(self)
        try:
            time.sleep(self.server.latency)
            fault(self)
        finally:
            self.server.land(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815 - http.server's names

    def send_head(self, status: int, headers: Headers) -> None:
        # Once the client has the answer, its next request may arrive before this thread runs again.
        self.server.land(self)
        super().send_head(status, headers)

    def hang_up(self) -> None:
        self.close_connection = True

    def ask_server(self, without: Iterable[str] = ()) -> http.client.HTTPResponse:
        if not is_reusable(self._upstream):
            self._upstream.close()  # The next request connects again.
        omitted = HOP_HEADERS.union(without)
        self._upstream.putrequest(self.command, self.path, skip_accept_encoding=True)
        for name, value in self.headers.items():  # One by one, since Impersonate-Group repeats.
            if name.lower() not in omitted:
                self._upstream.putheader(name, value)
        self._upstream.putheader("Content-Length", str(len(self.record.body)))
        self._upstream.endheaders(self.record.body)
        return self._upstream.getresponse()

    def forward(self, edit: Callable[[bytes], bytes] | None = None) -> None:
        # An answer that is to be edited must come whole and uncompressed.
        response = self.ask_server(without=("accept-encoding", "if-none-match") if edit else ())
        headers = [(name, value) for name, value in response.getheaders() if name.lower() not in HOP_HEADERS]
        if self.record.is_watch and response.status == http.HTTPStatus.OK:
            self.send_head(response.status, [*headers, ("Transfer-Encoding", "chunked")])
            for chunk in map(edit, response) if edit else iter(response.read1, b""):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
        else:
            content = response.read()
            self.reply(response.status, headers, edit(content) if edit else content)
