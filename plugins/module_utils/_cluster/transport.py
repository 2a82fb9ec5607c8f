"""Plain JSON requests, each with a timeout and bounded retries."""

from __future__ import annotations

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

from .._core.errors import KubeplanError
from .._core.libraries import urllib3
from .._core.values import Json
from .answers import Answer, ApiError, UnreachableError
from .credentials import Login
from .pacing import Pace
from .pools import make_pool
from .settings import Settings

_CONNECT_SECONDS = 10
_MOST_RENEWALS = 2
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
# Apply bodies are parsed as YAML, which alters or refuses these when raw, and refuses escaped surrogate pairs.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def encode_body(body: Any) -> bytes:
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


class Transport:
    def __init__(self, settings: Settings, concurrency: int, timeout: float) -> None:
        try:
            address = urlsplit(settings.server)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable or address.username:
            raise KubeplanError("host must be a URL such as https://cluster.example.com:6443, with no user name in it.")
        self._settings = settings
        self._pool_size = concurrency
        self._timeout = timeout
        self._pace = Pace(concurrency)
        # Compression costs more than it saves on loopback.
        self._compress = address.hostname not in ("127.0.0.1", "localhost", "::1")
        self._pools: dict[str | None, Any] = {}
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
    ) -> Answer:
        """The answer, or ApiError for a refusal. The server's warnings are kept if the request is `about` something."""
        data = None if body is None else encode_body(body)
        tries: Counter[str] = Counter()
        uncertain = False
        while True:
            login = self._settings.credentials.current()
            try:
                with self._pace.turn():
                    sent_at = time.monotonic()
                    response = self._open(login, method, path, query, headers, self._timeout, body=data)
            except urllib3.exceptions.HTTPError as error:
                connected = not _failed_to_connect(error)
                uncertain |= connected
                cause = "unanswered" if connected else "unconnected"
                if _is_certificate_error(error) or not self._pace.retry_unanswered(tries[cause], connected, sent_at):
                    raise self._unreachable(error) from None
                tries[cause] += 1
                continue
            self._pace.answered()
            answer = Answer(response.status, response.headers, response.data)
            if about is not None:
                self._keep_warnings(answer, about)
            if answer.status < 300 or answer.status == 304:
                return answer
            refusal = ApiError.of(answer, uncertain)
            if not self._retry(refusal, answer, login, tries):
                raise refusal
            uncertain |= refusal.status >= 500

    def events(self, path: str, query: Mapping[str, Any], seconds: int) -> Iterator[Json]:
        """A watch's events. It ends quietly when its time is up or its connection breaks."""
        login = self._settings.credentials.current()
        query = {**query, "watch": "true", "timeoutSeconds": seconds}
        try:
            response = self._open(login, "GET", path, query, None, seconds + _CONNECT_SECONDS, preload_content=False)
            try:
                if response.status >= 300:
                    raise ApiError.of(Answer(response.status, response.headers, response.read()))
                pending = b""
                for chunk in response.stream(None if response.chunked else 1):
                    *lines, pending = (pending + chunk).split(b"\n")
                    yield from (Answer(200, {}, line).json() for line in lines if line.strip())
            finally:
                response.close()
        except urllib3.exceptions.HTTPError:
            return

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.clear()

    def _retry(self, refusal: ApiError, answer: Answer, login: Login, tries: Counter[str]) -> bool:
        cause = {401: "login", 429: "throttled"}.get(refusal.status, "error")
        attempt = tries[cause]
        tries[cause] += 1
        if cause == "login":
            return attempt < _MOST_RENEWALS and self._settings.credentials.renew(login)
        if cause == "throttled":
            return self._pace.retry_throttled(attempt, answer.headers.get("Retry-After"))
        return refusal.is_transient and self._pace.retry_error(attempt, answer.headers.get("Retry-After"))

    def _open(
        self,
        login: Login,
        method: str,
        path: str,
        query: Mapping[str, Any] | None,
        extra_headers: Mapping[str, str] | None,
        seconds: float,
        **options: Any,
    ) -> Any:
        headers = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "kubeplan"}
        headers.update(extra_headers or {})
        if self._compress and options.get("preload_content", True):
            headers["Accept-Encoding"] = "gzip"
        if login.authorization:
            headers["Authorization"] = login.authorization
        sent: Any = headers
        if self._settings.impersonation:
            # Each group needs a header line of its own.
            sent = urllib3.response.HTTPHeaderDict(headers)  # type: ignore[attr-defined]
            for name, value in self._settings.impersonation:
                sent.add(name, value)
        parameters = urlencode({name: value for name, value in (query or {}).items() if value not in (None, "")})
        url = self._settings.server + path + (f"?{parameters}" if parameters else "")
        timeout = urllib3.Timeout(connect=min(_CONNECT_SECONDS, seconds), read=seconds)
        with self._lock:
            if login.certificate not in self._pools:
                self._pools[login.certificate] = make_pool(self._settings, login, self._pool_size)
            pool = self._pools[login.certificate]
        # This sends the URL and the body as they are. ansible-test mistakes its plainer twin for urllib's.
        return pool.request_encode_url(method, url, redirect=False, headers=sent, timeout=timeout, **options)

    def _keep_warnings(self, answer: Answer, about: str) -> None:
        for quoted in _WARNING.findall(answer.headers.get("Warning") or ""):
            with self._lock:
                self.warnings.setdefault(re.sub(r"\\(.)", r"\1", quoted), set()).add(about)

    def _unreachable(self, error: Exception) -> UnreachableError:
        cause = re.sub(r"^.*?(<urllib3\S+ object at \w+>|\(host=[^)]*\))[:,] ", "", str(error))
        remedy = "Check the address, the network and any proxy."
        if _is_certificate_error(error):
            remedy = "Give the cluster's CA as ca_cert, or in the kubeconfig."
        return UnreachableError(f"No answer from {self._settings.server}: {cause}. {remedy}")


def _failed_to_connect(error: Exception) -> bool:
    return isinstance(error, (urllib3.exceptions.ConnectTimeoutError, urllib3.exceptions.ProxyError))


def _is_certificate_error(error: Exception) -> bool:
    return isinstance(error, urllib3.exceptions.SSLError) and bool(re.search("(?i)certificate|hostname", str(error)))
