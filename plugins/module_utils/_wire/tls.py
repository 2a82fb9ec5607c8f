"""An endpoint's TLS settings as the ssl module wants them."""

from __future__ import annotations

import errno
import os
import ssl
import tempfile
import threading
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import urlsplit

from .._core.errors import KubeplanError
from .messages import Endpoint, NoAnswerError

_building = threading.Lock()


class _Socket(ssl.SSLSocket):
    def sendall(self, *args: Any) -> None:
        try:
            super().sendall(*args)
        except (ConnectionError, ssl.SSLError):
            clear_tls_errors()
            # A server that refuses a large body may hang up on it, having said why. After this, urllib3 reads on.
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None


class _NamedContext(ssl.SSLContext):
    """Knows whose name the certificate must bear. urllib3 before 2 passes none on if the name is an IP address."""

    sslsocket_class = _Socket
    expected_name: str
    party: Literal["server", "proxy"]

    def wrap_socket(self, *args: Any, **options: Any) -> ssl.SSLSocket:
        try:
            return super().wrap_socket(*args, **{**options, "server_hostname": self.expected_name})
        except (OSError, ValueError) as error:
            clear_tls_errors()
            # Once urllib3 has wrapped it, it does not say whose handshake failed, or that nothing was sent.
            if isinstance(error, ssl.SSLCertVerificationError):
                # OpenSSL's own words stay in, since playbooks look for them.
                reason = f"certificate verify failed: {error.verify_message.rstrip('.')}"
                cause = f"the {self.party}'s certificate was refused: {reason}"
                raise NoAnswerError(cause, False, self.party) from None
            raise NoAnswerError(str(error), False) from None

    def wrap_bio(self, *args: Any, **options: Any) -> ssl.SSLObject:
        return super().wrap_bio(*args, **{**options, "server_hostname": self.expected_name})


def tls_context(endpoint: Endpoint) -> ssl.SSLContext:
    with _building:
        return _built(endpoint)


def proxy_tls_context(endpoint: Endpoint) -> ssl.SSLContext:
    """An HTTPS proxy may be signed by one of the system's CAs or the cluster's, and sees no client certificate."""
    with _building:
        return _built(Endpoint(str(endpoint.proxy), endpoint.verify, endpoint.ca_pem), is_proxy=True)


def forget_tls_contexts() -> None:
    """Makes the next connection read the system's CAs again, which an earlier task may have changed."""
    _built.cache_clear()


def clear_tls_errors() -> None:
    """Some Pythons leave a failure in the thread's OpenSSL queue, and blame it on the next read of any connection."""
    # The ssl module has no call for this, but empties the queue whenever it sets up a session.
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_side=True)


@lru_cache(maxsize=8)
def _built(endpoint: Endpoint, is_proxy: bool = False) -> ssl.SSLContext:
    context = _NamedContext(ssl.PROTOCOL_TLS_CLIENT)
    context.party = "proxy" if is_proxy else "server"
    context.expected_name = (endpoint.tls_server_name or urlsplit(endpoint.server).hostname or "").rstrip(".")
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    if not endpoint.verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif endpoint.ca_pem:
        # Like kubectl, trust the given certificate even if it is not a root.
        context.verify_flags |= getattr(ssl, "VERIFY_X509_PARTIAL_CHAIN", 0x80000)
        try:
            context.load_verify_locations(cadata=endpoint.ca_pem.encode("ascii", "ignore").decode())
        except (ssl.SSLError, ValueError):
            raise KubeplanError("The CA certificate (ca_cert, or the kubeconfig's) is not a PEM certificate.") from None
    if endpoint.verify and (is_proxy or not endpoint.ca_pem):
        context.load_default_certs()
    if endpoint.client_certificate:
        _load_client_certificate(context, endpoint)
    return context


def _load_client_certificate(context: ssl.SSLContext, endpoint: Endpoint) -> None:
    # The ssl module reads keys from files only, so one exists for the length of this call.
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "client.pem")
        with open(path, "w", encoding="utf-8") as file:
            file.write(f"{endpoint.client_certificate}\n{endpoint.client_key or ''}\n")
        try:
            context.load_cert_chain(path, password="")
        except ssl.SSLError:
            raise KubeplanError(
                "The client certificate and key cannot be used. Both must be PEM, belong together and have no password."
            ) from None
