"""The role cert_manager_certificate."""

from __future__ import annotations

import ipaddress
import re

from ...module_utils._core.values import Json
from ...module_utils._merge.merging import json_merge
from .manifests import CERT_MANAGER, filled, labelled, manifest
from .variables import Variables

_HOST = re.compile(r"(\*\.)?([\w-]{1,63}\.)*[\w-]{1,63}", re.ASCII)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d+(?:\.\d+)?)([hms])"
_DEFAULT_DURATION = "2160h"
_IDENTITIES = {"dnsNames", "commonName", "ipAddresses", "uris", "emailAddresses", "otherNames", "literalSubject"}
_KEY_SIZES = {"RSA": (2048, 3072, 4096, 8192), "ECDSA": (256, 384, 521)}


def certificate(variables: Variables, present: bool) -> Json:
    name = variables.name("name", "the Certificate's name")
    namespace = variables.namespace("namespace", "the namespace whose Pods or Ingresses use the certificate")
    secret = variables.name("secret_name") or f"{name}-tls"
    main = manifest(CERT_MANAGER, "Certificate", name, namespace)
    if present:
        return {"objects": [labelled({**main, "spec": _spec(variables, secret)}, variables)]}
    secret = variables.mapping("spec").get("secretName") or secret
    return {
        "objects": [main, manifest("v1", "Secret", secret, namespace)] if variables.flag("delete_secret") else [main]
    }


def duration(variables: Variables, key: str) -> str:
    """In Go's notation, which has no days."""
    text = variables.text(key)
    if re.fullmatch(r"[0-9]+d", text):
        return f"{int(text[:-1]) * 24}h"
    if text and not re.fullmatch(f"({_SPAN})+", text):
        variables.complain(key, f"is {text!r}. Give a duration such as 2160h, 1h30m or 90d.")
        return ""
    return text


def _spec(variables: Variables, secret: str) -> Json:
    template = variables.section("secret_template", "labels annotations")
    spec = filled(
        secretName=secret,
        issuerRef=_issuer(variables),
        commonName=variables.text("common_name"),
        dnsNames=variables.texts("dns_names"),
        ipAddresses=variables.texts("ip_addresses"),
        uris=variables.texts("uris"),
        emailAddresses=variables.texts("email_addresses"),
        usages=variables.texts("usages"),
        isCA=variables.flag("is_ca"),
        privateKey=_private_key(variables),
        secretTemplate=filled(labels=template.labels("labels"), annotations=template.labels("annotations")),
        **_lifetime(variables),
    )
    _check_identities(variables, spec)
    spec = json_merge(spec, variables.mapping("spec"))
    if not _IDENTITIES & set(spec):
        variables.complain("dns_names", "is empty. Give a name, or set the common name, an IP address or a URI.")
    return spec


def _issuer(variables: Variables) -> Json:
    group = variables.text("issuer_group")
    kinds = ("ClusterIssuer", "Issuer") if group == "cert-manager.io" else ()
    name = variables.text("issuer", "the name of a ClusterIssuer or an Issuer")
    return filled(group=group, kind=variables.text("issuer_kind", choices=kinds), name=name)


def _check_identities(variables: Variables, spec: Json) -> None:
    for host in spec.get("dnsNames", ()):
        if not _HOST.fullmatch(host):
            remedy = "Give host names in ASCII, with no scheme or port, and * only as the whole first label."
            variables.complain("dns_names", f"holds {host!r}. {remedy}")
    for address in spec.get("ipAddresses", ()):
        try:
            ipaddress.ip_address(address)
        except ValueError:
            variables.complain("ip_addresses", f"holds {address!r}. Give IPv4 or IPv6 addresses, with no mask.")
    if len(spec.get("commonName", "").encode()) > 64:
        variables.complain("common_name", "is longer than 64 bytes. Leave it out: clients check the DNS names.")


def _lifetime(variables: Variables) -> Json:
    def seconds(text: str) -> float:
        return sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_SPAN, text))

    total, renewal = duration(variables, "duration"), duration(variables, "renew_before")
    longest = total or _DEFAULT_DURATION
    if seconds(longest) < seconds("1h"):
        variables.complain("duration", "must be 1h or more.")
    if renewal and not seconds("5m") <= seconds(renewal) < seconds(longest):
        variables.complain("renew_before", f"must be 5m or more, and less than the duration, {longest}.")
    return {"duration": total, "renewBefore": renewal}


def _private_key(variables: Variables) -> Json:
    key = variables.section("private_key", "algorithm size encoding rotation_policy")
    algorithm, size = key.text("algorithm", choices=("RSA", "ECDSA", "Ed25519")), key.number("size")
    sizes = _KEY_SIZES.get(algorithm or "RSA")
    if size and sizes and size not in sizes:
        key.complain("size", f"must be one of {', '.join(map(str, sizes))} for {algorithm or 'RSA'}.")
    return filled(
        algorithm=algorithm,
        size=size,
        encoding=key.text("encoding", choices=("PKCS1", "PKCS8")),
        rotationPolicy=key.text("rotation_policy", choices=("Always", "Never")),
    )
