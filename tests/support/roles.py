"""Two ways to use a role: as a task of a playbook, and, much faster, as the options that it gives the engine."""

from __future__ import annotations

from typing import Any

from ansible_collections.kubeplan.core.plugins.plugin_utils._roles.tasks import Role

Json = dict[str, Any]


def role(role_name: str, /, **variables: Any) -> Json:
    prefixed = {f"{role_name}_{name}": value for name, value in variables.items()}
    return {"ansible.builtin.include_role": {"name": f"kubeplan.core.{role_name}"}, "vars": prefixed}


def built(role_name: str, /, **variables: Any) -> Json:
    return Role(role_name).task(role(role_name, **variables)["vars"])


def engine_options(role_name: str, /, **variables: Any) -> Json:
    task = built(role_name, **variables)
    assert not task["problems"]
    bundle = {"bundle": task["bundle"], "namespace": task["namespace"], "prune": True} if "bundle" in task else {}
    return {"definition": task["objects"], **bundle}
