"""The modules' documentation says what their argument specs do. ansible-test's own check of this needs the network."""

import importlib

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.deployed_info import DEPLOYED_INFO_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.export import EXPORT_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.soak import SOAK_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import INFO_SPEC, MANAGED_SPEC

PLUGINS = "ansible_collections.kubeplan.core.plugins"


def documented_options(module):
    doc = yaml.safe_load(importlib.import_module(f"{PLUGINS}.modules.{module}").DOCUMENTATION)
    options = {}
    for name in doc["extends_documentation_fragment"]:
        fragment = importlib.import_module(f"{PLUGINS}.doc_fragments.{name.rpartition('.')[2]}")
        options |= yaml.safe_load(fragment.ModuleDocFragment.DOCUMENTATION)["options"]
    return options | doc["options"]


def facts(options):
    return {
        name: {key: option.get(key) for key in ("type", "elements", "default", "required", "choices", "aliases")}
        | {"options": facts(option.get("options") or option.get("suboptions") or {})}
        for name, option in options.items()
    }


@pytest.mark.parametrize(
    ("module", "spec"),
    [
        ("k8s_managed", MANAGED_SPEC),
        ("k8s_info", INFO_SPEC),
        ("k8s_export", EXPORT_SPEC),
        ("deployed_info", DEPLOYED_INFO_SPEC),
        ("k8s_soak", SOAK_SPEC),
    ],
)
def test_documented_options_match_the_spec(module, spec):
    assert facts(documented_options(module)) == facts(spec)
