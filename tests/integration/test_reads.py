"""In a preview, whatever reads the cluster sees what earlier tasks would have left."""

import base64
import json
import sys

import pytest

from support.charts import Release
from support.playbooks import Playbooks, info, managed
from support.samples import config_map, crd, deployment, obj, secret, service
from support.workshop import no_writes

PASSWORD = "plover-Granite-7731"
STORED = base64.b64encode(PASSWORD.encode()).decode()
FOR_EVER = {"register": "seen", "retries": 1000, "delay": 60}


def ids(played):
    return [result["plan"]["id"] for result in played.results if "plan" in result]


@pytest.fixture
def ansible(shop, tmp_path):
    return Playbooks(shop.plane, tmp_path)


@pytest.mark.parametrize("where", ["in process", "as a module"])
def test_a_playbook_that_builds_on_its_reads_is_previewed_as_it_runs(shop, ansible, tmp_path, where):
    here, temporary = {"namespace": shop.namespace}, tmp_path / "temporary"
    temporary.mkdir()
    ansible.write("spellings", f"{PASSWORD}\n{STORED}\n")
    other = ansible.write("python", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    other.chmod(0o755)
    variables = {"ansible_python_interpreter": str(other)} if where == "as a module" else {}
    tasks = [
        managed("write", definition=[secret(password=PASSWORD), deployment(), crd(shop.group)], **here),
        info("read", kind="Secret", name="login", **here) | {"register": "login"},
        managed("copy", definition=secret("copy", a="{{ login.resources[0].data.password | b64decode }}"), **here),
    ]
    waits = [
        info("until", kind="Pod", **here) | FOR_EVER | {"until": "seen.resources[0].status.phase == 'Running'"},
        info("met", kind="Secret", **here) | FOR_EVER | {"until": "seen.resources | length == 2"},
        info("real", kind="Secret", **here) | {"check_mode": False},
        {"assert": {"that": f"lookup('kubeplan.core.api_resource', 'gadgets.{shop.group}').kind == 'Gadget'"}},
        {"command": f"grep -rlFf spellings {temporary}", "check_mode": False, "register": "found"}
        | {"failed_when": "found.rc != 1"},
    ]

    with no_writes(shop.plane):
        preview = ansible.play([*tasks, *waits], "--check", vars=variables, env={"ANSIBLE_LOCAL_TEMP": str(temporary)})

    assert preview["read"]["resources"][0]["data"] == {"password": STORED}
    assert (preview["until"].get("deferred"), preview["met"].get("deferred")) == (True, None)
    assert preview["real"]["resources"] == []
    assert ids(preview) == ids(ansible.play(tasks, vars=variables))


def test_a_loop_is_deferred_item_by_item_and_only_once_something_is_planned(shop, ansible):
    read = info("read", kind="ConfigMap", name="{{ item }}", namespace=shop.namespace)
    read |= {"register": "seen", "until": "seen.resources | length > 0", "failed_when": "not seen.resources"}
    tasks = [
        read | {"name": "too early", "loop": ["settings"], "retries": 1, "delay": 0, "ignore_errors": True},
        managed("write", definition=config_map(), namespace=shop.namespace),
        read | FOR_EVER | {"loop": ["missing", "settings", "missing"]},
        managed("roll out", definition=deployment(), namespace=shop.namespace)
        | FOR_EVER
        | {"until": "seen.result.status.readyReplicas == 1"},
    ]

    played = ansible.play(tasks, "--check")

    assert "FAILED - RETRYING: [localhost]: too early" in played.text
    assert "deferred" not in played["too early"]["results"][0]
    assert [item.get("deferred") for item in played["read"]["results"]] == [True, None, True]
    assert played["roll out"]["deferred"]


def test_a_wait_is_deferred_only_for_what_does_not_hold_yet(shop):
    with shop.one_playbook(previewed=True):
        shop.preview(definition=[config_map(), deployment()])
        ready, unready, missing = (shop.info(kind=kind, wait=True) for kind in ("ConfigMap", "Deployment", "Pod"))

    assert [result.get("deferred") for result in (ready, unready, missing)] == [None, True, True]
    assert not unready["resources"][0].get("status")


def test_an_object_of_a_planned_namespace_reads_with_its_defaults_and_no_invented_address(shop):
    name = f"{shop.namespace}-new"
    with shop.one_playbook(previewed=True):
        shop.preview(definition=[obj("v1", "Namespace", name), service()], namespace=name)
        shop.preview(definition=service(selector={"app": "web"}), namespace=name)
        (found,) = shop.info(kind="Service", namespace=name)["resources"]

    assert (found["spec"]["type"], found["spec"]["selector"]) == ("ClusterIP", {"app": "web"})
    assert found["spec"]["clusterIP"] == "(known after apply)"


def test_a_planned_release_is_read_upgraded_and_uninstalled_as_in_the_run(shop, tmp_path):
    release = Release(shop, tmp_path)
    length = '{{ (lookup "v1" "Secret" .Release.Namespace "login").data.password | b64dec | len }}'
    text = (
        f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: app}}\ndata: {{a: n{length}, b: {{{{ .Values.b }}}} }}\n"
    )
    release.chart(files={"templates/app.yaml": text})

    def playbook(check):
        with shop.one_playbook(previewed=check):
            shop.run(definition=secret(password=PASSWORD), check=check)
            for task in ({"values": {"b": "x"}}, {"values": {"b": "x"}}, {"values": {"b": "z"}}, {"state": "absent"}):
                plan_id = release.run(check=check, **task)["plan"]["id"]
                yield plan_id, release.info().get("status", {}).get("revision")

    preview = list(playbook(check=True))

    assert [revision for _id, revision in preview] == ["1", "1", "2", None]
    assert preview == list(playbook(check=False))


def test_what_was_planned_for_one_cluster_is_not_read_from_another(shop, ansible):
    config = json.loads(shop.plane.kubeconfig().read_text())
    cluster = config["clusters"][0]["cluster"]
    cluster |= {"server": cluster["server"].replace("127.0.0.1", "localhost"), "tls-server-name": "127.0.0.1"}
    other = str(ansible.write("other.kubeconfig", config))

    with shop.one_playbook(previewed=True):
        shop.preview(definition=config_map())
        assert shop.info(kind="ConfigMap", name="settings", kubeconfig=other)["resources"] == []
