"""No sensitive value shows in a result, a diff, an error or the run's memory."""

import base64
import json

import pytest

from support.samples import config_map, crd, deployment, gadget, obj, secret, service
from support.webhook import Webhook, allow, deny
from support.workshop import eventually

OLD, NEW = "quince-ladder-18", 'fennel "harbour"\nsecond-line-of-key'


def assert_hidden(*outputs):
    text = json.dumps(outputs)
    for value in (OLD, NEW):
        assert base64.b64encode(value.encode()).decode() not in text
    assert not [word for word in ("quince", "fennel", "second-line") if word in text]


@pytest.mark.parametrize(
    "options", [{}, {"apply": False}, {"force": True}, {"adopt": True}, {"diff_format": "objects"}]
)
def test_a_changed_secret_shows_its_keys_only(shop, options):
    shop.plane.kubectl("apply", "-n", shop.namespace, "-f", "-", stdin=secret(password=OLD))

    with shop.one_playbook(previewed=True):
        preview = shop.preview(definition=secret(password=NEW), **options)
        memory = shop.memory
    run = shop.run(definition=secret(password=NEW), **options)

    assert ("update", "data.password") in preview.changes
    assert_hidden(preview, run, memory, shop.run(definition=secret(), state="absent", **options))


def test_reveal_secrets_shows_them_in_the_result_and_only_there(shop):
    run = shop.run(definition=secret(password=OLD), reveal_secrets=True)

    assert base64.b64decode(run.pop("result")["data"]["password"]).decode() == OLD
    assert_hidden(run)


def test_only_the_slow_id_depends_on_a_secrets_value(shop):
    shop.run(definition=secret(a="first"))
    one, other = (shop.preview(definition=secret(a=value))["plan"] for value in (OLD, NEW))
    reviewed = one["id"]
    assert other["id"] != reviewed
    assert other | {"id": reviewed} == one

    shop.edit(secret(), {"stringData": {"a": "hotfix"}})

    assert shop.preview(definition=secret(a=OLD))["plan"]["id"] != reviewed


@pytest.mark.parametrize("kind", ["Deployment", "Gadget"])
def test_an_approved_sensitive_change_outlasts_a_status_write_but_no_hotfix(shop, kind):
    def wanted(value):
        return deployment(args=[value]) if kind == "Deployment" else gadget(shop.group, token=value)

    def plan_id():
        hidden = ["spec.token", "spec.template.spec.containers[*].args"]
        return shop.preview(definition=wanted(NEW), sensitive_fields=hidden)["plan"]["id"]

    shop.run(definition=[crd(shop.group), wanted(OLD)])
    approved = plan_id()

    shop.set_status(wanted(OLD), collisionCount=7)
    assert plan_id() == approved

    shop.edit(wanted(OLD), wanted("hotfix"))
    assert plan_id() != approved

    shop.delete(wanted(OLD))
    shop.run(definition=wanted("namesake"))
    assert plan_id() != approved


@pytest.mark.parametrize(
    ("wanted", "path"),
    [
        (lambda value: {**deployment(), "metadata": {"name": "web", "labels": {"a": value}}}, "metadata.labels.a"),
        (lambda value: service(selector={"a": value}), "spec.selector.a"),
    ],
    ids=["metadata", "a kind that counts no generations"],
)
def test_a_hotfix_that_raises_no_generation_voids_an_approved_sensitive_change(shop, wanted, path):
    first = wanted("first")
    shop.create({**first, "metadata": {**first["metadata"], "generation": 5}})
    approved = shop.preview(definition=wanted("second"), sensitive_fields=[path])["plan"]["id"]

    shop.edit(first, wanted("hotfix"))

    assert shop.preview(definition=wanted("second"), sensitive_fields=[path])["plan"]["id"] != approved


@pytest.mark.parametrize(
    "broken",
    [
        secret(password=NEW) | {"type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": NEW}},
        secret(password=NEW) | {"data": {"raw": OLD}},
        secret(password=NEW) | {"immutable": OLD},
        secret(password=NEW) | {"stringdata": {"a": OLD}},
        secret(**{"bad key": NEW}),
        secret() | {"stringData": [OLD]},
        f"kind: Secret\napiVersion: v1\nmetadata: {{name: login}}\nstringData:\n  a: *{OLD}\n",
        f"kind: Secret\napiVersion: v1\nmetadata: {{name: login}}\nstringData:\n  a: {OLD}: x\n",
    ],
)
def test_errors_quote_no_value(shop, broken):
    on_create = shop.refused(definition=broken)
    shop.run(definition=secret(password=OLD))

    assert_hidden(on_create, shop.refused(definition=broken))


def test_what_a_webhook_says_is_scrubbed(shop):
    def decide(request):
        said = f"saw {request['object']['data']} and {base64.b64decode(request['object']['data']['a']).decode()}"
        return deny(said) if request["name"] == "denied" else allow(" ".join(said.split()))

    with Webhook(decide) as hook:
        configuration = hook.configuration(shop.namespace, namespace=shop.namespace, resources=["secrets"])
        shop.create(configuration)
        eventually(lambda: shop.preview(definition=secret(a=OLD)).warned)

        assert_hidden(shop.refused(definition=secret("denied", a=NEW)), shop.run(definition=secret(a=OLD)))
        shop.delete(configuration)


def test_sensitive_fields_are_masked_wherever_they_move(shop):
    container = "spec.template.spec.containers[*]"
    options = {"sensitive_fields": [f"{container}.env[name=TOKEN].value", f"{container}.args", "data.key"]}

    def wanted(value, *args):
        return [deployment(env=[{"name": "TOKEN", "value": value}], args=list(args)), config_map(key=value, open="yes")]

    previews = [shop.converge(definition=d, **options) for d in (wanted(OLD, OLD, NEW), wanted(NEW, NEW, OLD))]

    assert_hidden(previews)
    assert 'data.open: "yes"' in previews[0].text
    assert len(previews[1].changes) == 4


def test_a_hidden_field_is_named_in_the_plan_without_its_value(shop):
    previews = [
        shop.converge(definition=config_map(a=value, b=value[0]), hidden_fields=["data.a"]) for value in (OLD, NEW)
    ]

    assert_hidden(previews)
    assert previews[1].text.splitlines()[3:] == ["    ~ data.a: (sensitive)", "    ~ data.b: q -> f"]


def test_a_failed_json_patch_quotes_no_value(shop):
    shop.run(definition=secret(password=OLD))
    target = {"definition": obj("v1", "Secret", "login"), "state": "patched"}

    for operation in (
        {"op": "test", "path": "/data/password", "value": NEW},
        {"op": "replace", "path": "/data/x/y", "value": NEW},
    ):
        assert_hidden(shop.refused(**target, json_patch=[operation]))
    assert_hidden(shop.refused(**target, json_patch=[{"op": "add", "path": "/data/x", "value": NEW}]))
    preview = shop.converge(**target, json_patch=[{"op": "add", "path": "/stringData", "value": {"x": NEW}}])
    assert preview.changes == {("add", "data.x")}
    assert_hidden(preview)
