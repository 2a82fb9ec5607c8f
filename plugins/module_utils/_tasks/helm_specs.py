"""The argument specs of helm_managed and helm_info, and the checks that a spec cannot express."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

from .._core.errors import KubeplanError
from .._core.values import Json
from .chart_source import CHART_LOGIN_SPEC
from .specs import CONNECTION_SPEC, MANAGED_SPEC, PIPELINE_SPEC

DEFAULT_TIMEOUT_SECONDS = 300
# What a timeout of zero stands for: a year.
_NO_TIME_LIMIT = 365 * 24 * 3600
_DEFAULT_HISTORY_MAX = 10

_TEXT = {"type": "str"}
_TEXTS = {"type": "list", "elements": "str"}
_OFF = {"type": "bool", "default": False}
_RELEASE_NAME = re.compile(r"(?=.{1,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_HELM_VARIABLES = {
    "HELM_KUBECONTEXT": "context",
    "HELM_KUBEAPISERVER": "host",
    "HELM_KUBETOKEN": "api_key",
    "HELM_KUBEASUSER": "impersonate_user",
}
_DURATION_PART = r"(\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h)"
_UNIT_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}

_RELEASE_SPEC: Json = {
    **CONNECTION_SPEC,
    "kubeconfig": {**CONNECTION_SPEC["kubeconfig"], "aliases": ["kubeconfig_path"]},
    "context": {**CONNECTION_SPEC["context"], "aliases": ["kube_context"]},
    "binary_path": _TEXT,
    "release_name": {**_TEXT, "required": True, "aliases": ["name"]},
    "release_namespace": {**_TEXT, "required": True, "aliases": ["namespace"]},
    "sensitive_values": _TEXTS,
    "reveal_secrets": _OFF,
}

HELM_INFO_SPEC: Json = {
    **_RELEASE_SPEC,
    "release_state": {
        **_TEXTS,
        "default": [],
        "choices": ["all", "deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling"],
    },
    "get_all_values": _OFF,
    "sensitive_fields": _TEXTS,
}

HELM_SPEC: Json = {
    **PIPELINE_SPEC,
    **_RELEASE_SPEC,
    "release_state": {**_TEXT, "default": "present", "choices": ["present", "absent"], "aliases": ["state"]},
    "revision": {"type": "int"},
    "create_namespace": _OFF,
    "purge": {"type": "bool", "default": True},
    "replace": _OFF,
    "history_max": {"type": "int"},
    "take_ownership": _OFF,
    "chart_ref": _TEXT,
    "chart_repo_url": _TEXT,
    "chart_version": _TEXT,
    **CHART_LOGIN_SPEC,
    "remote_src": _OFF,
    "dependency_update": {**_OFF, "aliases": ["dep_up"]},
    "update_repo_cache": _OFF,
    "insecure_skip_tls_verify": {**_OFF, "aliases": ["skip_tls_certs_check"]},
    "plain_http": _OFF,
    "post_renderer": _TEXT,
    "skip_crds": _OFF,
    "kube_version": _TEXT,
    "skip_schema_validation": _OFF,
    "validate": MANAGED_SPEC["validate"],
    "values_files": {**_TEXTS, "default": []},
    "release_values": {"type": "dict", "default": {}, "aliases": ["values"]},
    "set_values": {
        "type": "list",
        "elements": "dict",
        "options": {
            "value": {**_TEXT, "required": True},
            "value_type": {**_TEXT, "default": "raw", "choices": ["raw", "string", "json", "file"]},
        },
    },
    "reset_values": {"type": "bool", "default": True},
    "reuse_values": {"type": "bool"},
    "reset_then_reuse_values": _OFF,
    "disable_hook": _OFF,
    "force": _OFF,
    "force_conflicts": _OFF,
    "server_side": {**_TEXT, "choices": ["auto", "true", "false"]},
    "atomic": _OFF,
    "wait": _OFF,
    "wait_timeout": _TEXT,
    "timeout": _TEXT,
}


def check_release(params: Json, environ: Mapping[str, str]) -> None:
    if not _RELEASE_NAME.fullmatch(params["release_name"] or ""):
        raise KubeplanError("release_name takes 1 to 53 lower-case letters, digits, - and .")
    if not _NAMESPACE.fullmatch(params["release_namespace"] or ""):
        raise KubeplanError("release_namespace takes 1 to 63 lower-case letters, digits and -.")
    if environ.get("HELM_DRIVER", "") not in ("", "secret", "secrets"):
        raise KubeplanError("HELM_DRIVER names another store, and only releases in Secrets are supported. Unset it.")
    # To pass over one of these in silence could mean another cluster, or another account.
    for variable, option in _HELM_VARIABLES.items():
        if environ.get(variable) and not (params[option] or environ.get(f"K8S_AUTH_{option.upper()}")):
            raise KubeplanError(f"{variable} is set, and has no effect here. Give the option {option}, or unset it.")


def check_combinations(params: Json) -> None:
    present, revision = params["release_state"] == "present", params["revision"]
    named = [params["chart_ref"] or "-", *(params["values_files"] or ())]
    faults = [
        (present and revision is None and not params["chart_ref"], "Give chart_ref, or revision to go back to one."),
        (revision is not None and not present, "revision has no meaning with release_state: absent. Remove one."),
        (revision is not None and revision < 1, "revision is the number of a stored revision, from 1."),
        ((params["history_max"] or 0) < 0, "history_max may not be negative. 0 keeps every revision."),
        (params["timeout"] and params["wait_timeout"], "parameters are mutually exclusive: wait_timeout|timeout"),
        (
            not all(name and "\n" not in name for name in named),
            "chart_ref and values_files take names, none empty. Give values themselves as release_values.",
        ),
    ]
    for is_fault, message in faults:
        if is_fault:
            raise KubeplanError(message)


def timeout_seconds(params: Json) -> int:
    option = "timeout" if params["timeout"] else "wait_timeout"
    text = (params[option] or str(DEFAULT_TIMEOUT_SECONDS)).strip()
    text += "s" if text.isdecimal() else ""
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        raise KubeplanError(f"{option} takes a duration such as 90s, 10m or 1h30m.")
    seconds = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))
    return math.ceil(seconds) or _NO_TIME_LIMIT


def history_max(params: Json, environ: Mapping[str, str]) -> int:
    """As helm does, it passes over a variable that holds no number, and keeps all for a negative one."""
    if params["history_max"] is not None:
        return int(params["history_max"])
    text = environ.get("HELM_MAX_HISTORY", "")
    return max(int(text), 0) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else _DEFAULT_HISTORY_MAX
