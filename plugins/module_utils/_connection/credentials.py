"""Proof of who we are, and its renewal when the server stops taking it."""

from __future__ import annotations

import base64
import json
import math
import os
import re
import subprocess
import threading
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.values import Json, dig

EXEC_TIMEOUT_SECONDS = 300
_LONGEST_PATH = 4096


class Login(NamedTuple):
    authorization: str | None = None
    certificate: str | None = None
    key: str | None = None


def bearer_login(token: str) -> Login:
    token = str(token).strip()
    if not (token.isascii() and token.isprintable()):
        raise KubeplanError("The token holds a line break or a character that no token has. Paste it again.")
    return Login(token if token.lower().startswith("bearer ") else f"Bearer {token}")


def basic_login(username: str, password: str) -> Login:
    return Login("Basic " + base64.b64encode(f"{username}:{password}".encode()).decode())


class Credentials:
    """A login that is fetched on first use and again after a 401, once for all threads."""

    def __init__(self, fetch: Callable[[], Login], identity: Any) -> None:
        self.identity = identity
        self._fetch = fetch
        self._login: Login | None = None
        self._lock = threading.Lock()

    def current(self) -> Login:
        with self._lock:
            if self._login is None:
                self._login = self._fetch()
            return self._login

    def renew(self, refused: Login) -> bool:
        """Whether there is now another login to try."""
        with self._lock:
            if self._login == refused:
                self._login = self._fetch()
            return self._login != refused


def read_text(path: str, purpose: str) -> str:
    if not os.path.exists(path):
        raise KubeplanError(f"{purpose}: {no_such_file(path)}.")
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise KubeplanError(f"{purpose}: {path} cannot be read: {error.strerror}.") from None
    return data.decode(json.detect_encoding(data), errors="replace")


def no_such_file(path: str) -> str:
    """Names only as much of the path as exists. The rest may be a key or a token that was given in a path's place."""
    folder = path[:_LONGEST_PATH]
    while folder.strip(os.sep) and not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return f"no such file under {folder}" if folder.strip(os.sep) else "no such file"


def exec_login(plugin: Json, cluster: Json, environ: Mapping[str, str]) -> tuple[Login, float]:
    """Runs a kubeconfig's credential plugin, and returns its login with the time at which that expires.

    A failure stops the task: going on anonymously would mislead.
    """
    command = str(plugin.get("command") or "")
    request: Json = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": {"interactive": False}}
    if plugin.get("provideClusterInfo"):
        request["spec"]["cluster"] = cluster
    variables = {str(dig(item, "name")): str(dig(item, "value")) for item in plugin.get("env") or []}
    subject = f"The kubeconfig's credential plugin {os.path.basename(command)}"
    try:
        done = subprocess.run(
            [command, *map(str, plugin.get("args") or [])],
            env={**environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=EXEC_TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        hint = plugin.get("installHint") or "Install it where the task runs."
        raise KubeplanError(f"{subject} could not be run: {error.strerror}. {hint}") from None
    except subprocess.TimeoutExpired as error:
        raise KubeplanError(
            f"{subject} did not finish in {EXEC_TIMEOUT_SECONDS} seconds{_said(error.stderr)}"
        ) from None
    if done.returncode:
        raise KubeplanError(f"{subject} failed with exit code {done.returncode}{_said(done.stderr)}")
    try:
        status = dig(json.loads(done.stdout), "status")
    except ValueError:
        status = None
    token, certificate = dig(status, "token"), dig(status, "clientCertificateData")
    if not (token or certificate):
        raise KubeplanError(
            f"{subject} printed no ExecCredential with a token or a client certificate{_said(done.stderr)}"
        )
    login = bearer_login(token) if token else Login()
    login = login._replace(certificate=certificate, key=dig(status, "clientKeyData"))
    return login, _expiry(dig(status, "expirationTimestamp"))


def _expiry(timestamp: Any) -> float:
    """With no timestamp, a login lasts until the server refuses it. With one that cannot be read, it is not kept."""
    if not timestamp:
        return math.inf
    try:
        # Python before 3.11 reads neither the Z nor nanoseconds.
        return datetime.fromisoformat(re.sub(r"\.\d+", "", str(timestamp)).replace("Z", "+00:00")).timestamp()
    except ValueError:
        return 0


def _said(stderr: bytes | None) -> str:
    """The end of a sentence that quotes a plugin, less the colours and whatever is long enough to be a token."""
    text = re.sub(r"\x1b\[[0-9;]*\w", "", (stderr or b"").decode(errors="replace")).strip()
    text = re.sub(r"(?s)-----BEGIN.*?(-----END[ A-Z]*-----|$)|[\w~+=-]{40,}[\w~+=./-]*", "[hidden]", text)
    return f": {text[-1000:]}" if text else "."
