"""Kustomizations, SOPS files, blank input and loops, from the task's options to the cluster."""

import base64
import json
import subprocess

import pytest

from support.playbooks import BIN, Playbooks, managed
from support.samples import ANYTHING, config_map, crd, deployment, obj, secret
from support.sealing import Repository

PASSWORD, NEXT = "amber-Thicket-2290", "cobalt-Meadow-1177"
# To the action plugin this is another host, whose current folder is not the controller's.
FAR_CONNECTION = """
from ansible.plugins.connection import local
DOCUMENTATION = local.DOCUMENTATION
class Connection(local.Connection):
    transport = "far"
    def exec_command(self, cmd, in_data=None, sudoable=True):
        return super().exec_command("cd HOME && " + cmd, in_data, sudoable)
"""


@pytest.fixture
def repository(tmp_path, shop):
    made = Repository(tmp_path)
    shop.environ |= made.environ
    return made


def test_a_wholly_encrypted_workload_converges_and_shows_no_value(shop, repository):
    def write(password):
        workload = deployment(args=["--login", password], env=[{"name": "LOGIN", "value": password}])
        return repository.write("web.yaml", workload, sealed=".")

    created = shop.converge(src=write(PASSWORD))
    updated = shop.converge(src=write(NEXT))

    assert shop.get(deployment())["spec"]["template"]["spec"]["containers"][0]["args"] == ["--login", NEXT]
    assert (created.actions, updated.actions) == ({"Deployment web": "create"}, {"Deployment web": "update"})
    assert len(updated.changes) == 2
    assert not any(word in json.dumps([created, updated]) for word in (PASSWORD, NEXT, "shop:1"))


def test_a_generated_config_is_replaced_and_pruned_without_showing_either_value(shop, repository):
    repository.write("prod/web.yaml", deployment(envFrom=[{"configMapRef": {"name": "app"}}]))
    generators = [{"name": "app", "envs": ["app.env"]}]
    repository.write("prod/kustomization.yaml", {"resources": ["web.yaml"], "configMapGenerator": generators})
    options = {"kustomize": repository.folder / "prod", "bundle": "shop", "prune": True, "return_objects": "always"}
    results = []
    for password in (PASSWORD, NEXT):
        repository.write("prod/app.env", f"LOGIN={password}\nCOLOUR=red\n", sealed="^LOGIN$")
        results += [shop.preview(**options), shop.preview(**options, diff_format="objects"), shop.run(**options)]

    assert sorted(results[-1].actions.values()) == ["create", "delete", "update"]
    assert "data.COLOUR: red" in results[-1].text
    assert not any(word in json.dumps(results) for word in (PASSWORD, NEXT))


def test_what_an_operator_decrypts_is_stored_encrypted(shop, repository):
    definition = crd(shop.group, kind="SopsSecret")
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["sops"] = ANYTHING
    wanted = obj(f"{shop.group}/v1", "SopsSecret", "login", spec={"password": PASSWORD})
    shop.run(definition=definition)

    shop.converge(src=repository.write("login.yaml", wanted, sealed="^password$"))

    assert shop.get(wanted)["spec"]["password"].startswith("ENC[")


def test_ciphertext_is_written_by_no_route(shop, repository):
    path = repository.write("db.json", json.dumps(secret(password=PASSWORD)), sealed="^stringData$")
    stripped = {key: value for key, value in json.loads(path.read_text()).items() if key != "sops"}
    ciphertext = stripped["stringData"]["password"]
    shop.run(src=path)
    patch = [{"op": "add", "path": "/stringData", "value": stripped["stringData"]}]

    for options in (
        {"definition": path.read_text()},
        {"definition": stripped, "apply": False, "continue_on_error": True},
        {"src": repository.write("stripped.yaml", stripped)},
        {"src": path, "set": {"stringData.password": ciphertext}},
        {"kind": "Secret", "name": "login", "state": "patched", "json_patch": patch},
    ):
        assert "holds SOPS ciphertext" in shop.refused(**options)
    assert shop.run(definition=stripped, state="absent").actions == {"Secret login": "delete"}


def test_files_are_opened_on_the_machine_that_has_them(shop, repository, tmp_path):
    ansible, home = Playbooks(shop.plane, repository.folder), tmp_path / "repository/host"
    ansible.write("connection_plugins/far.py", FAR_CONNECTION.replace("HOME", str(home)))
    repository.write("files/base/settings.yaml", config_map("near", url=f"db://{PASSWORD}"), sealed="^url$")
    repository.write("files/base/kustomization.yaml", {"resources": ["settings.yaml"]})
    generator = {"name": "store", "files": ["keys.bin"], "options": {"disableNameSuffixHash": True}}
    vaulted = [
        repository.write("files/prod/kustomization.yaml", {"resources": ["../base"], "secretGenerator": [generator]}),
        repository.write("files/prod/keys.bin", b"\xff\x00"),
    ]
    vault = ["--vault-password-file", ansible.write("vault-password", "open sesame")]
    subprocess.run([BIN / "ansible-vault", "encrypt", *vault, *vaulted], stdin=subprocess.DEVNULL, check=True)
    repository.write("host/prod/settings.yaml", config_map("far", url=f"db://{PASSWORD}"), sealed="^url$")
    repository.write("host/prod/kustomization.yaml", {"resources": ["settings.yaml"]})
    tasks = [
        managed("controller", kustomize="prod"),
        managed("host", kustomize="prod", remote_src=True),
        managed("both", src=["base/settings.yaml", "prod/settings.yaml"]),
    ]

    played = ansible.play(
        tasks,
        *(*vault, "-vvv", "--diff"),
        vars={"ansible_connection": "far"},
        environment=repository.environ,
        module_defaults={"group/kubeplan.core.k8s": {"namespace": shop.namespace}},
    )

    assert played["controller"].actions == {"ConfigMap near": "create", "Secret store": "create"}
    assert played["host"].actions == {"ConfigMap far": "create"}
    assert played["both"]["plan"]["summary"]["unchanged"] == 2
    assert base64.b64decode(shop.get(secret("store"))["data"]["keys.bin"]) == b"\xff\x00"
    assert shop.get(config_map("far"))["data"] == shop.get(config_map("near"))["data"] == {"url": f"db://{PASSWORD}"}
    assert PASSWORD not in played.text + json.dumps(played.results)
    assert repository.files_with(PASSWORD) == []


def test_only_what_is_left_out_on_purpose_is_pruned(shop, tmp_path):
    ansible = Playbooks(shop.plane, tmp_path)
    for bundle in ("shop", "one", "two"):
        shop.run(definition=[config_map(f"{bundle}-old")], bundle=bundle)
    ansible.write("templates/kept.j2", config_map("kept"))
    ansible.write("templates/empty-variable.j2", "{{ '' }}\n")
    ansible.write("templates/turned-off.j2", "{% if false %}\nkind: Nothing\n{% endif %}\n")
    each = config_map("{{ item }}-new")
    same_bundle = managed("same", definition=each, bundle="shop") | {"loop": ["a", "b"]}
    tasks = [
        managed("blank", template=["kept.j2", "empty-variable.j2"], bundle="shop"),
        managed("on purpose", template=["kept.j2", "turned-off.j2"], bundle="shop"),
        managed("null", definition=[config_map("kept"), "{{ nothing }}"], bundle="shop") | {"vars": {"nothing": None}},
        managed("null in a variable", definition="{{ objects }}", bundle="shop")
        | {"vars": {"objects": [config_map("kept"), None]}},
        managed("empty document", definition="{{ documents | from_yaml_all | list }}", bundle="shop")
        | {"vars": {"documents": "---\n---\nkind: ConfigMap\nmetadata: {name: kept}\n"}},
        same_bundle,
        same_bundle | {"name": "one item runs", "when": "item == 'a'"},
        managed("own", definition=each, bundle="{{ via }}", context="{{ omit }}")
        | {"with_items": ["one", "two"], "vars": {"via": "{{ item }}"}},
        {"name": "some", "kubeplan.core.k8s_managed": "{{ item }}"}
        | {"loop": [{"bundle": name, "definition": config_map(name)} for name in ("one", "two", "two")]},
    ]
    defaults = {"kubeplan.core.k8s_managed": {"namespace": shop.namespace, "prune": True}}

    played = ansible.play(tasks, module_defaults=defaults, check_mode=True, ignore_errors=True)

    def prunes(task):
        results = [result for result in played[task].get("results", [played[task]]) if "skip_reason" not in result]
        return [bool(result.get("plan", {}).get("summary", {}).get("to_delete")) for result in results]

    assert (prunes("blank"), prunes("on purpose")) == ([False], [True])
    assert (prunes("null"), prunes("null in a variable"), prunes("empty document")) == ([False], [False], [True])
    assert all(name in played.text for name in ("empty-variable.j2", "definition[1]"))
    assert (prunes("same"), prunes("one item runs")) == ([False, False], [True])
    assert (prunes("own"), prunes("some")) == ([True, True], [True, False, False])
