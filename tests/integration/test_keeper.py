"""Connections last from task to task, are never shared between identities, and are never needed."""

import os
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wire import kept, pool
from ansible_collections.kubeplan.core.plugins.module_utils._wire.keeper import MOST_CHANNELS
from support import proxy
from support.controlplane import Authority
from support.playbooks import BIN, Playbooks, info, managed
from support.samples import config_map, deployment
from support.workshop import eventually


@pytest.fixture
def ansible(plane, tmp_path):
    return Playbooks(plane, tmp_path)


@pytest.mark.parametrize(("setting", "connections"), [("", 1), ("false", 4)])
def test_a_playbook_connects_once(ansible, shop, gate, setting, connections):
    # The keeper must not import what lies in the folder where Ansible was started.
    ansible.write("ssl.py", "raise SystemExit")
    tasks = [managed(name, definition=config_map(name), namespace=shop.namespace) for name in "abc"]
    tasks.append(info("read", kind="ConfigMap", name="c", namespace=shop.namespace))

    played = ansible.play(tasks, env={"KUBECONFIG": str(gate.kubeconfig()), "KUBEPLAN_KEEP_CONNECTIONS": setting})

    assert len(played["read"]["resources"]) == 1
    assert gate.accepted == connections


def test_the_keeper_ends_with_a_run_that_is_killed(ansible, shop, gate):
    tasks = [
        managed("first", definition=config_map(), namespace=shop.namespace),
        {"ansible.builtin.pause": {"seconds": 3}},
    ]
    playbook = ansible.write("play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
    environ = {**ansible.environment(), "KUBECONFIG": str(gate.kubeconfig()), "PYTHONUNBUFFERED": "1"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([BIN / "ansible-playbook", playbook], env=environ, **pipes) as running:
        assert any(b"changed:" in line for line in running.stdout)
        assert len(gate.open_sockets) == 1
        running.kill()

    # Sooner than an idle connection would be closed.
    eventually(lambda: not gate.open_sockets, seconds=pool.LIFETIME_SECONDS - 5)


def test_a_callback_that_never_closes_its_file_loses_nothing_at_exit(ansible, shop):
    ansible.write(
        "callback_plugins/careless.py",
        "from ansible.plugins.callback import CallbackBase\n"
        "class CallbackModule(CallbackBase):\n"
        "    CALLBACK_VERSION, CALLBACK_TYPE = 2.0, 'aggregate'\n"
        "    def v2_playbook_on_start(self, playbook): self.file = open('notes', 'w')\n"
        "    def v2_playbook_on_stats(self, stats): self.file.write('all of it')\n",
    )

    ansible.play([info("read", kind="ConfigMap", namespace=shop.namespace)])

    assert (ansible.folder / "notes").read_text() == "all of it"


@pytest.mark.usefixtures("keeper")
def test_a_kept_connection_lends_neither_its_identity_nor_its_trust(shop):
    def outcome(**options):
        result = shop.run(definition=config_map(), host=shop.plane.url, fails=None, **options)
        return result.get("msg", "allowed")

    certificate, key = shop.plane.client_certificate("chief", ["system:masters"])
    other_certificate, other_key = shop.plane.client_certificate("guest")
    trusted = {"ca_cert": shop.plane.ca}

    assert outcome(**trusted, client_cert=certificate, client_key=key) == "allowed"
    assert '"guest" cannot' in outcome(**trusted, client_cert=other_certificate, client_key=other_key)
    assert "belong together" in outcome(**trusted, client_cert=certificate, client_key=other_key)
    assert outcome(**trusted, api_key="admin-token") == "allowed"
    assert '"viewer" cannot' in outcome(**trusted, api_key="viewer-token")
    assert outcome(api_key="admin-token", ca_cert=(stranger := Authority().pem), validate_certs=False) == "allowed"
    assert "Give the cluster's CA" in outcome(api_key="admin-token", ca_cert=stranger)


def test_a_ca_that_an_earlier_task_installs_is_trusted(shop, tmp_path, monkeypatch, request):
    system = tmp_path / "system.pem"
    system.write_text(Authority().pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(system))
    request.getfixturevalue("keeper")
    task = {"definition": config_map(), "host": shop.plane.url, "api_key": "admin-token"}
    shop.run(**task, fails=True)

    system.write_text(shop.plane.ca.read_text())

    assert shop.run(**task)["changed"]


@pytest.mark.usefixtures("keeper")
def test_a_connection_that_was_closed_between_tasks_is_replaced(shop, gate):
    shop.run(definition=config_map())
    gate.hang_up_on_all()
    gate.reset()

    assert not shop.run(definition=config_map())["changed"]
    assert (gate.accepted, len(gate.requests)) == (1, 1)


@pytest.mark.usefixtures("keeper")
@pytest.mark.parametrize("swallowed", ["GET", "PATCH"])
def test_a_connection_that_falls_silent_is_replaced(shop, gate, swallowed):
    shop.run(definition=config_map(colour="red"))
    gate.reset()
    gate.on(lambda request: request.method == swallowed and not request.is_dry_run, proxy.hang(600))

    assert shop.run(definition=config_map(colour="green"), request_timeout=2)["changed"]
    assert shop.get(config_map())["data"] == {"colour": "green"}
    assert gate.accepted == 1


def test_a_connection_is_not_used_once_it_is_too_old(shop, gate, monkeypatch):
    monkeypatch.setattr(pool, "LIFETIME_SECONDS", -1)

    shop.run(definition=config_map())

    assert gate.accepted == len(gate.requests) > 1


def test_a_write_is_made_once_when_the_keeper_dies_in_its_midst(shop, gate, keeper):
    shop.run(definition=deployment(args=["a"]))
    gate.on(lambda request: request.is_write, proxy.before(keeper.process.kill))
    append = [{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "b"}]

    assert shop.run(kind="Deployment", name="web", state="patched", json_patch=append)["changed"]
    assert shop.get(deployment())["spec"]["template"]["spec"]["containers"][0]["args"] == ["a", "b"]
    assert keeper.process.wait() == -signal.SIGKILL


@pytest.mark.parametrize("trouble", ["dead", "stopped", "full"])
def test_a_task_connects_itself_when_the_keeper_cannot_serve(shop, gate, keeper, monkeypatch, trouble):
    with ExitStack() as held:
        if trouble == "full":
            for _ in range(MOST_CHANNELS):
                held.enter_context(closing(keeper.open_channel()))
        else:
            os.kill(keeper.process.pid, signal.SIGKILL if trouble == "dead" else signal.SIGSTOP)
            monkeypatch.setattr(kept, "_ACCEPT_SECONDS", 0.2)

        assert shop.run(definition=config_map())["changed"]
        # The keeper would have held its connection open.
        eventually(lambda: not gate.open_sockets, seconds=pool.LIFETIME_SECONDS - 5)


@pytest.mark.usefixtures("keeper")
def test_concurrency_bounds_kept_and_own_connections_together(shop, gate):
    gate.latency = 0.01

    assert len(shop.run(definition=[config_map(f"c{n}") for n in range(120)], concurrency=6).actions) == 120
    assert 4 < gate.peak_in_flight <= 6
