"""Connection pools: TLS and proxies."""

from __future__ import annotations

import ipaddress
import os
import ssl
import tempfile
from typing import Any
from urllib.parse import unquote, urlsplit

from .._core.errors import KubeplanError
from .._core.libraries import urllib3
from .credentials import Login
from .settings import Settings


def make_pool(settings: Settings, login: Login, size: int) -> Any:
    options: dict[str, Any] = {"maxsize": size, "retries": False}
    if settings.server.startswith("https://"):
        options["ssl_context"] = _tls_context(settings, login)
        options["cert_reqs"] = "CERT_REQUIRED" if settings.verify else "CERT_NONE"
        if settings.tls_server_name:
            options["server_hostname"] = settings.tls_server_name
        if not settings.verify:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    if not settings.proxy or bypasses_proxy(urlsplit(settings.server).hostname or "", settings.no_proxy):
        return urllib3.PoolManager(**options)
    return _proxy_pool(settings.proxy if "://" in settings.proxy else f"http://{settings.proxy}", settings, options)


def _proxy_pool(proxy: str, settings: Settings, options: dict[str, Any]) -> Any:
    try:
        if proxy.startswith("socks"):
            from urllib3.contrib.socks import SOCKSProxyManager  # noqa: PLC0415 - needs the optional PySocks

            return SOCKSProxyManager(proxy, **options)
        address = urlsplit(proxy)
        headers: dict[str, Any] = dict(settings.proxy_headers)
        if address.username:
            headers.setdefault("proxy_basic_auth", f"{unquote(address.username)}:{unquote(address.password or '')}")
        return urllib3.ProxyManager(proxy, proxy_headers=urllib3.make_headers(**headers), **options)
    except ImportError:
        raise KubeplanError("A SOCKS proxy needs the Python library PySocks. Install it where the task runs.") from None
    except (ValueError, urllib3.exceptions.HTTPError):
        raise KubeplanError("proxy must be a URL such as http://proxy.example.com:3128.") from None


def bypasses_proxy(host: str, no_proxy: str) -> bool:
    for entry in filter(None, (part.strip() for part in no_proxy.split(","))):
        domain = entry.lstrip("*.")
        if entry == "*" or host == domain or host.endswith(f".{domain}"):
            return True
        try:
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                return True
        except ValueError:
            continue
    return False


def _tls_context(settings: Settings, login: Login) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    if not settings.verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif settings.ca_pem:
        # Like kubectl, trust the given certificate even if it is not a root.
        context.verify_flags |= getattr(ssl, "VERIFY_X509_PARTIAL_CHAIN", 0x80000)
        try:
            context.load_verify_locations(cadata=settings.ca_pem.encode("ascii", "ignore").decode())
        except (ssl.SSLError, ValueError):
            raise KubeplanError("The CA certificate (ca_cert, or the kubeconfig's) is not a PEM certificate.") from None
    else:
        context.load_default_certs()
    if login.certificate:
        _load_client_certificate(context, login)
    return context


def _load_client_certificate(context: ssl.SSLContext, login: Login) -> None:
    # The ssl module reads keys from files only, so one exists for the length of this call.
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "client.pem")
        with open(path, "w", encoding="utf-8") as file:
            file.write(f"{login.certificate}\n{login.key or ''}\n")
        try:
            context.load_cert_chain(path, password="")
        except ssl.SSLError:
            raise KubeplanError(
                "The client certificate and key cannot be used. Both must be PEM, belong together and have no password."
            ) from None
