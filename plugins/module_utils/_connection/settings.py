"""Where the cluster is and who we are: the task's options, then K8S_AUTH_*, then a kubeconfig or the Pod's account."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from .._core.errors import KubeplanError
from .._core.values import Json, digest
from .addresses import bypasses_proxy, proxy_url, proxy_variable, server_url
from .credentials import Credentials, Login, basic_login, bearer_login, no_such_file, read_text
from .kubeconfig import BASE64_HINT, Context, is_blank, load_context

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
    # The proxy that this server is reached through, after no_proxy.
    proxy: str | None = None
    proxy_headers: dict[str, str] = field(default_factory=dict)
    impersonation: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # For messages: what to call the server, and a sentence on a proxy that kubectl would have used.
    label: str = "the server"
    proxy_hint: str = ""

    @property
    def cache_key(self) -> str:
        return digest([self.server, self.ca_pem, self.credentials.identity, self.impersonation])[:32]


def load_settings(options: Mapping[str, Any], environ: Mapping[str, str]) -> Settings:
    given = _with_variables(options, environ)
    explicit = _explicit_credentials(given)
    self_sufficient = given["host"] and explicit and not (given["kubeconfig"] or given["context"])
    warnings: list[str] = []
    context = Context() if self_sufficient else _ambient_context(given, environ, warnings)
    written = (given["host"] or context.cluster.get("server") or "").strip()
    if not written:
        raise KubeplanError(
            "No cluster is configured. Set kubeconfig, or host and api_key (or K8S_AUTH_KUBECONFIG, KUBECONFIG, "
            "or K8S_AUTH_HOST and K8S_AUTH_API_KEY). There is no ~/.kube/config, and this is not a Pod."
        )
    server = server_url(written)
    address = urlsplit(server)
    # A bare word in host may be a token.
    label = f"{address.scheme}://{address.netloc}" if "://" in written or address.port else "the host that was given"
    for option in () if self_sufficient else ("kubeconfig", "context", "host"):
        if options.get(option) in ("", [], {}):
            warnings.append(f"{option} is empty, so it counts as not given, and the task goes to {label}.")
    proxy_headers = {
        name: (options.get("proxy_headers") or {}).get(name) or environ.get(f"K8S_AUTH_PROXY_HEADERS_{name.upper()}")
        for name in _PROXY_HEADERS
    }
    proxy, proxy_hint = _proxy(server, given, context, environ)
    return Settings(
        server=server,
        credentials=explicit or context.credentials(),
        namespace=context.namespace or "default",
        verify=_verifies(options, given, context, warnings),
        ca_pem=_pem("ca_cert", given["ca_cert"]) or context.ca_pem(),
        tls_server_name=context.cluster.get("tls-server-name"),
        proxy=proxy,
        proxy_headers={name: value for name, value in proxy_headers.items() if value},
        impersonation=_impersonation(given, context),
        warnings=warnings,
        label=label,
        proxy_hint=proxy_hint,
    )


def _verifies(options: Mapping[str, Any], given: Json, context: Context, warnings: list[str]) -> bool:
    """The task's options decide, then their variables, then the kubeconfig. In each, naming a CA means yes."""
    if options.get("validate_certs") is not None:
        if options.get("ca_cert") and not options["validate_certs"]:
            warnings.append("ca_cert is not checked, as validate_certs is false. Remove one of the two.")
        return bool(options["validate_certs"])
    if given["validate_certs"] is False and not options.get("ca_cert"):
        warnings.append(
            "K8S_AUTH_VERIFY_SSL turns TLS verification off, so the server's certificate is not checked. "
            "In AWX, tick Verify SSL on the credential and give it the cluster's CA."
        )
        return False
    return bool(given["validate_certs"] or given["ca_cert"] or context.verify)


def _proxy(server: str, given: Json, context: Context, environ: Mapping[str, str]) -> tuple[str | None, str]:
    """The proxy to use, and a hint if the environment names one that is not used."""
    if bypasses_proxy(server, given["no_proxy"] or ""):
        return None, ""
    if given["proxy"] and given["proxy"] != "environment":
        return proxy_url(given["proxy"], "proxy"), ""
    if named := context.cluster.get("proxy-url"):
        return proxy_url(named, "The kubeconfig's proxy-url"), ""
    if not (variable := proxy_variable(server, environ)):
        return None, ""
    if given["proxy"]:
        return proxy_url(environ[variable], variable), ""
    return None, f" {variable} is set and was not used. To follow it as kubectl does, set proxy: environment."


def _impersonation(given: Json, context: Context) -> list[tuple[str, str]]:
    groups = given["impersonate_groups"] or []
    headers = [("Impersonate-User", given["impersonate_user"])] if given["impersonate_user"] else []
    headers += [("Impersonate-Group", g.strip()) for g in (groups.split(",") if isinstance(groups, str) else groups)]
    headers = headers or context.impersonation
    for header, value in headers:
        if not value.isprintable():
            raise KubeplanError(f"The name for {header} holds a line break or a control character. Remove it.")
    return headers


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
        raise KubeplanError(f"{option}: {no_such_file(path)}. Give a path, or the PEM text itself. {BASE64_HINT}")
    text = read_text(path, option)
    if not text.strip():
        # Counted as not given, it would let the kubeconfig's CA or user take its place.
        raise KubeplanError(f"{option}: the file is empty. Put the PEM text in it, or remove the option.")
    return text


def _ambient_context(given: Json, environ: Mapping[str, str], warnings: list[str]) -> Context:
    """Unlike kubectl, this never goes on to the Pod's own cluster from a kubeconfig that was named and is unusable."""
    kubeconfig = given["kubeconfig"] or environ.get("KUBECONFIG")
    default = os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".kube", "config")
    host, port = environ.get("KUBERNETES_SERVICE_HOST"), environ.get("KUBERNETES_SERVICE_PORT")
    in_pod = host and port and os.path.exists(f"{SERVICE_ACCOUNT_FOLDER}/token")
    if not kubeconfig and os.path.exists(default):
        if in_pod and is_blank(default):
            warnings.append(f"{default} names no cluster, so the Pod's own service account is used.")
        else:
            kubeconfig = default
    if kubeconfig:
        return load_context(kubeconfig, given["context"], environ, bool(given["persist_config"]))
    if given["context"]:
        raise KubeplanError("context needs a kubeconfig, and none is configured. Set kubeconfig.")
    if not in_pod:
        return Context()
    namespace_file = f"{SERVICE_ACCOUNT_FOLDER}/namespace"
    namespace = read_text(namespace_file, "namespace").strip() if os.path.exists(namespace_file) else "default"
    if (environ.get("POD_NAMESPACE") or namespace) != namespace:
        warnings.append(
            f"The default namespace is the service account's, {namespace}. kubectl would take POD_NAMESPACE."
        )
    return Context(
        cluster={
            "server": f"https://[{host}]:{port}" if ":" in str(host) else f"https://{host}:{port}",
            "certificate-authority": f"{SERVICE_ACCOUNT_FOLDER}/ca.crt",
        },
        user={"tokenFile": f"{SERVICE_ACCOUNT_FOLDER}/token"},
        namespace=namespace,
    )
