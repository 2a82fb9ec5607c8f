"""Argument specs, shared by the modules and their action plugins."""

from __future__ import annotations

from .._cluster.client import DEFAULT_CONCURRENCY, DEFAULT_REQUEST_TIMEOUT
from .._core.values import Json

_TEXT = {"type": "str"}
_TEXTS = {"type": "list", "elements": "str"}
_OFF = {"type": "bool", "default": False}
_PRIVATE_TEXT = {"type": "str", "no_log": True}

CONNECTION_SPEC: Json = {
    "kubeconfig": {"type": "raw"},
    "context": _TEXT,
    "host": _TEXT,
    "api_key": _PRIVATE_TEXT,
    "username": _TEXT,
    "password": _PRIVATE_TEXT,
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {**_TEXT, "aliases": ["ssl_ca_cert"]},
    "client_cert": {**_TEXT, "aliases": ["cert_file"]},
    "client_key": {**_PRIVATE_TEXT, "aliases": ["key_file"]},
    "proxy": _TEXT,
    "no_proxy": _TEXT,
    "proxy_headers": {
        "type": "dict",
        "options": {"proxy_basic_auth": _PRIVATE_TEXT, "basic_auth": _PRIVATE_TEXT, "user_agent": _TEXT},
    },
    "compat": {**_TEXT, "choices": ["kubernetes.core"]},
    "persist_config": {"type": "bool"},
    "impersonate_user": _TEXT,
    "impersonate_groups": _TEXTS,
    "concurrency": {"type": "int", "default": DEFAULT_CONCURRENCY},
    "request_timeout": {"type": "float", "default": DEFAULT_REQUEST_TIMEOUT},
}

_SELECTION_SPEC: Json = {
    "api_version": {**_TEXT, "aliases": ["api", "version"]},
    "kind": _TEXT,
    "name": _TEXT,
    "namespace": _TEXT,
    "label_selectors": _TEXTS,
    "hidden_fields": _TEXTS,
    "sensitive_fields": _TEXTS,
}

_WAIT_SPEC: Json = {
    "wait": _OFF,
    "wait_sleep": {"type": "int", "default": 5},
    "wait_timeout": {"type": "int", "default": 120},
    "wait_condition": {
        "type": "dict",
        "options": {
            "type": _TEXT,
            "status": {**_TEXT, "default": "True", "choices": ["True", "False", "Unknown"]},
            "reason": _TEXT,
        },
    },
}

INFO_SPEC: Json = {
    **CONNECTION_SPEC,
    **_SELECTION_SPEC,
    **_WAIT_SPEC,
    "kind": {**_TEXT, "required": True},
    "field_selectors": _TEXTS,
    "wait_rules": {"type": "list", "elements": "dict"},
    "reveal_secrets": {"type": "bool", "default": True},
}

# How every input is planned, reviewed and rolled out, be it manifests or a chart.
PIPELINE_SPEC: Json = {
    "sensitive_fields": _TEXTS,
    "undeclared": {**_TEXT, "default": "remove", "choices": ["remove", "keep"]},
    "hand_managers": _TEXTS,
    "ignore_fields": _TEXTS,
    "conflicts": {**_TEXT, "choices": ["take", "yield", "fail"]},
    "field_manager": {**_TEXT, "default": "kubeplan"},
    "on_immutable": {**_TEXT, "default": "fail", "choices": ["fail", "replace", "replace_with_data_loss"]},
    "prune_data": _OFF,
    "expect_plan": {**_TEXTS, "aliases": ["role_expect_plan"]},
    "expect_report": _TEXT,
    "deny": _TEXTS,
    "allow": {
        "type": "list",
        "elements": "dict",
        "options": dict.fromkeys(("rule", "kind", "namespace", "name"), _TEXT),
    },
    "unreadable": {**_TEXT, "default": "fail", "choices": ["fail", "skip"]},
    "on_failure": {**_TEXT, "default": "stop", "choices": ["stop", "rollback"]},
    "lock_timeout": {"type": "int", "default": 300},
    "restart_on_change": _OFF,
    "wait_rules": {"type": "list", "elements": "dict"},
}

MANAGED_SPEC: Json = {
    **PIPELINE_SPEC,
    "kustomize": _TEXT,
    **CONNECTION_SPEC,
    **_SELECTION_SPEC,
    **_WAIT_SPEC,
    "resource_definition": {"type": "raw", "aliases": ["definition", "inline"]},
    "src": {"type": "raw"},
    "remote_src": _OFF,
    "template": {"type": "raw"},
    "set": {"type": "dict"},
    "generate_name": _TEXT,
    "append_hash": _OFF,
    "state": {**_TEXT, "default": "present", "choices": ["present", "absent", "patched", "released"]},
    "json_patch": {"type": "list", "elements": "dict"},
    "adopt": _OFF,
    "bundle": _TEXT,
    "prune": _OFF,
    "apply": {"type": "bool"},
    "server_side_apply": {
        "type": "dict",
        "options": {"field_manager": {**_TEXT, "required": True}, "force_conflicts": _OFF},
    },
    "merge_type": {**_TEXTS, "choices": ["merge", "strategic-merge"]},
    "force": _OFF,
    "continue_on_error": _OFF,
    "validate": {
        "type": "dict",
        "options": {"fail_on_error": {"type": "bool"}, "strict": {"type": "bool", "default": True}, "version": _TEXT},
    },
    "delete_all": {**_OFF, "aliases": ["all"]},
    "delete_options": {
        "type": "dict",
        "options": {
            "propagationPolicy": {**_TEXT, "choices": ["Foreground", "Background", "Orphan"]},
            "gracePeriodSeconds": {"type": "int"},
            "preconditions": {"type": "dict", "options": {"resourceVersion": _TEXT, "uid": _TEXT}},
        },
    },
    # These two have no default here, so that `compat` can tell whether the task sets them.
    "reveal_secrets": {"type": "bool"},
    "diff_format": {**_TEXT, "choices": ["plan", "objects"]},
    "return_objects": {**_TEXT, "default": "auto", "choices": ["auto", "always", "never"]},
}
