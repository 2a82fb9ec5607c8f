"""tenant_namespace and automation_account, tested by using the access that they give."""

import json
import stat

import pytest
import yaml

from support.playbooks import MANAGED, Playbooks, managed
from support.roles import HERE, Batch, role
from support.samples import config_map, crd, gadget, obj, secret
from support.workshop import eventually

BATCH = Batch()
LIMITS = {
    "plain": ({"cpu": 0.5}, {"default": {"cpu": "500m"}, "defaultRequest": {"cpu": "500m"}}),
    "by part": (
        {"max": {"memory": "1024Mi"}, "defaultRequest": {"memory": "1Mi"}},
        {"max": {"memory": "1Gi"}, "default": {"memory": "1Gi"}, "defaultRequest": {"memory": "1Mi"}},
    ),
    "as items": ([{"type": "Pod", "max": {"cpu": 2}}], {"type": "Pod", "max": {"cpu": "2"}}),
}


def tenant(**variables):
    return BATCH.manifests("tenant_namespace", name=HERE, **variables)


def account(**variables):
    return BATCH.manifests("automation_account", name="ci", namespace=HERE, target_namespaces=[HERE], **variables)


@pytest.mark.parametrize(("made", "expected"), [(tenant(limits=a), b) for a, b in LIMITS.values()], ids=LIMITS)
def test_a_tenants_limits(shop, made, expected):
    shop.converge(**made.options(shop))
    assert shop.get(obj("v1", "LimitRange", "tenant"))["spec"]["limits"] == [{"type": "Container", **expected}]


PEOPLE = {"admin_groups": ["editors"], "viewer_users": ["viewer"]}
FULL = tenant(**PEOPLE, quota={"requests": {"cpu": 1.5}}, allowed_namespaces=["edge"], pod_security="baseline")
BARE = tenant(quota={}, limits={}, network_policy=False)


def test_a_tenant_gains_and_loses_its_parts(shop):
    shop.converge(**FULL.options(shop))
    assert shop.get(obj("v1", "ResourceQuota", "tenant"))["spec"]["hard"] == {"requests.cpu": "1500m"}
    peers = shop.get(obj("networking.k8s.io/v1", "NetworkPolicy", "tenant"))["spec"]["ingress"][0]["from"]
    assert peers == [
        {"podSelector": {}},
        {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "edge"}}},
    ]
    url = f"/api/v1/namespaces/{shop.namespace}/configmaps"
    eventually(lambda: shop.plane.request("POST", url, config_map(), user="editor")[0] == 201)
    eventually(lambda: shop.plane.request("GET", url, user="viewer")[0] == 200)
    assert shop.plane.request("POST", url, config_map("other"), user="viewer")[0] == 403

    plan = shop.converge(**BARE.options(shop))
    assert plan["plan"]["summary"]["to_delete"] == 5
    assert ("remove", 'metadata.labels["pod-security.kubernetes.io/enforce"]') in plan.changes


def test_removal_deletes_only_a_namespace_that_the_role_made(shop, tmp_path):
    made, found = f"{shop.namespace}-made", shop.namespace
    tasks = [
        role("tenant_namespace", name=name, state=state, wait=False)
        for state in ("present", "absent")
        for name in (made, found)
    ]
    tasks.insert(2, managed("the team's own bundle", definition=config_map(), namespace=made, bundle="shop"))
    Playbooks(shop.plane, tmp_path).play(tasks)
    going = shop.get(obj("v1", "Namespace", made))
    assert going is None or going["status"]["phase"] == "Terminating"
    assert shop.get(obj("v1", "Namespace", found))["status"]["phase"] == "Active"
    assert not shop.get(obj("v1", "ResourceQuota", "tenant"))


def test_a_reader_previews_a_writer_writes_and_removal_revokes(shop, tmp_path):
    shop.run(definition=[crd(shop.group), gadget(shop.group, size=1), secret(password="x")], wait=True)
    ansible, home = Playbooks(shop.plane, tmp_path), f"{shop.namespace}-ci"
    reader, writer, saved = (tmp_path / name for name in ("reader", "writer", "saved"))
    limited = {"access": "write", "target_namespaces": [shop.namespace], "return_token": True}
    keep = {"content": "{{ automation_account_credentials | to_json }}", "dest": saved, "mode": "0600"}
    played = ansible.play(
        [
            role("automation_account", name="reader", namespace=home, kubeconfig_dest=reader),
            role("automation_account", name="writer", namespace=home, kubeconfig_dest=writer, **limited),
            {"ansible.builtin.copy": keep, "no_log": True},
        ],
        "-vvv",
        "--diff",
    )
    tokens = [yaml.safe_load(path.read_text())["users"][0]["user"]["token"] for path in (reader, writer)]
    assert not any(token in played.text + json.dumps(played.results) for token in tokens)
    assert stat.S_IMODE(reader.stat().st_mode) == 0o600
    assert json.loads(saved.read_text()) == {
        "host": shop.plane.url,
        "token": tokens[1],
        "ca_cert": shop.plane.ca.read_text(),
    }

    wanted = [config_map(a="1"), gadget(shop.group, size=2)]
    preview = shop.preview(definition=wanted, kubeconfig=reader)
    assert preview.actions == {"ConfigMap settings": "create", "Gadget one": "update"}
    assert "forbidden" in shop.run(definition=wanted, kubeconfig=reader, fails=True)["msg"]
    assert "forbidden" in shop.info(kind="Secret", name="login", kubeconfig=reader, fails=True)["msg"]
    with pytest.raises(RuntimeError, match="Forbidden"):
        shop.plane.kubectl("get", "--raw", f"/api/v1/namespaces/{home}/pods/any/exec", f"--token={tokens[0]}")
    assert shop.converge(definition=wanted, kubeconfig=writer)["changed"]
    assert "forbidden" in shop.run(definition=config_map(), namespace=home, kubeconfig=writer, fails=True)["msg"]

    ansible.play([role("automation_account", name="reader", namespace=home, state="absent")])
    assert not shop.get(obj("v1", "Secret", "reader-token", {"namespace": home}))
    assert f"kubeplan:{home}:reader" not in shop.plane.kubectl("get", "clusterroles,clusterrolebindings", "-o", "name")


FIRST_TOKEN, SECOND_TOKEN = account(), account(token_secret="second", read_secrets=True)


def test_a_new_token_replaces_the_old_and_secrets_are_read_on_request(shop):
    shop.converge(**FIRST_TOKEN.options(shop))
    plan = shop.converge(**SECOND_TOKEN.options(shop))
    assert (plan.actions["Secret ci-token"], plan.actions["Secret second"]) == ("delete", "create")
    as_account = f"--as=system:serviceaccount:{shop.namespace}:ci"
    assert "second" in shop.plane.kubectl("get", "secrets", "-n", shop.namespace, as_account)


def test_the_callers_module_defaults_hold_beside_an_approval(shop, tmp_path):
    nowhere = {"KUBECONFIG": str(tmp_path / "none")}
    own = {"kubeconfig": str(shop.plane.kubeconfig()), "field_manager": "caller", "expect_plan": ["0"]}
    lean = {"name": shop.namespace, "quota": "{{ {'pods': 1, 'services': omit} }}", "limits": "{{ omit }}"}
    task = role("tenant_namespace", **lean)
    tasks = [
        {"block": [task], "rescue": [{"ansible.builtin.meta": "noop"}]},
        {"ansible.builtin.set_fact": {"approved": "{{ tenant_namespace_result.plan.id }}"}},
        role("tenant_namespace", **lean, expect_plan="{{ approved }}"),
    ]
    played = Playbooks(shop.plane, tmp_path).play(tasks, env=nowhere, module_defaults={MANAGED: own})
    (refusal,) = (result["msg"] for result in played.results if result["failed"])
    assert "expect_plan does not list" in refusal
    quota = shop.get(obj("v1", "ResourceQuota", "tenant"))
    assert quota["spec"]["hard"] == {"pods": "1"}
    assert "caller" in {entry["manager"] for entry in quota["metadata"]["managedFields"]}
    assert shop.get(obj("v1", "LimitRange", "tenant"))["spec"]["limits"][0]["default"]["cpu"] == "500m"
