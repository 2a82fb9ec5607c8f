"""The addresses of the server and of its proxy. None is quoted in an error: it may be a misplaced secret."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from .._core.errors import KubeplanError

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f:.]+(%\w+)?")
_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")


def origin_of(address: SplitResult) -> tuple[str, str, int]:
    return address.scheme, address.hostname or "", address.port or (443 if address.scheme == "https" else 80)


def server_url(text: str) -> str:
    address = _parsed(text, ("https", "http"))
    if not address or address.username is not None:
        raise KubeplanError(
            "host (or the kubeconfig's server) must be a URL such as https://cluster.example.com:6443, "
            "with no user name in it."
        )
    return address.geturl().rstrip("/")


def proxy_url(text: str, source: str) -> str:
    if address := _parsed(text, _PROXY_SCHEMES):
        return address.geturl()
    raise KubeplanError(f"{source} must be a URL such as http://proxy.example.com:3128.")


def proxy_variable(server: str, environ: Mapping[str, str]) -> str | None:
    """The name of the variable whose proxy kubectl would use for this server."""
    scheme, host, _port = origin_of(urlsplit(server))
    variable = next((name for name in (f"{scheme.upper()}_PROXY", f"{scheme}_proxy") if environ.get(name)), None)
    exceptions = f"127.0.0.0/8,::1,{environ.get('NO_PROXY') or environ.get('no_proxy') or ''}"
    applies = variable and host != "localhost" and not bypasses_proxy(server, exceptions, dot_means_below=True)
    return variable if applies else None


def bypasses_proxy(server: str, no_proxy: str, dot_means_below: bool = False) -> bool:
    """An entry is `*`, a CIDR range, or a domain or address with an optional port.

    For kubectl, `.example.com` leaves out example.com itself. For the no_proxy option it does not.
    """
    _scheme, host, port = origin_of(urlsplit(server))
    for entry in filter(None, (part.strip() for part in no_proxy.lower().split(","))):
        with_port = re.fullmatch(r"(\[.*\]|[^:]*):(\d{1,5})", entry)
        if with_port and int(with_port[2]) != port:
            continue
        name = (with_port[1] if with_port else entry).strip("[]")
        domain = name.lstrip("*.")
        if name == "*" or host.endswith(f".{domain}") or host == (name if dot_means_below else domain):
            return True
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False):
                return True
    return False


def _parsed(text: str, schemes: tuple[str, ...]) -> SplitResult | None:
    """The first scheme is the default."""
    text = text.strip()
    with suppress(ValueError):
        address = urlsplit(text if "://" in text else f"{schemes[0]}://{text}")
        if (
            text.isprintable()
            and address.scheme in schemes
            and address.port != 0
            and _HOST.fullmatch(address.hostname or "")
        ):
            return address
    return None
