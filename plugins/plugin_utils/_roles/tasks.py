"""From a role's variables to the options of its k8s_managed task."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import did_you_mean
from ...module_utils._core.libraries import yaml
from ...module_utils._core.values import Json
from .account import account
from .certificate import certificate
from .issuer import issuer
from .release import release
from .tenant import tenant
from .variables import Findings, Variables

_BUILDERS: dict[str, Callable[..., Json]] = {
    "automation_account": account,
    "cert_manager": release,
    "cert_manager_certificate": certificate,
    "cert_manager_issuer": issuer,
    "tenant_namespace": tenant,
}
_ROLES_FOLDER = Path(__file__).parents[3] / "roles"


class Role:
    """Its meta/argument_specs.yml is the one list of its variables and their defaults."""

    def __init__(self, name: str) -> None:
        self._name = name
        text = (_ROLES_FOLDER / name / "meta" / "argument_specs.yml").read_text(encoding="utf-8")
        specs = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.options: Json = specs["argument_specs"]["main"]["options"]

    def task(self, given: Json, **facts: Any) -> Json:
        """With `objects`, which may hold secrets, and with `problems` and `warnings`, which do not."""
        prefix, findings = f"{self._name}_", Findings()
        values = {
            name[len(prefix) :]: option.get("default") if given.get(name) is None else given[name]
            for name, option in self.options.items()
        }
        if values["expect_plan"] is None:
            values["expect_plan"] = given.get("kubeplan_plans")
        variables = Variables(values, prefix, findings)
        state = variables.text("state")
        task = {
            "state": state,
            "adopt": variables.flag("adopt"),
            "wait": variables.flag("wait"),
            "wait_timeout": variables.number("wait_timeout") or 0,
            **_BUILDERS[self._name](variables, state == "present", **facts),
        }
        if "expect_plan" in variables:
            task["expect_plan"] = variables.texts("expect_plan")
        return {**task, "problems": list(dict.fromkeys(findings.problems)), "warnings": findings.warnings}

    def misspellings(self, names: Iterable[str]) -> list[str]:
        """Only near misses: a playbook may have variables of its own that begin with a role's name."""
        prefix = f"{self._name}_"
        known = [name[len(prefix) :] for name in self.options]
        others = tuple(f"{role}_" for role in _BUILDERS if role.startswith(prefix))
        strays = [name for name in names if name.startswith(prefix) and not name.startswith(others)]
        guesses = {name: did_you_mean(name[len(prefix) :], known) for name in strays if name not in self.options}
        return [
            f"{name} is not a variable of the role, and is ignored." + guess.replace("mean ", f"mean {prefix}")
            for name, guess in guesses.items()
            if guess
        ]
