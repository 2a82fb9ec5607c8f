"""HTTP, HTTPS and SOCKS proxies that lead only to the control plane, whatever address they are asked for."""

from __future__ import annotations

import select
import socket
from contextlib import suppress

from .controlplane import LOOPBACK, Authority, ControlPlane
from .proxy import KeepAliveHandler, LoopbackServer

_SOCKS_IPV4 = 1


class Tunnel(LoopbackServer):
    """`logins` has each tunnel's Proxy-Authorization, and `authority` signs an HTTPS proxy's certificate."""

    def __init__(self, plane: ControlPlane, scheme: str = "http") -> None:
        super().__init__(_Socks if scheme.startswith("socks") else _Connect)
        self.plane = plane
        self.url = f"{scheme}://{LOOPBACK}:{self.port}"
        self.logins: list[str | None] = []
        # The host names that it was asked for.
        self.names: list[str] = []
        self.authority = Authority()
        if scheme == "https":
            self.serve_tls(self.authority)


class _Relay(KeepAliveHandler):
    server: Tunnel

    def relay(self) -> None:
        self.close_connection = True
        with socket.create_connection((LOOPBACK, self.server.plane.port)) as server, suppress(OSError):
            ends = {server: self.connection, self.connection: server}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65536):
                ends[ready].sendall(data)


class _Connect(_Relay):
    def do_CONNECT(self) -> None:  # noqa: N802 - http.server's name
        self.server.logins.append(self.headers["Proxy-Authorization"])
        self.server.names.append(self.path.rpartition(":")[0])
        self.send_head(200, [])
        self.relay()


class _Socks(_Relay):
    def handle(self) -> None:
        _version, method_count = self.rfile.read(2)
        self.rfile.read(method_count)
        self.wfile.write(b"\x05\x00")  # No login is needed.
        *_request, address_type = self.rfile.read(4)
        address_length = 4 if address_type == _SOCKS_IPV4 else self.rfile.read(1)[0]
        self.server.names.append(self.rfile.read(address_length + 2)[:-2].decode("latin-1"))
        self.server.logins.append(None)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))  # Granted.
        self.relay()
