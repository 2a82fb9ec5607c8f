"""Validating only the given options comes to the same as validating all of them."""

import random

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.export import EXPORT_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import INFO_SPEC, MANAGED_SPEC
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.arguments import (
    null_options,
    validated,
    without_values,
)

VALUES = {
    "str": ["text", 7],
    "path": ["out"],
    "bool": [True, "no", "perhaps"],
    "int": [3, "4", "many"],
    "float": [0.5, "2"],
    "list": [["a"], "a,b", []],
    "dict": [{}, {"unknown": 1}],
    "raw": [{"kind": "ConfigMap"}, "text", ["a"]],
}


def random_arguments(chance, spec):
    arguments = {"nonsense": 1} if chance.random() < 0.05 else {}
    for name, option in spec.items():
        for alias in (name, *option.get("aliases", ())):
            if chance.random() < (0.9 if option.get("required") else 0.06):
                arguments[alias] = chance.choice([None, *option.get("choices", ()), *VALUES[option["type"]]])
    return arguments


@pytest.mark.parametrize("spec", [MANAGED_SPEC, INFO_SPEC, EXPORT_SPEC], ids=["managed", "info", "export"])
def test_the_outcome_is_that_of_ansibles_validator(spec):
    accepted = 0
    for seed in range(300):
        arguments = random_arguments(random.Random(seed), spec)
        whole = ArgumentSpecValidator(spec).validate(arguments)
        if whole.error_messages:
            with pytest.raises(KubeplanError) as refusal:
                validated(arguments, spec, "module")
            assert str(refusal.value).endswith(without_values(whole.errors.msg)), seed
        else:
            assert validated(arguments, spec, "module") == {n: whole.validated_parameters[n] for n in spec}, seed
            accepted += 1

    assert 50 < accepted < 300


def wrong_values(spec):
    secret = "hunter2 found in hunter2,\nhunter2"
    for name, option in spec.items():
        inner = list(wrong_values(option.get("options", {})))
        inner = [[each] for each in inner] if option["type"] == "list" else inner
        yield from ({name: value} for value in (secret, "{" + secret, [secret], [[secret]], {"type": [secret]}, *inner))


def test_no_error_quotes_a_value():
    messages = []
    for arguments in wrong_values(MANAGED_SPEC):
        try:
            validated(arguments, MANAGED_SPEC, "module")
        except KubeplanError as error:
            messages.append(str(error))

    assert [message for message in messages if "hunter2" in message] == []
    assert "value of state must be one of: present, absent, patched, released" in messages
    assert any("'wait'" in message and message.endswith("convert to bool") for message in messages)


def test_a_null_option_is_told_from_one_that_is_not_given():
    arguments = {"definition": None, "expect_plan": None, "name": "", "api": None, "api_version": "v1"}

    assert set(null_options(arguments, MANAGED_SPEC)) == {"resource_definition", "expect_plan"}


def test_a_null_field_of_an_entry_is_told_too():
    arguments = {"allow": [{"rule": "rbac"}, {"rule": "delete", "name": None}], "deny": ["delete"]}

    assert null_options(arguments, MANAGED_SPEC) == ["allow[1].name"]
