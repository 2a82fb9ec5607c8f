"""The playbooks kubeplan.core.apply and kubeplan.core.export."""

import json

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import PIPELINE_SPEC
from support.playbooks import CHECKOUT, MANAGED, Playbooks
from support.programs import folder_of, path_with
from support.samples import config_map
from support.workshop import no_writes

APPLY, EXPORT = "kubeplan.core.apply", "kubeplan.core.export"


@pytest.fixture
def ansible(shop, tmp_path):
    return Playbooks(shop.plane, tmp_path)


def variables(**values):
    return "-e", json.dumps(values)


def test_a_kustomization_is_applied_from_the_current_folder_with_no_warning(ansible, shop):
    ansible.write("site/settings.yml", config_map(a="1"))
    ansible.write("site/kustomization.yaml", {"resources": ["settings.yml"], "namePrefix": "new-"})
    options = f"kustomize=site kubeplan_namespace={shop.namespace} on_failure=rollback restart_on_change=true"
    played = ansible.run(APPLY, "-e", options, env={"PATH": path_with(folder_of("kustomize"))})
    assert shop.get(config_map("new-settings"))["data"] == {"a": "1"}
    assert "WARNING" not in played.text


def test_an_empty_variable_neither_means_the_current_folder_nor_lifts_a_guard(ansible, shop):
    shop.run(definition=config_map(a="1"), bundle="shop")
    ansible.write("settings.yml", config_map(a="1"))
    removal = {"kubeplan_namespace": shop.namespace, "bundle": "shop", "state": "absent"}
    empty = {"src": ["settings.yml", ""], "kustomize": "", "deny": None, "expect_report": " ", "on_failure": ""}
    with no_writes(shop.plane):
        blank = ansible.run(APPLY, *variables(**removal, **empty), fails=True)
        nothing = ansible.run(APPLY, *variables(**removal, src=[]), fails=True)
        unset = ansible.run(APPLY, "-e", "src=settings.yml namespace=", "--check")
    assert "[WARNING]: namespace is empty, so it counts as not given" in unset.text
    assert all(f"{name} is empty" in blank.results[-1]["msg"] for name in empty)
    assert "Name the manifests" in nothing.results[-1]["msg"]


def test_the_guards_reach_the_task(ansible, shop):
    shop.run(definition=config_map(a="1"))
    ansible.write("settings.yml", config_map(a="1"))
    removal = {"src": "settings.yml", "namespace": shop.namespace, "state": "absent"}
    approval = {"allow": [{"name": "settings"}], "expect_plan": None, "kubeplan_plans": ["0"]}
    with no_writes(shop.plane):
        denied = ansible.run(APPLY, *variables(**removal, deny="delete,data-loss"), fails=True)
        unapproved = ansible.run(APPLY, *variables(**removal, deny="delete", **approval), fails=True)
    assert "deny" in denied.results[-1]["msg"]
    assert "expect_plan does not list" in unapproved.results[-1]["msg"]


def test_every_option_for_review_and_rollouts_is_a_variable():
    (play,) = yaml.safe_load((CHECKOUT / "playbooks/apply.yml").read_text())
    (options,) = (task[MANAGED] for task in play["tasks"] if MANAGED in task)
    assert all(name in options.get(name, "") for name in PIPELINE_SPEC)


def test_the_export_takes_a_kubeconfig_and_warns_of_the_other_playbooks_variable(ansible, shop):
    shop.run(definition=config_map(a="1"))
    ansible.write("cluster", shop.plane.kubeconfig().read_text())
    options = f"dest=out kubeconfig=cluster kinds=Namespace kubeplan_namespace={shop.namespace}"
    played = ansible.run(EXPORT, "-e", options, env={"KUBECONFIG": "/nonexistent"})
    assert "namespace does not limit an export" in played.text
    assert list((ansible.folder / "out").rglob(f"{shop.namespace}.yaml"))
