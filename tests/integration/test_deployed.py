"""deployed_info, and the playbook that prints it for a fleet."""

import json
import re

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._helm.history import as_secret
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.deployed_info import (
    DEPLOYED_INFO_SPEC,
    list_deployed,
)
from support.charts import Release
from support.controlplane import write_kubeconfig
from support.playbooks import Playbooks
from support.samples import config_map, deployment, obj, secret
from support.stacks import Stack
from support.workshop import Workshop, no_writes


def survey(shop, check=False, **options):
    params = ArgumentSpecValidator(DEPLOYED_INFO_SPEC).validate({"namespaces": [shop.namespace], **options})
    with no_writes(shop.plane):
        return shop.perform(list_deployed, params.validated_parameters, check)


def rows(shop, **options):
    return {entry["name"]: entry for entry in survey(shop, **options)["deployed"]}


def edits(entry):
    return {edit["name"]: edit["fields"] for edit in entry["edited"]}


def record(shop, name, version=1, status="deployed", manifest=""):
    chart = {"metadata": {"name": "web", "version": f"1.{version}.0"}}
    info = {"status": status, "last_deployed": "2026-03-01T01:30:00.123456789+02:00"}
    release = {"name": name, "namespace": shop.namespace, "version": version, "manifest": manifest}
    return as_secret({**release, "chart": chart, "info": info}, {})


def test_releases_and_bundles_have_their_origin_and_their_hand_edits_but_no_values(shop, tmp_path):
    release = Release(shop, tmp_path)
    release.chart(config_map(colour="green"), secret(password="{{ .Values.password }}"), version="1.4.0")
    installed = release.run(values={"password": "hunter2"})
    release.helm("install", "plain", release.chart_folder, "-n", (other := Workshop(shop.plane)).namespace)
    bundled = shop.run(definition=[deployment("web", {"replicas": 2}), config_map("fix", a="1")], bundle="edge")
    assert [entry["edited"] for entry in rows(shop).values()] == [[], []]

    shop.edit(secret(), {"stringData": {"password": "letmein"}})
    shop.edit(deployment(), {"spec": {"replicas": 7}}, "kubectl", "scale")
    shop.edit(config_map("fix"), {"metadata": {"annotations": {"kubeplan.core/hold": "incident 4471"}}})
    shop.edit(config_map(), {"data": {"by": "a controller"}}, "some-operator")
    other.edit(config_map(), {"data": {"colour": "red"}}, "our-console")
    found = rows(shop, namespaces=[shop.namespace, other.namespace, shop.namespace], hand_managers=["our-*"])

    assert [(name, entry["type"]) for name, entry in found.items()] == [
        ("edge", "bundle"),
        ("plain", "release"),
        ("shop", "release"),
    ]
    ours, plain, edge = found["shop"], found["plain"], found["edge"]
    assert (ours["chart"], ours["chart_version"], ours["status"], ours["by"]) == ("shop", "1.4.0", "deployed", "admin")
    assert (ours["plan_id"], edge["plan_id"]) == (installed["plan"]["id"], bundled["plan"]["id"])
    assert (plain["by"], plain["updated"][:13]) == (None, plain["edited"][0]["updated"][:13])
    assert list(edits(ours).values()) == [["data.password"]]
    assert (edits(edge), edits(plain)) == ({"web": ["spec.replicas"]}, {"settings": ["data.colour"]})
    assert [(held["name"], held["reason"]) for held in edge["held"]] == [("fix", "incident 4471")]
    assert not re.search("hunter2|letmein|aHVudGVy|bGV0bWVp|green", json.dumps(found))


def test_a_bundle_is_failed_until_a_run_succeeds_and_pending_under_a_lock(shop):
    def run(colour, replicas, **options):
        definition = [config_map(colour=colour), deployment("web", {"replicas": replicas})]
        return shop.run(definition=definition, bundle="edge", **options)

    def state():
        return rows(shop)["edge"]["status"], rows(shop)["edge"]["plan_id"]

    first = run("green", 0)["plan"]["id"]
    assert run("red", 1, wait=True, wait_timeout=2, on_failure="rollback", fails=True)["rolled_back"]
    assert state() == ("deployed", first)

    second = run("red", 1, wait=True, wait_timeout=1, fails=True)["plan"]["id"]
    with no_writes(shop.plane):
        run("red", 1, check=True)
    assert state() == ("failed", second)

    assert not run("red", 1)["changed"]
    with no_writes(shop.plane):
        run("red", 1)
    assert state() == ("deployed", second)

    shop.edit(config_map("kubeplan-edge"), {"metadata": {"annotations": {"kubeplan.core/lock": "a killed run"}}})
    assert state() == ("pending", second)


def test_a_stack_names_its_units_and_has_their_edits(shop, tmp_path):
    stack = Stack(shop, tmp_path)
    applied = stack.run({"web": stack.chart("web", config_map(a="1")), "edge": stack.manifests(config_map("edge"))})
    shop.edit(config_map(), {"data": {"a": "2"}})
    found = rows(shop)
    assert {name: (entry["type"], entry["stack"]) for name, entry in found.items()} == {
        "edge": ("bundle", "platform"),
        "platform": ("stack", None),
        "web": ("release", "platform"),
    }
    assert (edits(found["platform"]), found["platform"]["plan_id"]) == ({"settings": ["data.a"]}, applied["plan"]["id"])


@pytest.mark.parametrize("maker", ["kubectl-create", "kubectl-client-side-apply"])
def test_adopting_and_restarting_are_no_edits_and_an_edit_ends_when_it_is_undone(shop, maker):
    shop.create(deployment(), maker)
    task = {"definition": deployment(), "bundle": "edge", "adopt": True}
    shop.run(**task)
    restart = {"annotations": {"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}}
    shop.edit(deployment(), {"spec": {"template": {"metadata": restart}}}, "kubectl-rollout")
    assert edits(rows(shop)["edge"]) == {}
    shop.edit(deployment(), [{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "b"}])
    assert edits(rows(shop)["edge"]) == {"web": ["spec.template.spec.containers[name=app].image"]}
    shop.run(**task)
    assert edits(rows(shop)["edge"]) == {}


def test_the_last_revision_counts_and_a_damaged_record_is_one_row(shop):
    for version, status in ((8, "superseded"), (9, "deployed"), (10, "failed")):
        shop.create(record(shop, "tried", version, status))
    shop.create({**record(shop, "broken"), "data": {"release": "bm90IGEgcmVjb3Jk"}})
    stack = config_map("kubeplan-stack.torn")
    shop.create({**stack, "metadata": {**stack["metadata"], "labels": {"kubeplan.core/stack-record": "torn"}}})

    found = rows(shop)
    # While it is there, no stack on this cluster removes a unit.
    shop.delete(stack)

    assert {name: entry["status"] for name, entry in found.items()} == {
        "broken": "damaged",
        "torn": "damaged",
        "tried": "failed",
    }
    assert (found["tried"]["chart_version"], found["tried"]["updated"]) == ("1.10.0", "2026-02-28T23:30:00Z")
    assert "sh.helm.release.v1.broken.v1" in found["broken"]["problem"]


@pytest.mark.parametrize(
    "spelling",
    [
        lambda made: f"---\n# Source: a.yaml\n{yaml.safe_dump(made)}".replace("\n", "\r\n"),
        json.dumps,
        lambda made: yaml.safe_dump(obj("v1", "List", "", items=[made])),
        lambda made: f"kind: Secret\napiVersion: v1\n--- # next\n{yaml.safe_dump(made).replace('Map', 'Map # why')}",
    ],
)
def test_edits_are_found_however_the_manifest_is_written(shop, spelling):
    marks = {"meta.helm.sh/release-name": "odd", "meta.helm.sh/release-namespace": shop.namespace}
    metadata = {"name": "settings", "annotations": marks, "labels": {"app.kubernetes.io/managed-by": "Helm"}}
    shop.create({**config_map(a="1"), "metadata": metadata}, "helm")
    shop.create(record(shop, "odd", manifest=spelling(config_map(a="1"))))
    shop.edit(config_map(), {"data": {"a": "2"}})
    assert edits(rows(shop)["odd"]) == {"settings": ["data.a"]}


def test_requests_grow_with_the_kinds_and_not_with_the_releases(shop):
    manifest = yaml.safe_dump_all([config_map(), deployment()])
    for number in range(40):
        shop.create(record(shop, f"r{number}", manifest=manifest))
    start = len(shop.plane.audit())
    assert len(rows(shop)) == 40
    assert sum("objectRef" in event for event in shop.plane.audit()[start:] if event["verb"] in ("get", "list")) == 6


def test_a_confined_account_is_told_what_it_cannot_see(shop):
    shop.run(definition=[deployment(), config_map(a="1")], bundle="edge")
    shop.edit(config_map(), {"data": {"a": "2"}})
    kubeconfig = shop.grant("viewer", ["get", "list"], ("configmaps",))

    result = survey(shop, kubeconfig=kubeconfig)

    (edge,) = result["deployed"]
    assert (edits(edge), edge["unread"]) == ({"settings": ["data.a"]}, ["Deployment"])
    assert "may not list the records of releases" in result["gaps"][0]
    assert "name them in namespaces" in survey(shop, kubeconfig=kubeconfig, namespaces=None)["msg"]
    assert "empty item" in survey(shop, namespaces=[""])["msg"]


def test_a_preview_lists_what_earlier_tasks_would_install(shop, tmp_path):
    release = Release(shop, tmp_path)
    release.chart(config_map(), version="2.0.0")
    with shop.one_playbook(previewed=True):
        release.preview()
        assert rows(shop, check=True)["shop"]["chart_version"] == "2.0.0"


def test_the_status_playbook_marks_a_cluster_that_gives_no_answer(shop, tmp_path):
    shop.create(record(shop, "web"))
    shop.run(definition=config_map(a="1"), bundle="edge")
    shop.edit(config_map(), {"data": {"a": "2"}})
    ansible = Playbooks(shop.plane, tmp_path)
    write_kubeconfig(tmp_path / "wrong.yml", {"server": shop.plane.url}, "admin")
    hosts = {
        "east": {"kubeconfig": yaml.safe_load(shop.plane.kubeconfig().read_text())},
        "west": {"kubeconfig": "wrong.yml"},
        "north": {"kubeconfig": "{{ never_set }}"},
    }
    inventory = ansible.write("hosts.yml", {"clusters": {"hosts": hosts}})

    played = ansible.run(
        "kubeplan.core.status", "-i", inventory, "-e", f"kubeplan_hosts=clusters namespaces={shop.namespace}"
    )

    lines = played["Print one table for all clusters"]["msg"]
    assert [re.split(" {2,}", line) for line in lines[:3]] == [
        ["NAME", "NAMESPACE", "TYPE", "east", "west (no answer)", "north (no answer)"],
        ["edge", shop.namespace, "bundle", "deployed (1 edited)", "?", "?"],
        ["web", shop.namespace, "release", "1.1.0", "?", "?"],
    ]
    assert lines[4] == f"east: ConfigMap {shop.namespace}/settings was edited by kubectl-edit: data.a"
    assert "certificate" in lines[5]
