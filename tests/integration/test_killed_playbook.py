"""Killing ansible-playbook ends the task's writes, wherever on this machine they come from."""

import signal
import subprocess
import sys
import threading

import pytest

from support.playbooks import BIN, Playbooks, managed
from support.samples import secret
from support.workshop import eventually

PASSWORD = "amber-Thicket-2290"
PS = ["ps", "-A", "-ww", "-o", "args="]


@pytest.mark.parametrize(
    ("how", "as_module"), [(signal.SIGKILL, False), (signal.SIGTERM, False), (signal.SIGKILL, True)]
)
def test_no_write_follows_the_kill(shop, gate, tmp_path, how, as_module):
    ansible = Playbooks(shop.plane, tmp_path)
    python = ansible.write("other/python", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    secrets = [secret(f"s{n}", password="{{ lookup('env', 'PASSWORD') }}") for n in range(5)]
    task = managed("apply", definition=secrets, namespace=shop.namespace, concurrency=1)
    variables = {"ansible_python_interpreter": str(python)} if as_module else {}
    playbook = ansible.write("play.yml", [{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": [task]}])
    writing, killed = threading.Event(), threading.Event()

    def hold(exchange):
        writing.set()
        killed.wait(60)
        exchange.forward()

    gate.on(lambda request: request.is_write, hold)
    environ = ansible.environment() | {"KUBECONFIG": shop.environ["KUBECONFIG"], "PASSWORD": PASSWORD}
    words = [BIN / "ansible-playbook", "-i", "localhost,", "-c", "local", playbook]
    with subprocess.Popen(words, env=environ, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as run:
        try:
            assert writing.wait(60)
            run.send_signal(how)
            # The output ends when the last process that holds it does, and the worker is one.
            run.communicate(timeout=30)
            eventually(lambda: not mentions(tmp_path), seconds=10)
        finally:
            run.kill()
            killed.set()

    assert len([request for request in gate.requests if request.is_write]) == 1
    assert [path for path in tmp_path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()] == []


def mentions(folder):
    """The processes that run the playbook or a module from the folder: forks keep their parent's command line."""
    return [line for line in subprocess.check_output(PS, text=True).splitlines() if str(folder) in line]
