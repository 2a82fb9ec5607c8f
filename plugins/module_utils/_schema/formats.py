"""String formats. Each test is at least as lenient as the server's, so only a failure is certain."""

from __future__ import annotations

import re

_DATE = r"\d{4}-\d\d-\d\d"
_OCTET = r"0*(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_IPV4 = rf"(?:[0-9a-f:]*:)?(?:{_OCTET}\.){{3}}{_OCTET}"
_IPV6 = r"(?:[0-9a-f:]*::|(?:[0-9a-f]+:){6})[0-9a-f:.]*"
_UUID = (r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", "a UUID")

_FORMATS = {
    "byte": (r"(?:[a-z0-9+/]{4})*(?:[a-z0-9+/]{2}==|[a-z0-9+/]{3}=)?", "base64 text"),
    "cidr": (rf"(?:{_IPV4}|{_IPV6})/\d+", "an address range such as 10.0.0.0/8"),
    "date": (_DATE, "a date such as 2030-01-31"),
    "datetime": (
        rf"{_DATE}t\d\d?:\d\d:\d\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)(?:t.*)?",
        "a time such as 2030-01-31T12:00:00Z",
    ),
    "ipv4": (_IPV4, "an IPv4 address"),
    "ipv6": (_IPV6, "an IPv6 address"),
    **dict.fromkeys(("uuid", "uuid3", "uuid4", "uuid5"), _UUID),
}
# The server checks these too, by rules that are not repeated here. It ignores every other format.
_SERVER_ONLY = frozenset(
    {
        *("bsonobjectid", "creditcard", "duration", "email", "hexcolor", "hostname", "isbn", "isbn10", "isbn13"),
        *("k8slongname", "k8sshortname", "mac", "rgbcolor", "ssn", "uri"),
    }
)
_QUANTITY = re.compile(r"[+-]?\d*\.?\d*(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?", re.ASCII)


def expected_instead(name: str, value: str) -> str | None:
    """What the value should be, if it is certainly not of the format."""
    pattern, description = _FORMATS.get(name.replace("-", ""), ("", None))
    if name == "byte":
        value = value.replace("\r", "").replace("\n", "")
    return None if re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE) else description


def is_checked_here(name: str) -> bool:
    return name.replace("-", "") in _FORMATS


def is_server_only(name: str) -> bool:
    return name.replace("-", "") in _SERVER_ONLY


def is_known(name: str) -> bool:
    return name == "password" or is_checked_here(name) or is_server_only(name)


def is_quantity(value: str) -> bool:
    return bool(value.strip() and _QUANTITY.fullmatch(value.strip()))
