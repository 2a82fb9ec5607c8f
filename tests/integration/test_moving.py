"""An object that moves to a later task's bundle is not pruned on the way."""

import sys

import pytest

from support.playbooks import Playbooks, managed
from support.samples import config_map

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
