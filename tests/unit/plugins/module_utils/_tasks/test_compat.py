import importlib

import pytest
import yaml

from support.checkout import CHECKOUT

GROUP = yaml.safe_load((CHECKOUT / "meta" / "runtime.yml").read_text())["action_groups"]["k8s"]


@pytest.mark.parametrize("name", GROUP)
def test_every_module_of_the_action_group_takes_compat(name):
    action = importlib.import_module(f"ansible_collections.kubeplan.core.plugins.action.{name}")

    assert "kubernetes.core" in action.ActionModule.argument_spec["compat"]["choices"]
