"""helm_repository: one entry of helm's own list of repositories."""

from __future__ import annotations

import shlex

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json
from .._helm.program import Helm
from .._helm.repositories import Login, known_repositories, split_login, without_logins
from .._pipeline.run import Run
from .chart_source import note_repository, planned_repositories
from .helm_specs import HELM_SPEC

_TEXT = {"type": "str"}
_OFF = {"type": "bool", "default": False}

HELM_REPOSITORY_SPEC: Json = {
    # They come with the module_defaults of the group, and mean nothing to a repository.
    **{name: HELM_SPEC[name] for name in ("kubeconfig", "context", "host", "api_key", "ca_cert", "validate_certs")},
    "compat": HELM_SPEC["compat"],
    "binary_path": _TEXT,
    "repo_name": {**_TEXT, "required": True, "aliases": ["name"]},
    "repo_url": {**_TEXT, "aliases": ["url"]},
    "repo_username": {**_TEXT, "aliases": ["username"]},
    "repo_password": {**_TEXT, "no_log": True, "aliases": ["password"]},
    "repo_state": {**_TEXT, "default": "present", "choices": ["present", "absent"], "aliases": ["state"]},
    "pass_credentials": {**_OFF, "no_log": False},
    "force_update": {**_OFF, "aliases": ["force"]},
    "insecure_skip_tls_verify": {**_OFF, "aliases": ["skip_tls_certs_check"]},
}


def manage_repository(params: Json, run: Run) -> Json:
    helm, name = Helm(params["binary_path"], run.environ), params["repo_name"]
    if not name or "/" in name:
        raise KubeplanError("repo_name takes a name without /, such as bitnami.")
    wanted = _entry(params) if params["repo_state"] == "present" else None
    current = known_repositories(helm, planned_repositories(run)).get(name)
    changed = _differs(current, wanted, params["force_update"])
    words = ["repo", "remove", "--", name] if wanted is None else _adding(wanted, params["force_update"])
    result = {"changed": changed, "repo_name": name, "repo_url": wanted and without_logins(wanted["url"])}
    result |= {"command": shlex.join(["helm", *map(without_logins, words)]), "stdout": "", "stderr": ""}
    if changed and run.diff:
        lines = [f"{name}: {without_logins(str(entry.get('url')))}\n" if entry else "" for entry in (current, wanted)]
        result["diff"] = {"before": lines[0], "after": lines[1]}
    if run.check_mode and changed:
        note_repository(run, name, wanted)
    elif changed:
        login = Login(wanted["username"], wanted["password"]) if wanted and wanted["password"] else None
        done = helm.run(words, stdin=login.password.encode() if login else b"")
        if done.status:
            said = without_logins(login.hidden_in(done.complaint()) if login else done.complaint())
            raise KubeplanError(f"The repository {printable(name)} could not be changed: {said}")
        result |= {"stdout": done.stdout.decode(errors="replace"), "stderr": without_logins(done.stderr)}
    return result


def _entry(params: Json) -> Json:
    """As helm writes it in repositories.yaml."""
    if not params["repo_url"]:
        raise KubeplanError("repo_state is present but all of the following are missing: repo_url")
    if bool(params["repo_username"]) != bool(params["repo_password"]):
        raise KubeplanError("parameters are required together: repo_username, repo_password")
    url, in_url = split_login(params["repo_url"].rstrip("/"))
    login = Login(params["repo_username"], params["repo_password"]) if params["repo_username"] else in_url
    return {
        "name": params["repo_name"],
        "url": url,
        **(login or Login("", ""))._asdict(),
        "pass_credentials_all": params["pass_credentials"],
        "insecure_skip_tls_verify": params["insecure_skip_tls_verify"],
    }


def _differs(current: Json | None, wanted: Json | None, is_forced: bool) -> bool:
    """A forced update is always a change, since it fetches the repository's index anew."""
    if is_forced or not (current and wanted):
        return bool(current or wanted)
    url = split_login(str(current.get("url")).rstrip("/"))[0]
    if url != wanted["url"]:
        raise KubeplanError(
            f"Helm already has a repository named {printable(wanted['name'])}, at {without_logins(url)}. "
            "Choose another name, or set force_update: true."
        )
    return False


def _adding(entry: Json, is_forced: bool) -> list[str]:
    flags = {
        f"--username={entry['username']}": entry["username"],
        "--password-stdin": entry["password"],
        "--pass-credentials": entry["pass_credentials_all"],
        "--insecure-skip-tls-verify": entry["insecure_skip_tls_verify"],
        "--force-update": is_forced,
    }
    return ["repo", "add", *(flag for flag, is_on in flags.items() if is_on), "--", entry["name"], entry["url"]]
