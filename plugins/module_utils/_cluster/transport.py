"""Plain JSON requests, each with a timeout and bounded retries."""

from __future__ import annotations

import json
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import lru_cache
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from .._connection.addresses import origin_of
from .._connection.credentials import Login
from .._connection.settings import Settings
from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json
from .._wire.kept import KEEPER
from .._wire.messages import CONNECT_SECONDS, Endpoint, Headers, NoAnswerError, Request, Response
from .answers import ApiError, UnreachableError
from .pacing import Pace

METADATA_ONLY = {"Accept": "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"}

_MOST_RENEWALS = 2
_MOST_REDIRECTS = 5
# After this many, the detour has cost as much as the handshakes, and the task is better off connecting itself.
_MOST_KEPT_REQUESTS = 64
_USUAL_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "kubeplan"}
_REMEDIES = {
    None: "Check the address, the network and any proxy.",
    "server": "Give the cluster's CA as ca_cert, or in the kubeconfig.",
    "proxy": "Add the proxy's CA to ca_cert, or to the system's.",
}
_UNENCRYPTED = "The token or password is sent unencrypted, as the server's address starts with http://. Use https://."
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
# Apply bodies are parsed as YAML, which alters or refuses these when raw, and refuses escaped surrogate pairs.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_COMPACT = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def encode_body(body: Any) -> bytes:
    text = _COMPACT.encode(body)
    if not text.isascii() or "\x7f" in text:
        text = _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode()


@lru_cache(maxsize=32)
def _encode_query(pairs: tuple[tuple[str, Any], ...]) -> str:
    parameters = urlencode([(name, value) for name, value in pairs if value not in (None, "")])
    return f"?{parameters}" if parameters else ""


def _direct() -> Any:
    from .._wire import pool  # noqa: PLC0415 - urllib3 is slow to import, and most tasks need only the keeper

    return pool


class Transport:
    def __init__(self, settings: Settings, concurrency: int, timeout: float) -> None:
        address = urlsplit(settings.server)
        self._settings = settings
        self._timeout = timeout
        self._pace = Pace(concurrency)
        # A gateway such as Rancher's serves each cluster under a path.
        self._prefix = quote(address.path, safe="/%:@!$&'()*+,;=")
        self._origin = f"{address.scheme}://{address.netloc}"
        # Compression costs more than it saves on loopback.
        self._compress = address.hostname not in ("127.0.0.1", "localhost", "::1")
        self._concurrency = concurrency
        self._pool: Any = None
        self._route = lru_cache(maxsize=16)(self._new_route)
        self._requests = count()
        self._has_audit_ids = False
        self._lock = threading.Lock()
        # The server's Warning headers, each with the objects that it was about.
        self.warnings: dict[str, set[str]] = {}

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        about: str | None = None,
        once_within: float = 0,
    ) -> Response:
        """The answer, or ApiError for a refusal. The server's warnings are kept if the request is `about` something.

        A request that the task can do without is tried `once_within` so many seconds, and uses up no retries.
        """
        target, data = self._target(path, query), None if body is None else encode_body(body)
        extra = tuple(headers.items()) if headers else ()
        tries: dict[str, int] = defaultdict(int)
        uncertain = False
        while True:
            login = self._settings.credentials.current()
            endpoint, all_headers = self._route(login, extra)
            try:
                with self._pace:
                    sent_at = time.monotonic()
                    answer = self._send(
                        endpoint, Request(method, target, all_headers, data, once_within or self._timeout)
                    )
            except NoAnswerError as error:
                uncertain |= error.sent
                cause = "unanswered" if error.sent else "unconnected"
                if error.distrust or once_within or not self._pace.retry_unanswered(tries[cause], error.sent, sent_at):
                    raise self._unreachable(error) from None
                tries[cause] += 1
                continue
            self._pace.answered()
            self._has_audit_ids |= "audit-id" in answer.headers
            if about is not None and "warning" in answer.headers:
                self._keep_warnings(answer, about)
            if answer.status < 300 or answer.status == 304:
                return answer
            if answer.status < 400:
                target = self._redirected(answer, path, target, tries["redirected"])
                tries["redirected"] += 1
                continue
            refusal = ApiError.of(answer, uncertain, self._has_audit_ids)
            if once_within or not self._retry(refusal, answer, login, tries):
                raise refusal
            uncertain |= refusal.status >= 500

    def events(self, path: str, query: Mapping[str, Any], seconds: int) -> Iterator[Json]:
        """A watch's events. It ends quietly when its time is up or its connection breaks."""
        target = self._target(path, {**query, "watch": "true", "timeoutSeconds": seconds})
        endpoint, headers = self._route(self._settings.credentials.current(), (("Accept-Encoding", "identity"),))
        for redirects in count():
            request = Request("GET", target, headers, None, seconds + CONNECT_SECONDS)
            with suppress(NoAnswerError), closing(_direct().stream(endpoint, request)) as pieces:
                head = next(pieces)
                if head.status >= 400:
                    answer = head._replace(data=b"".join(piece.data for piece in pieces))
                    raise ApiError.of(answer, has_audit_ids=self._has_audit_ids)
                if head.status >= 300:
                    target = self._redirected(head, path, target, redirects)
                    continue
                pending = b""
                for piece in pieces:
                    *lines, pending = (pending + piece.data).split(b"\n")
                    yield from (head._replace(data=line).json() for line in lines if line.strip())
            return

    def prepare(self, target: str) -> tuple[Endpoint, Request]:
        """A GET that the caller sends itself, to turn the connection into a stream."""
        endpoint, headers = self._route(self._settings.credentials.current(), ())
        return endpoint, Request("GET", self._prefix + target, headers, None, self._timeout)

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _retry(self, refusal: ApiError, answer: Response, login: Login, tries: dict[str, int]) -> bool:
        cause = {401: "login", 429: "throttled"}.get(refusal.status, "error")
        attempt = tries[cause]
        tries[cause] += 1
        if cause == "login":
            return attempt < _MOST_RENEWALS and self._settings.credentials.renew(login)
        if refusal.is_held_by_budget:
            return False
        if cause == "throttled":
            return self._pace.retry_throttled(attempt, answer.headers.get("retry-after"))
        return refusal.is_transient and self._pace.retry_error(attempt, answer.headers.get("retry-after"))

    def _send(self, endpoint: Endpoint, request: Request) -> Response:
        if next(self._requests) < _MOST_KEPT_REQUESTS and (kept := KEEPER.send(endpoint, request)):
            return kept
        with self._lock:
            self._pool = self._pool or _direct().Pool(self._concurrency)
        return self._pool.send(endpoint, request)

    def _redirected(self, answer: Response, path: str, target: str, redirects: int) -> str:
        """Only the same request at the same server is followed: another could leak the token, or lose a dryRun."""
        asked, place = urlsplit(self._origin + target), "an invalid address"
        with suppress(ValueError):
            new = urlsplit(urljoin(asked.geturl(), answer.headers.get("location", "")))
            place = printable(f"{new.scheme}://{new.netloc.rpartition('@')[2]}{new.path}"[:200])
            same = origin_of(new) == origin_of(asked) and new.path.rstrip("/").endswith(path)
            same = same and set(parse_qsl(asked.query)) <= set(parse_qsl(new.query))
            if same and answer.status in (301, 302, 307, 308) and redirects < _MOST_REDIRECTS:
                return new._replace(scheme="", netloc="", fragment="").geturl()
        raise KubeplanError(
            f"The request was redirected to {place} (HTTP {answer.status}), which is not followed. Set host, or the "
            "kubeconfig's server, to the API server's own address. If that is a sign-in page, renew the credentials.",
            status=answer.status,
            error=answer.status,
        )

    def _target(self, path: str, query: Mapping[str, Any] | None) -> str:
        return self._prefix + path + (_encode_query(tuple(query.items())) if query else "")

    def _new_route(self, login: Login, extra: Headers) -> tuple[Endpoint, Headers]:
        """Where a request goes, and all its headers."""
        settings = self._settings
        trust = settings.verify, settings.ca_pem, settings.tls_server_name
        proxy_headers = tuple(settings.proxy_headers.items())
        endpoint = Endpoint(self._origin, *trust, login.certificate, login.key, settings.proxy, proxy_headers)
        headers = {**_USUAL_HEADERS, "Accept-Encoding": "gzip" if self._compress else "identity", **dict(extra)}
        if login.authorization:
            headers["Authorization"] = login.authorization
            if self._origin.startswith("http:") and _UNENCRYPTED not in settings.warnings:
                settings.warnings.append(_UNENCRYPTED)
        return endpoint, (*headers.items(), *settings.impersonation)

    def _keep_warnings(self, answer: Response, about: str) -> None:
        for quoted in _WARNING.findall(answer.headers["warning"]):
            with self._lock:
                self.warnings.setdefault(re.sub(r"\\(.)", r"\1", quoted), set()).add(about)

    def _unreachable(self, error: NoAnswerError) -> UnreachableError:
        settings = self._settings
        route = " through the proxy" if settings.proxy else ""
        hint = "" if error.distrust == "proxy" else settings.proxy_hint
        return UnreachableError(
            f"No answer from {settings.label}{route}: {error.cause}. {_REMEDIES[error.distrust]}{hint}"
        )
