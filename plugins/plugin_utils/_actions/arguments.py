"""Validates a task's arguments as a module would, without making each task pay for all the options."""

from __future__ import annotations

import re

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.errors import UnsupportedError

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.values import Json

# Where Ansible's messages quote the value, which may be a secret that was given to the wrong option.
_QUOTES = (
    (r"(unable to convert to [\w.]+).*", r"\1"),
    (r"(?:, got: |\. Got no match for: ).*?( found in [\w >-]+)?\Z", r"\1"),
    (r"^Value .* in the (sub parameter field )", r"The value of the \1"),
)


def validated(arguments: Json, spec: Json, module_name: str) -> Json:
    """A value for each option of the spec, under its main name."""
    main_names = {alias: name for name, option in spec.items() for alias in (name, *option.get("aliases", ()))}
    given = {main_names.get(name) for name in arguments}
    # The error for an unknown option lists all the known ones.
    relevant = spec if None in given else {n: o for n, o in spec.items() if n in given or o.get("required")}
    raw = {alias for alias, name in main_names.items() if spec[name]["type"] == "raw"}
    # Ansible's validator would copy a large definition several times, so it gets the option's name instead.
    labels = {name: None if value is None else name for name, value in arguments.items() if name in raw}
    outcome = ArgumentSpecValidator(relevant).validate({**arguments, **labels})
    if outcome.error_messages:
        unsupported = isinstance(outcome.errors[0], UnsupportedError)
        lead = f"Unsupported parameters for ({module_name}) module: " if unsupported else ""
        raise KubeplanError(lead + without_values(outcome.errors.msg))
    params = {name: outcome.validated_parameters.get(name, option.get("default")) for name, option in spec.items()}
    return {name: arguments.get(value) if name in raw else value for name, value in params.items()}


def null_options(arguments: Json, spec: Json) -> list[str]:
    """The main names of the options that are given, but as null: an empty variable, not a choice to leave them out.

    A field of a list's entry is named like `allow[0].name`.
    """
    given = {name: [arguments[n] for n in (name, *spec[name].get("aliases", ())) if n in arguments] for name in spec}
    null = [name for name, values in given.items() if values and all(value is None for value in values)]
    for name, values in given.items():
        if values and values[-1] and "options" in spec[name] and spec[name]["type"] == "list":
            for index, entry in enumerate(values[-1] if isinstance(values[-1], list) else ()):
                fields = null_options(entry, spec[name]["options"]) if isinstance(entry, dict) else ()
                null += [f"{name}[{index}].{field}" for field in fields]
    return null


def without_values(message: str) -> str:
    for pattern, replacement in _QUOTES:
        message = re.sub(pattern, replacement, message, count=1, flags=re.S)
    return message
