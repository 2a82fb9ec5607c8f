"""An object that moves to a later task's bundle is not pruned on the way."""

import sys

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.managed import manage
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import MANAGED_SPEC
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.arguments import validated
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.look_ahead import declared_later
from support.charts import Release
from support.playbooks import Playbooks, managed
from support.samples import config_map, service

MOVING = ["inline", "from-file", "rendered", "item-1", "item-2", "by-name", "in-role", "next-play"]
LEAVING = ["turned-off", "elsewhere", "in-rescue", "piped", "dropped"]


@pytest.mark.parametrize("as_module", [False, True], ids=["in process", "as a module"])
def test_what_a_later_task_declares_keeps_its_uid(shop, tmp_path, as_module):
    ansible = Playbooks(shop.plane, tmp_path)
    shop.run(definition=[config_map(name) for name in ("stays", *MOVING, *LEAVING)], bundle="old")
    uids = {name: shop.get(config_map(name))["metadata"]["uid"] for name in MOVING}
    python = ansible.write("other/python", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    ansible.write("files/a.yml", config_map("from-file"))
    ansible.write("templates/a.j2", config_map("{{ wanted }}"))
    ansible.write("roles/shop/defaults/main.yml", {"shop_file": "own.yml"})
    ansible.write("roles/shop/files/own.yml", config_map("in-role"))
    ansible.write("roles/shop/tasks/main.yml", [managed("role", src="{{ shop_file }}")])
    losing = managed("losing", definition=config_map("stays"), bundle="old", prune=True)
    losing |= {"vars": {"ansible_python_interpreter": str(python)}} if as_module else {}
    piped = "{{ lookup('pipe', 'echo ran >> " + str(tmp_path / "runs") + "; echo piped') }}"
    tasks = [
        losing | {"name": "preview", "check_mode": True},
        losing,
        managed("inline", definition=config_map("inline"), context="{{ omit }}"),
        {"block": [managed("file", src="a.yml")], "rescue": [managed("rescue", definition=config_map("in-rescue"))]},
        managed("template", template="a.j2") | {"vars": {"wanted": "rendered"}},
        managed("loop", definition=config_map("item-{{ n }}"))
        | {"with_items": [[1], 2], "loop_control": {"loop_var": "n"}},
        managed("by name", kind="cm", name="by-name"),
        {"import_role": {"name": "shop"}},
        managed("off", definition=config_map("turned-off")) | {"when": "1 > 2"},
        managed("other cluster", definition=config_map("elsewhere"), context="none") | {"ignore_errors": True},
        managed("piped", definition=config_map(piped)),
        managed("deleting", definition=config_map("dropped"), state="absent"),
    ]
    defaults = {
        "group/kubeplan.core.k8s": {"namespace": shop.namespace},
        "kubeplan.core.k8s_managed": {"bundle": "new"},
    }
    play = {"hosts": "localhost", "gather_facts": False, "module_defaults": defaults}
    plays = [play | {"tasks": tasks}, play | {"tasks": [managed("next", definition=config_map("next-play"))]}]

    played = ansible.run(ansible.write("site.yml", plays))

    assert played["preview"].actions == played["losing"].actions == {f"ConfigMap {n}": "delete" for n in LEAVING}
    assert {name: shop.get(config_map(name))["metadata"]["uid"] for name in MOVING} == uids
    assert (tmp_path / "runs").read_text() == "ran\n"
    assert not shop.preview(definition=config_map("stays"), bundle="old", prune=True)["changed"]


def test_a_release_looks_ahead_by_its_own_defaults_and_aliases(shop, tmp_path):
    ansible, release = Playbooks(shop.plane, tmp_path), Release(shop, tmp_path)
    release.chart(config_map(), config_map("moving"), config_map("dropped"), service())
    release.run()
    release.chart(config_map())
    kubeconfig, place = str(shop.plane.kubeconfig()), {"namespace": shop.namespace}
    tasks = [
        {"name": "losing", "kubeplan.core.helm": release.options(), "environment": release.variables},
        {"kubeplan.core.k8s": {"definition": config_map("moving"), **place}},
        {"kubeplan.core.k8s_service": {"name": "web", "ports": [{"port": 80}], **place}},
    ]
    defaults = {
        "kubeplan.core.helm": {"kubeconfig_path": kubeconfig},
        "group/kubeplan.core.k8s": {"kubeconfig": kubeconfig},
    }

    played = ansible.play(tasks, module_defaults=defaults, check_mode=True)

    expected = {"ConfigMap moving": "update", "Service web": "update", "ConfigMap dropped": "delete"}
    assert played["losing"].actions == expected


def test_nothing_is_pruned_if_the_rest_of_the_run_cannot_be_read(shop):
    """No worker of Ansible's runs this test, so the look-ahead finds none of the state that it reads."""
    shop.run(definition=[config_map(), service()], bundle="shop")
    options = {"definition": config_map(), "bundle": "shop", "prune": True, "namespace": shop.namespace}

    def task(params, run):
        run.declared_later = declared_later(None)
        return manage(params, run)

    result = shop.perform(task, validated(options, MANAGED_SPEC, "k8s_managed"), False)

    assert (result["changed"], "could not be read" in result["warnings"][0]) == (False, True)
