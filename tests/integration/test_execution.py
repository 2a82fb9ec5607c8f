"""Every way that Ansible can run a task gives the same results, and prints no secret."""

import base64
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from support.controlplane import ControlPlane
from support.playbooks import Playbooks, info, managed
from support.samples import config_map, crd, gadget, obj, secret
from support.sshd import can_start_sshd, ssh_host

PASSWORD = "hunter2-the-password"
LEAKS = re.compile(f"{PASSWORD}|{base64.b64encode(PASSWORD.encode()).decode()[:24]}|admin-token")


@pytest.fixture
def ansible(plane, tmp_path):
    return Playbooks(plane, tmp_path)


def interpreter(ansible, name, flags=""):
    """Another Python as far as Ansible can tell, which leaves a trace when it runs."""
    path = ansible.write(f"{name}/python", f'#!/bin/sh\ntouch "$0.ran"\nexec {sys.executable} {flags} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture(params=["in process", "other interpreter", "become", "ssh"])
def way(request, ansible):
    """A host's inventory variables, and what -vvv prints only if its tasks ran that way."""
    local = {"ansible_connection": "local"}
    if request.param == "in process":
        yield local, None
    elif request.param == "other interpreter":
        python = str(interpreter(ansible, "other"))
        yield local | {"ansible_python_interpreter": python}, rf"EXEC .*{python} "
    elif request.param == "become":
        if os.geteuid():
            pytest.skip("su needs a password from anyone but root")
        # A login shell drops the environment, as sudo does.
        yield (
            local | {"ansible_become": True, "ansible_become_method": "su", "ansible_become_flags": "-"},
            "EXEC .*su -",
        )
    else:
        if not can_start_sshd():
            pytest.skip("as root, sshd needs the account sshd and the folder /var/empty")
        with ssh_host(ansible.folder / "ssh") as variables:
            yield variables | {"ansible_pipelining": True}, "SSH: EXEC"


def test_a_task_does_the_same_wherever_it_runs(ansible, shop, way):
    variables, trace = way
    new = f"{shop.namespace}-new"
    ansible.write("inventory.yml", {"all": {"hosts": {"runner": variables, "elsewhere": {}}}})
    ansible.write("files/login.yml", secret(password=PASSWORD))
    namespace, login = obj("v1", "Namespace", new), {"src": "login.yml", "namespace": new}
    tasks = [
        managed("plan the namespace", definition=namespace) | {"check_mode": True},
        managed("plan inside it", **login) | {"check_mode": True},
        managed("plan it again here", **login) | {"check_mode": True, "delegate_to": "localhost"},
        managed("apply", definition=[namespace, secret(password="{{ password }}")], namespace=new),
        info("read", kind="secret", namespace=new, reveal_secrets=False),
        managed("refused", **login, set={"type": "other/type"}) | {"ignore_errors": True},
    ]
    played = ansible.play(
        [{"block": tasks, "delegate_to": "runner"}],
        *("-vvv", "--diff", "-i", "inventory.yml", "-e", f"@{ansible.write('vars.yml', {'password': PASSWORD})}"),
        hosts="elsewhere",
        # The token's variable comes from the controller, unless the task runs on another host.
        env={"K8S_AUTH_API_KEY": "admin-token", "ANSIBLE_BECOME_ALLOW_SAME_USER": "1"},
        environment={"K8S_AUTH_HOST": shop.plane.url, "KUBECONFIG": "/nonexistent"}
        | ({"K8S_AUTH_API_KEY": "{{ lookup('env', 'K8S_AUTH_API_KEY') }}"} if "ansible_port" in variables else {}),
        module_defaults={"group/kubeplan.core.k8s": {"ca_cert": str(shop.plane.ca)}},
    )

    assert re.search(trace, played.text) if trace else " EXEC " not in played.text
    assert not LEAKS.search(played.text + json.dumps(played.results))
    assert played["plan inside it"].actions == played["plan it again here"].actions == {"Secret login": "create"}
    assert played["apply"].actions == {f"Namespace {new}": "create", "Secret login": "create"}
    assert "    + data.password: (sensitive)" in played["apply"].text
    assert set(played["apply"]) - {"failed", "_ansible_no_log", "_ansible_delegated_vars"} == {
        *("changed", "result", "plan", "diff", "ansible_stats")
    }
    assert [found["data"] for found in played["read"]["resources"]] == [{"password": "(sensitive)"}]
    assert played["refused"]["failed"]
    assert re.search(r"login\.yml:\d+: Secret .*type.* on_immutable", played["refused"]["msg"], re.DOTALL)
    stored = shop.get(obj("v1", "Secret", "login", {"namespace": new}))
    assert base64.b64decode(stored["data"]["password"]).decode() == PASSWORD


def test_async_loops_no_log_and_a_missing_library(ansible, shop):
    bare = interpreter(ansible, "bare", "-I -S")
    ansible.write("vars.yml", {"password": PASSWORD, "token": "admin-token"})
    connection = {"K8S_AUTH_API_KEY": "{{ token }}"}
    tasks = [
        managed("async", definition=secret(password="{{ password }}"))
        | {"async": 60, "poll": 1, "environment": connection},
        managed("loop", kind="cm", name="{{ item }}") | {"loop": ["a", "b", "a"]},
        managed("hidden", definition=secret("other", password="{{ password }}"), reveal_secrets=True)
        | {"no_log": True, "register": "made"},
        {"assert": {"that": "made.result.data.password | b64decode == password", "quiet": True}, "no_log": True},
        managed("only previewed", definition=config_map("unborn")) | {"check_mode": True},
        managed("account", definition=config_map("x"))
        | {"environment": {"K8S_AUTH_API_KEY": "viewer-token"}, "ignore_errors": True},
        managed("no library", definition=config_map())
        | {"vars": {"ansible_python_interpreter": str(bare)}, "ignore_errors": True},
        managed("misspelt", definition=config_map(), nmespace="x") | {"ignore_errors": True},
    ]
    defaults = {"group/kubeplan.core.k8s": {"namespace": shop.namespace}}
    played = ansible.play(tasks, "-vvv", "--diff", "-e", "@vars.yml", module_defaults=defaults)

    assert not LEAKS.search(played.text + json.dumps(played.results))
    assert played["async"].actions == {"Secret login": "create"}
    assert [item["changed"] for item in played["loop"]["results"]] == [True, True, False]
    assert played["only previewed"]["changed"]
    assert shop.get(config_map("unborn")) is None
    assert "viewer" in played["account"]["msg"]
    assert "Failed to import the required Python library (kubernetes)" in played["no library"]["msg"]
    assert "Unsupported parameters for (kubeplan.core.k8s_managed) module: nmespace" in played["misspelt"]["msg"]


def test_one_play_manages_a_fleet_whose_previews_stay_apart(ansible, shop, tmp_path):
    with ExitStack() as running:
        others = [ControlPlane(tmp_path / name, controllers=False) for name in ("east", "west")]
        with ThreadPoolExecutor() as pool:
            planes = dict(zip(("home", "east", "west"), [shop.plane, *pool.map(running.enter_context, others)]))
        hosts = {name: {"kubeconfig": str(plane.kubeconfig())} for name, plane in planes.items()}
        ansible.write("fleet.yml", {"all": {"vars": {"ansible_connection": "local"}, "hosts": hosts}})
        new = f"{shop.namespace}-fleet"
        tasks = [
            managed("base", definition=[obj("v1", "Namespace", new), crd(shop.group)])
            | {"when": "inventory_hostname != 'west'"},
            managed("app", definition=gadget(shop.group, region="{{ inventory_hostname }}"), namespace=new),
        ]

        def play(*flags):
            defaults = {"group/kubeplan.core.k8s": {"kubeconfig": "{{ kubeconfig }}"}}
            env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": "plan.json"}
            played = ansible.play(
                tasks, "-i", "fleet.yml", *flags, hosts="all", module_defaults=defaults, env=env, fails=True
            )
            return played.by_host("app"), json.loads((tmp_path / "plan.json").read_text())

        for results, report in (play("--check"), play()):
            assert {host: result["failed"] for host, result in results.items()} == {
                "home": False,
                "east": False,
                "west": True,
            }
            assert "Gadget" in results["west"]["msg"]
            assert results["home"]["plan"]["id"] != results["east"]["plan"]["id"]
            clusters = [(c["host"], c["server"], c["summary"]["to_create"]) for c in report["clusters"]]
            assert clusters == [("east", planes["east"].url, 3), ("home", planes["home"].url, 3)]
            assert report["failed_hosts"] == ["west"]
        for name in ("home", "east"):
            _status, live = planes[name].request("GET", f"/apis/{shop.group}/v1/namespaces/{new}/gadgets/one")
            assert live["spec"] == {"region": name}


def test_only_a_json_patch_needs_its_library(shop, tmp_path):
    ansible, here = Playbooks(shop.plane, tmp_path), {"namespace": shop.namespace}
    hidden = ansible.write("hidden/jsonpatch.py", "raise ImportError")
    patch = [{"op": "add", "path": "/data/b", "value": "2"}]
    tasks = [
        managed("apply", definition=config_map(a="1"), **here),
        managed("patch", kind="cm", name="settings", state="patched", json_patch=patch, **here)
        | {"ignore_errors": True},
    ]

    played = ansible.play(tasks, env={"PYTHONPATH": str(hidden.parent)})

    assert "needs the Python library jsonpatch" in played["patch"]["msg"]
    assert shop.get(config_map())["data"] == {"a": "1"}
