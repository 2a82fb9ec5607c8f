# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ansible checks a role's variables against its argument spec, but hands them over unconverted. This converts them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ansible.utils.display import Display
from jinja2 import pass_context
from jinja2.runtime import Context
from jinja2.utils import missing

from ..module_utils._core.errors import did_you_mean
from ..module_utils._core.paths import printable
from ..module_utils._core.values import Json
from ..plugin_utils._ansible.plain import plain
from ..plugin_utils._roles.conversion import Converter
from ..plugin_utils._roles.spec import declared_options


@pass_context
def role_arguments(
    context: Context, names: Sequence[str], role_path: str, prefix: str, rules: Json | None = None
) -> Json:
    declared, prefix = declared_options(plain(role_path)), plain(prefix)
    options = {name.removeprefix(prefix): option for name, option in declared.items()}
    if "expect_plan" in options:
        options["expect_plan"] = {**options["expect_plan"], "fallback": "kubeplan_plans"}
    for name, rule in plain(rules or {}).items():
        options[name] = {**options[name], **rule}

    arguments: Json = {"given": [], "problems": {}, "variable": prefix}
    for name, option in options.items():
        value = _value(context, prefix + name)
        if value is None:
            value = _value(context, option["fallback"]) if "fallback" in option else option.get("default")
        converter = Converter()
        arguments[name] = converter.convert(value, option, prefix + name)
        arguments["problems"][name] = "".join(f"{problem}\n" for problem in converter.problems)
        arguments["given"] += [] if value is None else [name]
    # Only near misses: a playbook may have variables of its own that begin with a role's name.
    guesses = {name: did_you_mean(name.removeprefix(prefix), options) for name in plain(names) if name not in declared}
    arguments["warnings"] = [
        f"{name} is not a variable of the role, and is ignored." + guess.replace("mean ", f"mean {prefix}")
        for name, guess in guesses.items()
        if guess
    ]
    return arguments


def _value(context: Context, name: str) -> Any:
    value = context.resolve_or_missing(name)
    return None if value is missing else plain(_without(context.resolve("omit"), {name: value})).get(name)


def _without(omit: object, value: Any) -> Any:
    if isinstance(value, list):
        return [_without(omit, item) for item in value if item != omit]
    if isinstance(value, Mapping):
        return {key: _without(omit, item) for key, item in value.items() if item != omit}
    return value


def role_problems(arguments: Json, only: Sequence[str] | None = None, ignore: Sequence[str] = ()) -> str:
    for warning in plain(arguments["warnings"]):
        Display().warning(printable(warning))
    problems = plain(arguments["problems"])
    checked = [name for name in problems if (only is None or name in only) and name not in ignore]
    return " ".join(line for name in checked for line in problems[name].splitlines())


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"role_arguments": role_arguments, "role_problems": role_problems}
