"""The Helm modules' documentation, as Ansible puts it together, says what their argument specs do."""

import json
import os
import subprocess

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_repository import HELM_REPOSITORY_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_specs import HELM_INFO_SPEC, HELM_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_template import HELM_TEMPLATE_SPEC
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.stack_specs import STACK_LOCK_SPEC, STACK_SPEC
from support.playbooks import BIN, COLLECTIONS

SPECS = {
    "kubeplan.core.helm_managed": HELM_SPEC,
    "kubeplan.core.helm_info": HELM_INFO_SPEC,
    "kubeplan.core.helm_repository": HELM_REPOSITORY_SPEC,
    "kubeplan.core.helm_template": HELM_TEMPLATE_SPEC,
    "kubeplan.core.stack_lock": STACK_LOCK_SPEC,
    "kubeplan.core.stack_managed": STACK_SPEC,
}
KEYS = ("type", "elements", "default", "required", "choices", "aliases")


def facts(options):
    return {
        name: [*map(option.get, KEYS), facts(option.get("options") or option.get("suboptions") or {})]
        for name, option in options.items()
    }


def test_documented_options_match_the_spec():
    environ = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS)}
    printed = subprocess.check_output([BIN / "ansible-doc", "--json", *SPECS], env=environ, stdin=subprocess.DEVNULL)

    documented = {name: facts(entry["doc"]["options"]) for name, entry in json.loads(printed).items()}
    assert documented == {name: facts(spec) for name, spec in SPECS.items()}
