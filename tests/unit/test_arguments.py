"""Validating only the given options comes to the same as validating all of them."""

import random

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.export import EXPORT_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import INFO_SPEC, MANAGED_SPEC
from ansible_collections.kubeplan.core.plugins.plugin_utils._arguments import validated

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
            assert str(refusal.value).endswith(whole.errors.msg), seed
        else:
            assert validated(arguments, spec, "module") == {n: whole.validated_parameters[n] for n in spec}, seed
            accepted += 1

    assert 50 < accepted < 300
