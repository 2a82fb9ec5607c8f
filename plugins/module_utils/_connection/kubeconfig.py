"""Reads kubeconfigs as kubectl does: merged in order, the first to name something winning."""

from __future__ import annotations

import base64
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from .._core.errors import KubeplanError, did_you_mean
from .._core.libraries import yaml
from .._core.values import Json, dig, without
from .._manifests.reader import yaml_loader
from .credentials import Credentials, Login, basic_login, bearer_login, exec_login, no_such_file, read_text
from .kept_logins import KEPT_LOGINS

BASE64_HINT = "Content in base64 needs the b64decode filter first."

_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_COLLECTIONS = {"as-groups": list, "as-user-extra": dict, "auth-provider": dict, "exec": dict, "extensions": list}
_TEXT_FIELDS = (*_FILE_FIELDS, "server", "proxy-url", "tls-server-name", "namespace", "token", "username", "password")
_EXEC_EXTENSION = "client.authentication.k8s.io/exec"


@dataclass
class Context:
    """One context's cluster and user entries, with their file paths made absolute."""

    cluster: Json = field(default_factory=dict)
    user: Json = field(default_factory=dict)
    namespace: str | None = None
    environ: Mapping[str, str] = field(default_factory=dict)
    provider_login: Callable[[], Login] = Login
    _from_plugin: Login | None = field(default=None, init=False, repr=False)

    @property
    def verify(self) -> bool:
        """A CA that is named is checked. kubectl refuses one beside insecure-skip-tls-verify."""
        names_ca = self.cluster.get("certificate-authority") or self.cluster.get("certificate-authority-data")
        return bool(names_ca) or self.cluster.get("insecure-skip-tls-verify") not in (True, "true")

    @property
    def impersonation(self) -> list[tuple[str, str]]:
        single = [("Impersonate-User", self.user.get("as")), ("Impersonate-Uid", self.user.get("as-uid"))]
        groups = [("Impersonate-Group", group) for group in self.user.get("as-groups") or []]
        extras = [
            (f"Impersonate-Extra-{quote(str(key), safe='')}", value)
            for key, values in (self.user.get("as-user-extra") or {}).items()
            for value in (values if isinstance(values, list) else [values])
        ]
        return [(header, str(value)) for header, value in single + groups + extras if value]

    def ca_pem(self) -> str | None:
        return _data_or_file(self.cluster, "certificate-authority")

    def credentials(self) -> Credentials:
        return Credentials(self._login, identity=without(self.user, "password", "client-key-data"))

    def _login(self) -> Login:
        user = self.user
        if user.get("tokenFile") or user.get("token"):
            login = bearer_login(self._token())
        elif user.get("exec"):
            login = self._plugin_login()
        elif user.get("auth-provider"):
            login = self.provider_login()
        elif user.get("username"):
            login = basic_login(user["username"], user.get("password", ""))
        else:
            login = Login()
        if login.certificate:
            return login
        return login._replace(
            certificate=_data_or_file(user, "client-certificate"), key=_data_or_file(user, "client-key")
        )

    def _plugin_login(self) -> Login:
        """A task asks a second time only when the server has refused what it got."""
        arguments = self.user["exec"], self._cluster_for_plugin(), dict(self.environ)
        self._from_plugin = KEPT_LOGINS.get(arguments, lambda: exec_login(*arguments), refused=self._from_plugin)
        return self._from_plugin

    def _token(self) -> str:
        """The file's, which is the fresher one, unless it cannot be read or is empty."""
        token, path = self.user.get("token") or "", self.user.get("tokenFile")
        try:
            token = (read_text(path, "kubeconfig: tokenFile").strip() if path else "") or token
        except KubeplanError:
            if not token:
                raise
        if not token:
            raise KubeplanError(f"kubeconfig: the tokenFile {path} is empty. Log in again.")
        return str(token)

    def _cluster_for_plugin(self) -> Json:
        cluster = without(self.cluster, "extensions", "certificate-authority")
        if ca_pem := self.ca_pem():
            cluster["certificate-authority-data"] = base64.b64encode(ca_pem.encode()).decode()
        for extension in self.cluster.get("extensions") or []:
            if dig(extension, "name") == _EXEC_EXTENSION:
                cluster["config"] = extension.get("extension")
        return cluster


def _data_or_file(entry: Json, name: str) -> str | None:
    if entry.get(f"{name}-data"):
        try:
            return base64.b64decode(entry[f"{name}-data"]).decode()
        except (ValueError, TypeError):
            raise KubeplanError(f"kubeconfig: {name}-data is not PEM text in base64.") from None
    return read_text(entry[name], f"kubeconfig: {name}") if entry.get(name) else None


def is_blank(path: str) -> bool:
    """Whether a file names nothing, as is left by `touch` or by deleting the last context."""
    return not any(config.get(key) for _path, config in _read_configs([path]) for key in ("clusters", "contexts"))


def load_context(kubeconfig: Any, name: str | None, environ: Mapping[str, str], persist: bool = False) -> Context:
    """`kubeconfig` is a dict, its text, a path, several paths in one string, or a list of paths."""
    configs = _read_configs(kubeconfig)
    label = "kubeconfig " + ", ".join(path for path, _config in configs if path)
    chosen = name or next((c["current-context"] for _path, c in configs if c.get("current-context")), None)
    if not chosen:
        raise KubeplanError(f"{label.strip()} has no current-context. Set context.")
    context = _entry(configs, "context", chosen, label, is_option=bool(name))
    return Context(
        cluster=_entry(configs, "cluster", context.get("cluster"), label),
        user=_entry(configs, "user", context["user"], label) if context.get("user") else {},
        namespace=context.get("namespace"),
        environ=environ,
        provider_login=lambda: _provider_login(configs, chosen, persist),
    )


def _read_configs(kubeconfig: Any) -> list[tuple[str, Json]]:
    if isinstance(kubeconfig, dict):
        return [("", kubeconfig)]
    if isinstance(kubeconfig, str) and ("\n" in kubeconfig.strip() or kubeconfig.lstrip().startswith("{")):
        return [("", _parse("kubeconfig", kubeconfig))]
    names = kubeconfig if isinstance(kubeconfig, list) else [kubeconfig]
    if not all(isinstance(name, str) for name in names):
        raise KubeplanError("kubeconfig must be a path, a list of paths, or a kubeconfig as a dict.")
    paths = [os.path.expanduser(path) for name in names for path in name.split(os.pathsep) if path]
    configs = [(p, _parse(f"kubeconfig {p}", read_text(p, "kubeconfig"))) for p in paths if os.path.exists(p)]
    if not configs:
        raise KubeplanError(
            f"kubeconfig (or K8S_AUTH_KUBECONFIG, or KUBECONFIG): {no_such_file(next(iter(paths), ''))}, so no "
            f"cluster is configured. Give a path, or the kubeconfig itself. {BASE64_HINT}"
        )
    return configs


def _parse(label: str, text: str) -> Json:
    try:
        config = json.loads(text)
    except ValueError:
        try:
            config = yaml.load(text, yaml_loader()) or {}
        except (yaml.YAMLError, ValueError) as error:
            # The parser's own message can quote a line, and so a token.
            mark = getattr(error, "problem_mark", None)
            raise KubeplanError(f"{label}: invalid YAML{f' at line {mark.line + 1}' if mark else ''}.") from None
    if not isinstance(config, dict):
        raise KubeplanError(
            f"{label}: not a kubeconfig. Expected a map with clusters, users and contexts. {BASE64_HINT}"
        )
    return config


def _entry(configs: list[tuple[str, Json]], section: str, name: Any, label: str, is_option: bool = False) -> Json:
    names = []
    for path, config in configs:
        items = config.get(f"{section}s")
        for item in items if isinstance(items, list) else []:
            names.append(str(dig(item, "name")))
            if names[-1] == str(name):
                entry = item.get(section)
                return _anchored(_checked(entry if isinstance(entry, dict) else {}, label), os.path.dirname(path))
    known = did_you_mean(str(name), names) or f" It has: {', '.join(names) or 'none'}."
    wanted = "of that name" if is_option else f"named {name}"
    raise KubeplanError(f"{label.strip()} has no {section} {wanted}.{known}")


def _checked(entry: Json, label: str) -> Json:
    for name, kind in _COLLECTIONS.items():
        if entry.get(name) and not isinstance(entry[name], kind):
            raise KubeplanError(f"{label.strip()}: {name} must be a {'list' if kind is list else 'map'}.")
    for name in _TEXT_FIELDS:
        if isinstance(entry.get(name), (dict, list)):
            raise KubeplanError(f"{label.strip()}: {name} must be a string.")
    return {**entry, **{name: str(entry[name]) for name in _TEXT_FIELDS if entry.get(name)}}


def _anchored(entry: Json, folder: str) -> Json:
    """Paths in a kubeconfig are relative to its own folder."""
    files = {name: os.path.join(folder, os.path.expanduser(entry[name])) for name in _FILE_FIELDS if entry.get(name)}
    command = dig(entry, "exec", "command")
    if isinstance(command, str) and os.sep in command:
        return {**entry, **files, "exec": {**entry["exec"], "command": os.path.join(folder, command)}}
    return {**entry, **files}


def _provider_login(configs: list[tuple[str, Json]], context: str, persist: bool) -> Login:
    """An `auth-provider` (OIDC) entry, which the kubernetes client knows how to refresh."""
    from kubernetes import client, config  # noqa: PLC0415 - slow to import, and rarely needed

    configuration = client.Configuration()
    paths = os.pathsep.join(path for path, _config in configs)
    with tempfile.TemporaryDirectory() as folder:
        common = {"context": context, "client_configuration": configuration, "temp_file_path": folder}
        try:
            if paths:
                config.load_kube_config(paths, persist_config=persist, **common)
            else:
                config.load_kube_config_from_dict(configs[0][1], persist_config=False, **common)
        except Exception as error:  # noqa: BLE001 - each provider's library raises its own kinds
            raise KubeplanError(f"The kubeconfig's auth-provider failed: {error}") from None
    if not configuration.api_key:
        raise KubeplanError("The kubeconfig's auth-provider gave no token. Log in again, or use an exec plugin.")
    return bearer_login(next(iter(configuration.api_key.values())))
