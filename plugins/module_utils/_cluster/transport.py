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
from urllib.parse import quote, urlencode, urlsplit

from .._connection.credentials import Login
from .._connection.settings import Settings, bypasses_proxy
from .._core.errors import KubeplanError
from .._core.values import Json
from .._wire.kept import KEEPER
from .._wire.messages import CONNECT_SECONDS, Endpoint, Headers, Link, NoAnswerError, Request, Response
from .._wire.pool import Pool, own_link
from .answers import ApiError, UnreachableError
from .pacing import Pace

_MOST_RENEWALS = 2
# Enough for a small task. One with many requests makes its other connections itself.
_MOST_KEPT_LINKS = 4
_USUAL_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "kubeplan"}
_REMEDIES = {
    None: "Check the address, the network and any proxy.",
    "server": "Give the cluster's CA as ca_cert, or in the kubeconfig.",
    "proxy": "Add the proxy's CA to ca_cert, or to the system's.",
}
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


class Transport:
    def __init__(self, settings: Settings, concurrency: int, timeout: float) -> None:
        try:
            address = urlsplit(settings.server)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable or address.username:
            raise KubeplanError("host must be a URL such as https://cluster.example.com:6443, with no user name in it.")
        for header, value in settings.impersonation:
            if not value.isprintable():
                raise KubeplanError(f"The name for {header} holds a line break or a control character. Remove it.")
        self._settings = settings
        self._timeout = timeout
        self._pace = Pace(concurrency)
        # A gateway such as Rancher's serves each cluster under a path.
        self._prefix = quote(address.path, safe="/%:@!$&'()*+,;=")
        self._proxy = None if bypasses_proxy(address.hostname or "", settings.no_proxy) else settings.proxy
        # Compression costs more than it saves on loopback.
        self._compress = address.hostname not in ("127.0.0.1", "localhost", "::1")
        self._pool = Pool(concurrency, self._new_link)
        self._route = lru_cache(maxsize=16)(self._new_route)
        self._links_made = count()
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
    ) -> Response:
        """The answer, or ApiError for a refusal. The server's warnings are kept if the request is `about` something."""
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
                    answer = self._pool.send(endpoint, Request(method, target, all_headers, data, self._timeout))
            except NoAnswerError as error:
                uncertain |= error.sent
                cause = "unanswered" if error.sent else "unconnected"
                if error.distrust or not self._pace.retry_unanswered(tries[cause], error.sent, sent_at):
                    raise self._unreachable(error) from None
                tries[cause] += 1
                continue
            self._pace.answered()
            if about is not None and "warning" in answer.headers:
                self._keep_warnings(answer, about)
            if answer.status < 300 or answer.status == 304:
                return answer
            refusal = ApiError.of(answer, uncertain)
            if not self._retry(refusal, answer, login, tries):
                raise refusal
            uncertain |= refusal.status >= 500

    def events(self, path: str, query: Mapping[str, Any], seconds: int) -> Iterator[Json]:
        """A watch's events. It ends quietly when its time is up or its connection breaks."""
        target = self._target(path, {**query, "watch": "true", "timeoutSeconds": seconds})
        endpoint, headers = self._route(self._settings.credentials.current(), (("Accept-Encoding", "identity"),))
        request = Request("GET", target, headers, None, seconds + CONNECT_SECONDS)
        with suppress(NoAnswerError), closing(own_link(endpoint, request.seconds)) as link:
            pieces = link.stream(request)
            head = next(pieces)
            if head.status >= 300:
                raise ApiError.of(head._replace(data=b"".join(piece.data for piece in pieces)))
            pending = b""
            for piece in pieces:
                *lines, pending = (pending + piece.data).split(b"\n")
                yield from (head._replace(data=line).json() for line in lines if line.strip())

    def close(self) -> None:
        self._pool.close()

    def _retry(self, refusal: ApiError, answer: Response, login: Login, tries: dict[str, int]) -> bool:
        cause = {401: "login", 429: "throttled"}.get(refusal.status, "error")
        attempt = tries[cause]
        tries[cause] += 1
        if cause == "login":
            return attempt < _MOST_RENEWALS and self._settings.credentials.renew(login)
        if cause == "throttled":
            return self._pace.retry_throttled(attempt, answer.headers.get("retry-after"))
        return refusal.is_transient and self._pace.retry_error(attempt, answer.headers.get("retry-after"))

    def _new_link(self, endpoint: Endpoint, seconds: float) -> Link:
        kept = KEEPER.link(endpoint) if next(self._links_made) < _MOST_KEPT_LINKS else None
        return kept or own_link(endpoint, seconds)

    def _target(self, path: str, query: Mapping[str, Any] | None) -> str:
        return self._prefix + path + (_encode_query(tuple(query.items())) if query else "")

    def _new_route(self, login: Login, extra: Headers) -> tuple[Endpoint, Headers]:
        """Where a request goes, and all its headers."""
        settings = self._settings
        trust = settings.verify, settings.ca_pem, settings.tls_server_name
        proxy_headers = tuple(settings.proxy_headers.items())
        endpoint = Endpoint(settings.server, *trust, login.certificate, login.key, self._proxy, proxy_headers)
        headers = {**_USUAL_HEADERS, "Accept-Encoding": "gzip" if self._compress else "identity", **dict(extra)}
        if login.authorization:
            headers["Authorization"] = login.authorization
        return endpoint, (*headers.items(), *settings.impersonation)

    def _keep_warnings(self, answer: Response, about: str) -> None:
        for quoted in _WARNING.findall(answer.headers["warning"]):
            with self._lock:
                self.warnings.setdefault(re.sub(r"\\(.)", r"\1", quoted), set()).add(about)

    def _unreachable(self, error: NoAnswerError) -> UnreachableError:
        remedy = _REMEDIES[error.distrust]
        return UnreachableError(f"No answer from {self._settings.server}: {error.cause}. {remedy}")
