"""Each private name of urllib3, http.client and Ansible that the collection uses, in a test that fails when it goes.

Several of them would go unnoticed otherwise: an override that is no longer called, or a frame that is no longer found.
"""

import ast
import json
import subprocess
import sys

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wire.messages import Endpoint, Request
from ansible_collections.kubeplan.core.plugins.module_utils._wire.pool import Pool, open_socket
from support.checkout import CHECKOUT
from support.playbooks import COLLECTIONS, Playbooks
from support.tunnels import Tunnel

# A new name needs a test here, or in test_private_api.py.
TESTED = {
    "module_utils/_wire": "_MAXHEADERS _collections _get_conn _prepare_proxy",
    "module_utils/_module.py": "_diff _keep_remote_files _load_params _log_invocation _tmpdir _verbosity",
    "plugin_utils/_ansible/private_api.py": """
        _compute_environment_string _connection _execute_module _getframe _host _inventory _loader _play
        _remove_tmp_path _run_loop _shell _supports_async _supports_check_mode _task _templar _variable_manager _vault
    """,
}
# Public despite their names, or our own.
NOT_PRIVATE = {"_exit", "_replace", "_kubeplan", "_printable_environment"}


def private_names(file):
    """Attributes, overrides and strings that start with _, less what the file makes up for itself."""
    nodes = list(ast.walk(ast.parse(file.read_text())))
    read = {n.attr for n in nodes if isinstance(n, ast.Attribute)}
    read |= {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    read |= {n.name for c in nodes if isinstance(c, ast.ClassDef) for n in c.body if isinstance(n, ast.FunctionDef)}
    inits = [n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == "__init__"]
    own = {n.attr for i in inits for n in ast.walk(i) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    return {name for name in read - own if name.isidentifier() and name[:1] == "_" and name[1:2].isalpha()}


@pytest.mark.parametrize("place", TESTED)
def test_no_private_name_is_without_a_test(place):
    path = CHECKOUT / "plugins" / place
    found = {name for file in (path.glob("*.py") if path.is_dir() else [path]) for name in private_names(file)}

    assert found - NOT_PRIVATE == set(TESTED[place].split())


def test_a_header_is_sent_twice_and_hundreds_are_read(shop, gate):
    """urllib3._collections and http.client._MAXHEADERS."""
    warnings = [("Warning", f'299 - "number {number}"') for number in range(300)]
    gate.on(lambda _request: True, lambda exchange: exchange.reply(200, warnings, b"{}"))
    groups = [("Impersonate-User", "ann"), ("Impersonate-Group", "a"), ("Impersonate-Group", "b")]
    headers = (("Authorization", "Bearer admin-token"), ("Content-Type", "application/json"), *groups)
    review = Request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", headers, b"{}", 10)
    pool = Pool(1)

    flooded = pool.send(Endpoint(gate.url, verify=False), review)
    reviewed = pool.send(Endpoint(shop.plane.url, verify=False), review)
    pool.close()

    assert flooded.headers["warning"].count("number") == 300
    assert reviewed.json()["status"]["userInfo"]["groups"][:2] == ["a", "b"]


def test_a_bare_socket_goes_through_the_proxy(plane):
    """urllib3's _get_conn and _prepare_proxy."""
    with (
        Tunnel(plane) as tunnel,
        open_socket(Endpoint(plane.url, True, plane.ca.read_text(), proxy=tunnel.url)) as bare,
    ):
        bare.sendall(b"GET /livez HTTP/1.1\r\nHost: cluster\r\n\r\n")

        assert bare.recv(12) == b"HTTP/1.1 200"


PROBE = """
import os
from ansible_collections.kubeplan.core.plugins.plugin_utils._ansible import private_api as api

class ActionModule(api.OpenAction):
    unprinted_prefixes = ("UNPRINTED_",)

    def run(self, tmp=None, task_vars=None):
        self.begin(task_vars)
        if self.task.args.get("as_module"):
            result = self.execute_module("ansible.builtin.command", {"argv": ["env"]}, task_vars)
            folder = self.connection._shell.tmpdir
            existed = os.path.isdir(folder)
            self.remove_remote_folder()
            return {**result, "folder": [existed, os.path.isdir(folder)]}
        if self.task.until:
            api.end_retries(self.task)
            return {}
        loop, rest = api.running_loop(), list(api.RestOfRun().tasks())
        named = [(task, variables()) for task, variables in rest if task.name.startswith("later")]
        return {
            "check": api.command_line()["check"],
            "is_real": api.is_real_task(),
            "environment": self.task_environment(),
            "loop": loop and [api.as_written(loop[0])["loop"] == "{" + "{ letters }}", loop[1]],
            "later": [[task.name, variables["where"]] for task, variables in named],
            "later_items": [api.loop_items(task, self.loader, self.templar, variables) for task, variables in named],
        }
"""


def test_what_an_action_asks_of_ansible(plane, tmp_path):
    ansible = Playbooks(plane, tmp_path)
    ansible.write("action_plugins/probe.py", PROBE)
    # Ansible knows an action only by its module.
    ansible.write("library/probe.py", "")
    real = {"check_mode": False}
    first = [
        {"name": "looped", "probe": {}, "loop": "{{ letters }}"},
        {"name": "real", "probe": {}, "async": 60, "poll": 0, **real},
        {"name": "retried", "probe": {}, "until": "false", "retries": 1, "delay": 0},
        {"name": "module", "probe": {"as_module": True}, **real},
        {"name": "later task", "ansible.builtin.debug": {}, "with_items": "{{ letters }}"},
    ]
    play = {"hosts": "localhost", "gather_facts": False, "environment": {"SHOWN": "a", "UNPRINTED_KEY": "b"}}
    plays = [
        play | {"vars": {"letters": ["x", "y"], "where": "first"}, "tasks": first},
        play | {"vars": {"where": "second"}, "tasks": [{"name": "later play", "ansible.builtin.debug": {}}]},
    ]

    played = ansible.run(ansible.write("plays.yml", plays), "--check")

    looped = played["looped"]["results"][0]
    assert (looped["check"], looped["is_real"], played["real"]["is_real"]) == (True, False, True)
    assert (looped["loop"], played["real"]["loop"]) == ([True, ["x", "y"]], None)
    assert looped["later"] == [["later task", "first"], ["later play", "second"]]
    assert looped["later_items"] == [["x", "y"], None]
    assert looped["environment"] == {"SHOWN": "a", "UNPRINTED_KEY": "b"}
    assert played["retried"].get("attempts", 1) == 1
    assert "SHOWN=a" in played["module"]["stdout"]
    assert "UNPRINTED" not in played["module"]["stdout"]
    assert played["module"]["folder"] == [True, False]


MODULE = """
from ansible.module_utils.basic import AnsibleModule
from ansible_collections.kubeplan.core.plugins.module_utils._module import QuietModule, run_as_module

logged = []
AnsibleModule.log = lambda _module, line, **_more: logged.append(line)
module = QuietModule({"word": {}})
quietly = list(logged)
AnsibleModule({"word": {}, "_kubeplan": {"type": "dict"}})
seen = {"quietly": quietly, "is_logged_otherwise": bool(logged)}
run_as_module(module, lambda _params, run: {**seen, "run": [run.diff, run.verbosity, run.environ["SENT"]]})
"""


@pytest.mark.parametrize("keeps_files", [True, False])
def test_what_a_module_asks_of_ansible(tmp_path, keeps_files):
    (own_file := tmp_path / "AnsiballZ_probe.py").write_text(MODULE)
    given = {"diff": True, "verbosity": 2, "tmpdir": str(tmp_path), "keep_remote_files": keeps_files}
    arguments = {f"_ansible_{name}": value for name, value in given.items()}
    arguments |= {"word": "hunter2", "_kubeplan": {"environ": {"SENT": "along"}}}
    (tmp_path / "arguments").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": arguments}))

    command = [sys.executable, own_file, tmp_path / "arguments"]
    done = subprocess.run(command, env={"PYTHONPATH": str(COLLECTIONS)}, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert (result["quietly"], result["is_logged_otherwise"], result["run"]) == ([], True, [True, 2, "along"])
    assert own_file.exists() == keeps_files
