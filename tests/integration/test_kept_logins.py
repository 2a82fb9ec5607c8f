"""A credential plugin runs once a playbook, until its login expires or is refused."""

import json
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._connection import kubeconfig
from ansible_collections.kubeplan.core.plugins.module_utils._connection.kept_logins import KeptLogins
from support import proxy
from support.playbooks import Playbooks, info, managed
from support.samples import config_map, obj

WHO_AM_I = obj("authentication.k8s.io/v1", "SelfSubjectReview", "me")


class Plugin:
    """A credential plugin that counts its runs. `$WHO` in its answer is taken from the environment."""

    def __init__(self, folder):
        self._folder = folder
        self.prints(token="admin-token")

    def prints(self, first="", **status):
        answer = json.dumps({"kind": "ExecCredential", "status": status})
        (self._folder / "login").write_text(f"echo >> {self._folder}/runs\n{first}\ncat <<END\n{answer}\nEND\n")

    @property
    def runs(self):
        return (self._folder / "runs").read_text().count("\n")

    def in_place_of_user(self, path):
        config = json.loads(path.read_text())
        config["users"][0]["user"] = {"exec": {"command": "sh", "args": [str(self._folder / "login")]}}
        changed = self._folder / f"{path.name}.{len(list(self._folder.iterdir()))}"
        changed.write_text(json.dumps(config))
        return str(changed)


@pytest.fixture
def plugin(tmp_path):
    return Plugin(tmp_path)


@pytest.fixture
def ask(shop, gate, plugin, tmp_path_factory, monkeypatch):
    """Runs a task of one run, and says as whom it connected."""
    logins = KeptLogins()
    logins.open(str(tmp_path_factory.mktemp("run")), b"key")
    monkeypatch.setattr(kubeconfig, "KEPT_LOGINS", logins)
    shop.environ["KUBECONFIG"] = plugin.in_place_of_user(gate.kubeconfig())

    def task(**options):
        result = shop.run(definition=WHO_AM_I, fails=None, **options)
        return result["msg"] if result.get("failed") else result["result"]["status"]["userInfo"]["username"]

    return task


def test_lookups_tasks_and_forks_share_one_login_that_is_in_no_file(shop, plugin, tmp_path):
    ansible = Playbooks(shop.plane, tmp_path / "project")
    plugin.prints(first="sleep 0.5", token="admin-token")
    lookup = {"ansible.builtin.debug": {"msg": "{{ lookup('kubeplan.core.api_resource', 'pods').kind }}"}}
    search = "ls $RUNS/*/kubeplan.login-* && ! grep -r -e admin-toke[n] -e YWRtaW4tdG9rZ[W] $RUNS/*/kubeplan*"
    tasks = [
        lookup,
        managed("write", definition=config_map("{{ inventory_hostname }}"), namespace=shop.namespace),
        info("read", kind="ConfigMap", namespace=shop.namespace) | {"loop": [1, 2]},
        lookup,
        {"ansible.builtin.raw": search, "run_once": True},
    ]
    runs = str(tmp_path / "runs-of-ansible")
    env = {"KUBECONFIG": plugin.in_place_of_user(shop.plane.kubeconfig()), "ANSIBLE_LOCAL_TEMP": runs, "RUNS": runs}
    local = {"ansible_connection": "local"}

    ansible.play(tasks, "-i", "a,b,c", env=env, hosts="all", vars=local)
    assert plugin.runs == 1

    ansible.play(tasks[2:3], env=env)
    assert plugin.runs == 2


def in_seconds(seconds, hours_east=0):
    return (datetime.now(timezone(timedelta(hours=hours_east))) + timedelta(seconds=seconds)).isoformat()


@pytest.mark.parametrize(
    ("expiry", "runs"),
    [
        (lambda: None, 1),
        (lambda: "2099-01-01T00:00:00.123456789Z", 1),
        (lambda: in_seconds(600, hours_east=-5), 1),
        (lambda: in_seconds(5, hours_east=5), 2),
        (lambda: "soon", 2),
    ],
)
def test_a_login_is_kept_until_it_is_about_to_expire(ask, plugin, expiry, runs):
    plugin.prints(token="admin-token", expirationTimestamp=expiry())

    assert (ask(), ask(), plugin.runs) == ("admin", "admin", runs)


def test_a_refused_login_is_renewed_for_all(ask, plugin, gate):
    ask()
    plugin.prints(token="editor-token")
    gate.on(lambda _request: True, proxy.answer(401))

    assert (ask(), ask(), plugin.runs) == ("editor", "editor", 2)


def test_a_login_is_not_lent_to_another_environment_or_cluster(ask, plugin, shop):
    plugin.prints(token="$WHO-token")
    seen = []
    for who in ("editor", "viewer", "editor"):
        shop.environ["WHO"] = who
        seen.append(ask())
    assert (seen, plugin.runs) == (["editor", "viewer", "editor"], 2)

    assert (ask(kubeconfig=plugin.in_place_of_user(shop.plane.kubeconfig())), plugin.runs) == ("editor", 3)


def test_a_client_certificate_is_kept_too(ask, plugin, shop):
    certificate, key = shop.plane.client_certificate("plugged")
    plugin.prints(clientCertificateData=certificate, clientKeyData=key)
    shop.environ["KUBECONFIG"] = plugin.in_place_of_user(shop.plane.kubeconfig())

    assert (ask(), ask(), plugin.runs) == ("plugged", "plugged", 1)


def test_a_failure_is_not_kept(ask, plugin):
    plugin.prints(first="echo log in first >&2; exit 1")
    assert "log in first" in ask()

    plugin.prints(token="admin-token")
    assert ask() == "admin"
