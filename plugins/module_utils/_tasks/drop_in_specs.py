"""The argument specs of the modules that have kubernetes.core's names."""

from __future__ import annotations

from .._core.values import Json
from .specs import CONNECTION_SPEC, MANAGED_SPEC

REVIEW_OPTIONS = ("deny", "allow", "expect_plan", "expect_report")
WAIT_OPTIONS = ("wait", "wait_condition", "wait_sleep", "wait_timeout")

_TEXT = {"type": "str"}
_REQUIRED = {**_TEXT, "required": True}
_SELECTORS = {"type": "list", "elements": "str"}
_NUMBER = {"type": "int"}
_OFF = {"type": "bool", "default": False}


def _as_in_managed(*names: str) -> Json:
    return {name: MANAGED_SPEC[name] for name in names}


def with_managed_defaults(params: Json, **overrides: object) -> Json:
    """The options of a k8s_managed task, of which the pipeline reads more than these modules offer."""
    return {**{name: option.get("default") for name, option in MANAGED_SPEC.items()}, **params, **overrides}


_PLANNING_SPEC = {**CONNECTION_SPEC, **_as_in_managed(*REVIEW_OPTIONS)}
_OBJECT_SPEC = _as_in_managed("api_version", "kind", "name", "namespace")
_CONTAINER_SPEC = {**_PLANNING_SPEC, "namespace": _REQUIRED, "pod": _REQUIRED, "container": _TEXT}

K8S_SPEC: Json = {**MANAGED_SPEC, "compat": {**MANAGED_SPEC["compat"], "default": "kubernetes.core"}}

SCALE_SPEC: Json = {
    **_PLANNING_SPEC,
    **_OBJECT_SPEC,
    **_as_in_managed("resource_definition", "src", "continue_on_error", "wait_sleep"),
    "label_selectors": _SELECTORS,
    "replicas": {**_NUMBER, "required": True},
    "current_replicas": _NUMBER,
    "resource_version": _TEXT,
    "wait": {"type": "bool", "default": True},
    "wait_timeout": {**_NUMBER, "default": 20},
}

JSON_PATCH_SPEC: Json = {
    **_PLANNING_SPEC,
    **_OBJECT_SPEC,
    **_as_in_managed(*WAIT_OPTIONS, "hidden_fields", "sensitive_fields"),
    "kind": _REQUIRED,
    "name": _REQUIRED,
    "patch": {"type": "list", "elements": "dict", "required": True},
}

TAINT_SPEC: Json = {
    **_PLANNING_SPEC,
    "name": _REQUIRED,
    "state": {**_TEXT, "default": "present", "choices": ["present", "absent"]},
    "replace": _OFF,
    "namespace": _TEXT,
    "taints": {
        "type": "list",
        "elements": "dict",
        "required": True,
        "options": {
            "key": {**_TEXT, "no_log": False},
            "value": _TEXT,
            "effect": {**_TEXT, "choices": ["NoSchedule", "NoExecute", "PreferNoSchedule"]},
            "timeAdded": _TEXT,
        },
    },
}

ROLLBACK_SPEC: Json = {**_PLANNING_SPEC, **_OBJECT_SPEC, "label_selectors": _SELECTORS, "field_selectors": _SELECTORS}

SERVICE_SPEC: Json = {
    **_PLANNING_SPEC,
    **_as_in_managed("resource_definition", "src", "force"),
    "name": _REQUIRED,
    "namespace": _REQUIRED,
    "state": {**_TEXT, "default": "present", "choices": ["present", "absent"]},
    "apply": _OFF,
    "merge_type": {"type": "list", "elements": "str", "choices": ["json", "merge", "strategic-merge"]},
    "type": {**_TEXT, "choices": ["NodePort", "ClusterIP", "LoadBalancer", "ExternalName"]},
    "ports": {"type": "list", "elements": "dict"},
    "selector": {"type": "dict"},
}

DRAIN_SPEC: Json = {
    **_PLANNING_SPEC,
    "name": _REQUIRED,
    "state": {**_TEXT, "default": "drain", "choices": ["cordon", "drain", "uncordon"]},
    "pod_selectors": {"type": "list", "elements": "str", "aliases": ["label_selectors"]},
    "delete_options": {
        "type": "dict",
        "default": {},
        "options": {
            **dict.fromkeys(("force", "ignore_daemonsets", "delete_emptydir_data", "disable_eviction"), _OFF),
            "terminate_grace_period": _NUMBER,
            "wait_timeout": _NUMBER,
            "wait_sleep": {**_NUMBER, "default": 5},
        },
    },
}

EXEC_SPEC: Json = {**_CONTAINER_SPEC, "command": _REQUIRED}

COPY_SPEC: Json = {
    **_CONTAINER_SPEC,
    "state": {**_TEXT, "default": "to_pod", "choices": ["to_pod", "from_pod"]},
    "remote_path": _REQUIRED,
    "local_path": {"type": "path"},
    "content": _TEXT,
    "no_preserve": _OFF,
}

LOG_SPEC: Json = {
    **CONNECTION_SPEC,
    **_OBJECT_SPEC,
    "kind": {**_TEXT, "default": "Pod"},
    "label_selectors": _SELECTORS,
    "container": _TEXT,
    "all_containers": {"type": "bool"},
    "previous": _OFF,
    "since_seconds": _TEXT,
    "tail_lines": _NUMBER,
}

CLUSTER_INFO_SPEC: Json = {**CONNECTION_SPEC, "invalidate_cache": {"type": "bool", "default": True}}
