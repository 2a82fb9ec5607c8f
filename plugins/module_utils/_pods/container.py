"""Runs a command in a container, over a WebSocket to the API server."""

from __future__ import annotations

import json
import select
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from .._cluster.answers import ApiError
from .._cluster.resources import Resource
from .._cluster.writes import Writes
from .._core.errors import KubeplanError
from .._core.objects import Ref
from .._core.paths import printable
from .._core.values import Json, maps_at
from .._wire.messages import NoAnswerError, Response

PODS = Resource("", "v1", "Pod", "pods", namespaced=True, has_status=True)

# Every server and gateway has this version. It cannot close a command's input, so a reader must know where that ends.
_PROTOCOL = "v4.channel.k8s.io"
# The first byte of a message.
_STDIN, _STDOUT, _STDERR, _STATUS = b"\0", b"\1", b"\2", b"\3"
# A load balancer drops a connection that is silent for a minute.
_PING_SECONDS = 20


class Exit(NamedTuple):
    code: int
    stderr: str


class Container(NamedTuple):
    pod: Ref
    # Empty where the Pod could not be read, which leaves the choice to the server.
    name: str

    def __str__(self) -> str:
        return f"{self.pod}, container {printable(self.name)}" if self.name else str(self.pod)

    def run(
        self, writes: Writes, command: Sequence[str], output: Callable[[bytes], object], stdin: Iterable[bytes] = ()
    ) -> Exit:
        """`output` gets each piece as it arrives. A command is never sent twice, since it may have run."""
        query = {"container": self.name, "stdin": str(stdin != ()).lower(), "stdout": "true", "stderr": "true"}
        target = f"{PODS.url(self.pod.namespace, self.pod.name)}/exec?{urlencode({**query, 'command': command}, True)}"
        stderr, status = bytearray(), bytearray()
        takers = {_STDOUT: output, _STDERR: stderr.extend, _STATUS: status.extend}
        with self._connected(writes, target) as stream:
            for message in _exchange(stream, stdin):
                if message[:1] in takers:
                    takers[message[:1]](message[1:])
        return Exit(self._exit_code(status, command), stderr.decode(errors="replace"))

    @contextmanager
    def _connected(self, writes: Writes, target: str) -> Iterator[Any]:
        # Both are slow to import. websocket comes with the kubernetes library.
        import websocket  # noqa: PLC0415

        from .._wire.pool import open_socket  # noqa: PLC0415

        endpoint, request = writes.prepare_stream(target)
        stream = websocket.WebSocket(skip_utf8_validation=True)
        with ExitStack() as stack:
            try:
                socket = stack.enter_context(open_socket(endpoint))
                socket.settimeout(request.seconds)
                stream.connect(
                    endpoint.server.replace("http", "ws", 1) + request.target,
                    socket=socket,
                    header=[f"{name}: {value}" for name, value in request.headers],
                    subprotocols=[_PROTOCOL],
                    # The next address would get the token.
                    redirect_limit=0,
                )
            except websocket.WebSocketBadStatusException as error:
                raise self._refused(error.status_code, getattr(error, "resp_body", None) or b"") from None
            except (NoAnswerError, websocket.WebSocketException, OSError) as error:
                raise KubeplanError(
                    f"{self}: no stream could be opened: {getattr(error, 'cause', error)}. "
                    "Check that the network, and any proxy or gateway, lets a WebSocket through to the API server."
                ) from None
            stream.settimeout(_PING_SECONDS)
            yield stream

    def _refused(self, status: int, body: bytes) -> KubeplanError:
        refusal = ApiError.of(Response(status, {"audit-id": ""}, body))
        remedies = {
            401: "",
            403: " The account needs the verbs get and create on pods/exec.",
            404: " Check namespace and pod.",
        }
        remedy = remedies.get(status, " Check that the container runs, and that the API server can reach its node.")
        return KubeplanError(f"{self}: the command was refused: {refusal}{remedy}", **refusal.details)

    def _exit_code(self, ending: bytearray, command: Sequence[str]) -> int:
        try:
            status: Json = json.loads(ending)
        except ValueError:
            raise KubeplanError(
                f"{self}: the stream broke before the command ended, so it may have run in part, or may still be "
                "running. Check the Pod and the network, and then run the task again.",
                changed=True,
            ) from None
        codes = [
            cause["message"] for cause in maps_at(status, "details", "causes") if cause.get("reason") == "ExitCode"
        ]
        if status.get("status") == "Success" or codes:
            return int(codes[0]) if codes else 0
        said = printable(str(status.get("message")).replace(command[0], program_of(command)))
        raise KubeplanError(
            f"{self}: the command could not be started: {said}. Check that the image has {program_of(command)}."
        )


def program_of(command: Sequence[str]) -> str:
    """All that a plan or an error shows of a command. Its first word may be a mistaken NAME=secret, or all of it."""
    return printable(command[0].replace("=", " ").strip().partition(" ")[0])


def _exchange(stream: Any, stdin: Iterable[bytes]) -> Iterator[bytes]:
    """Sends the input, and yields messages until the stream ends or breaks. Only a status tells which it was."""
    import websocket  # noqa: PLC0415

    for piece in stdin:
        # A command whose output nobody reads stops reading its input.
        while select.select([stream], [], [], 0)[0]:
            if (message := _receive(stream)) is None:
                return
            yield message
        try:
            stream.send_binary(_STDIN + piece)
        except websocket.WebSocketTimeoutException:
            return
        except (websocket.WebSocketException, OSError):
            # A command that has ended early may have said why.
            break
    yield from iter(lambda: _receive(stream), None)


def _receive(stream: Any) -> bytes | None:
    """The next message, which is empty after a ping, or None at the end."""
    import websocket  # noqa: PLC0415

    with suppress(websocket.WebSocketException, OSError):
        try:
            kind, message = stream.recv_data(control_frame=True)
        except websocket.WebSocketTimeoutException:
            stream.ping()
            return b""
        if kind != websocket.ABNF.OPCODE_CLOSE:
            return message if kind == websocket.ABNF.OPCODE_BINARY else b""
    return None
