"""Where the cluster is and who we are: the task's options, then K8S_AUTH_*, then a kubeconfig or the Pod's account."""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._core.errors import KubeplanError
from .._core.values import Json, digest
from .credentials import Credentials, Login, basic_login, bearer_login, read_text
from .kubeconfig import Context, load_context

SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"

# Each option's variables, less their K8S_AUTH_ prefix.
_VARIABLES = {
    "kubeconfig": ["KUBECONFIG"],
    "context": ["CONTEXT"],
    "host": ["HOST"],
    "api_key": ["API_KEY"],
    "username": ["USERNAME"],
    "password": ["PASSWORD"],
    "validate_certs": ["VERIFY_SSL", "VALIDATE_CERTS"],
    "ca_cert": ["SSL_CA_CERT", "CA_CERT"],
    "client_cert": ["CERT_FILE", "CLIENT_CERT"],
    "client_key": ["KEY_FILE", "CLIENT_KEY"],
    "proxy": ["PROXY"],
    "no_proxy": ["NO_PROXY"],
    "persist_config": ["PERSIST_CONFIG"],
    "impersonate_user": ["IMPERSONATE_USER"],
    "impersonate_groups": ["IMPERSONATE_GROUPS"],
}
_PROXY_HEADERS = ("proxy_basic_auth", "basic_auth", "user_agent")
_TRUTH = {word: word in ("true", "yes", "on", "1") for word in ("true", "yes", "on", "1", "false", "no", "off", "0")}


@dataclass
class Settings:
    server: str
    credentials: Credentials
    namespace: str = "default"
    verify: bool = True
    ca_pem: str | None = None
    tls_server_name: str | None = None
    proxy: str | None = None
    no_proxy: str = ""
    proxy_headers: dict[str, str] = field(default_factory=dict)
    impersonation: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def cache_key(self) -> str:
        return digest([self.server, self.ca_pem, self.credentials.identity, self.impersonation])[:32]


def load_settings(options: Mapping[str, Any], environ: Mapping[str, str]) -> Settings:
    given = _with_variables(options, environ)
    explicit = _explicit_credentials(given)
    self_sufficient = given["host"] and explicit and not (given["kubeconfig"] or given["context"])
    context = Context() if self_sufficient else _ambient_context(given, environ)
    server = (given["host"] or context.server or "").strip().rstrip("/")
    if not server:
        raise KubeplanError(
            "No cluster is configured. Set kubeconfig, or host and api_key (or K8S_AUTH_KUBECONFIG, KUBECONFIG, "
            "or K8S_AUTH_HOST and K8S_AUTH_API_KEY). There is no ~/.kube/config, and this is not a Pod."
        )
    groups = given["impersonate_groups"] or []
    impersonation = [("Impersonate-User", given["impersonate_user"])] if given["impersonate_user"] else []
    impersonation += [
        ("Impersonate-Group", g.strip()) for g in (groups.split(",") if isinstance(groups, str) else groups)
    ]
    proxy_headers = {
        name: (options.get("proxy_headers") or {}).get(name) or environ.get(f"K8S_AUTH_PROXY_HEADERS_{name.upper()}")
        for name in _PROXY_HEADERS
    }
    settings = Settings(
        server=server if "://" in server else f"https://{server}",
        credentials=explicit or context.credentials(),
        namespace=context.namespace or "default",
        verify=context.verify if given["validate_certs"] is None else given["validate_certs"],
        ca_pem=_pem("ca_cert", given["ca_cert"]) or context.ca_pem(),
        tls_server_name=context.tls_server_name,
        proxy=given["proxy"] or context.proxy,
        no_proxy=given["no_proxy"] or "",
        proxy_headers={name: value for name, value in proxy_headers.items() if value},
        impersonation=impersonation or context.impersonation,
    )
    if given["validate_certs"] is False and options.get("validate_certs") is None:
        settings.warnings.append(
            "K8S_AUTH_VERIFY_SSL turns TLS verification off, so the server's certificate is not checked. "
            "In AWX, tick Verify SSL on the credential and give it the cluster's CA."
        )
    return settings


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


def _with_variables(options: Mapping[str, Any], environ: Mapping[str, str]) -> Json:
    given = {}
    for option, suffixes in _VARIABLES.items():
        value = options.get(option)
        variable = next((f"K8S_AUTH_{suffix}" for suffix in suffixes if environ.get(f"K8S_AUTH_{suffix}")), None)
        if value in (None, "") and variable:
            value = environ[variable]
            if option in ("validate_certs", "persist_config"):
                if value.strip().lower() not in _TRUTH:
                    raise KubeplanError(f"{variable} must be true or false.")
                value = _TRUTH[value.strip().lower()]
        given[option] = value
    return given


def _explicit_credentials(given: Json) -> Credentials | None:
    certificate = _pem("client_cert", given["client_cert"])
    key = _pem("client_key", given["client_key"])
    if key and not certificate:
        raise KubeplanError("client_key needs client_cert too.")
    if given["api_key"]:
        login = bearer_login(given["api_key"])
    elif given["username"] and given["password"]:
        login = basic_login(given["username"], given["password"])
    elif certificate:
        login = Login()
    else:
        return None
    login = login._replace(certificate=certificate, key=key)
    return Credentials(lambda: login, identity=[given["api_key"], given["username"], certificate])


def _pem(option: str, value: str | None) -> str | None:
    """An option that holds either a path or the content."""
    if not value or "-----BEGIN" in value:
        return value or None
    path = os.path.expanduser(os.path.expandvars(value))
    if not os.path.exists(path):
        # What is neither a path nor PEM may still be a key, so it is not quoted.
        shown = f" {path}" if len(path) < 200 and option != "client_key" else ""
        raise KubeplanError(f"{option}: no such file{shown}. Give a path, or the PEM text itself.")
    return read_text(path, option)


def _ambient_context(given: Json, environ: Mapping[str, str]) -> Context:
    kubeconfig = given["kubeconfig"] or environ.get("KUBECONFIG")
    default = os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".kube", "config")
    if kubeconfig or os.path.exists(default):
        return load_context(kubeconfig or default, given["context"], environ, bool(given["persist_config"]))
    if given["context"]:
        raise KubeplanError(f"context {given['context']} needs a kubeconfig, and none is configured. Set kubeconfig.")
    host, port = environ.get("KUBERNETES_SERVICE_HOST"), environ.get("KUBERNETES_SERVICE_PORT")
    if not (host and port and os.path.exists(f"{SERVICE_ACCOUNT_FOLDER}/token")):
        return Context()
    namespace_file = f"{SERVICE_ACCOUNT_FOLDER}/namespace"
    return Context(
        cluster={
            "server": f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}",
            "certificate-authority": f"{SERVICE_ACCOUNT_FOLDER}/ca.crt",
        },
        user={"tokenFile": f"{SERVICE_ACCOUNT_FOLDER}/token"},
        namespace=read_text(namespace_file, "namespace").strip() if os.path.exists(namespace_file) else None,
    )
