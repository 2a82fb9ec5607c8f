"""state: patched and json_patch."""

from support.samples import config_map, crd, deployment, fields, gadget, obj

APP = "spec.template.spec.containers[name=app]"


def test_a_patch_merges_by_key_and_the_manifest_leaves_it_alone(shop):
    wanted = deployment(env=[{"name": "A", "value": "1"}])
    shop.run(definition=wanted)
    containers = [{"name": "app", "env": [{"name": "B", "value": "2"}]}]
    patch = obj("apps/v1", "Deployment", "web", spec={"template": {"spec": {"containers": containers}}})

    assert shop.converge(definition=patch, state="patched").changes == {("add", f"{APP}.env[name=B].value")}
    assert not shop.converge(definition=wanted)["changed"]


def test_a_patch_merges_a_custom_resources_keyed_list(shop):
    item = fields(name="string") | {"required": ["name"]}
    parts = {"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    shop.run(definition=[crd(shop.group, fields(parts=parts)), gadget(shop.group, parts=[{"name": "a"}])])

    shop.converge(definition=gadget(shop.group, parts=[{"name": "b"}]), state="patched")
    assert shop.get(gadget(shop.group))["spec"]["parts"] == [{"name": "a"}, {"name": "b"}]
    shop.converge(definition=gadget(shop.group, parts=[{"name": "c"}]), apply=False)
    assert shop.get(gadget(shop.group))["spec"]["parts"] == [{"name": "c"}]


def test_null_removes_under_a_patch_and_is_undeclared_otherwise(shop):
    shop.create(config_map(a="1", b="2"))
    with_null = obj("v1", "ConfigMap", "settings", data={"a": None})

    assert not shop.converge(definition=with_null)["changed"]
    assert shop.converge(definition=with_null, state="patched").changes == {("remove", "data.a")}


def test_a_patch_creates_nothing(shop):
    assert "was not found" in shop.converge(definition=config_map(a="1"), state="patched").warned
    assert shop.get(config_map()) is None


def test_json_patch_is_previewed_by_field_and_idempotent_where_the_patch_is(shop):
    shop.run(definition=deployment(args=["a"], workingDir="/srv"))
    target, container = {"kind": "deploy", "name": "web", "state": "patched"}, "/spec/template/spec/containers/0"
    operations = [
        {"op": "test", "path": f"{container}/name", "value": "app"},
        {"op": "replace", "path": f"{container}/image", "value": "shop:2"},
        {"op": "remove", "path": f"{container}/workingDir"},
    ]

    assert shop.converge(**target, json_patch=operations).changes == {
        ("update", f"{APP}.image"),
        ("remove", f"{APP}.workingDir"),
    }
    append = [{"op": "add", "path": f"{container}/args/-", "value": "b"}]
    assert [shop.run(**target, json_patch=append).changes for _run in range(2)] == [
        {("add", f"{APP}.args[{n}]")} for n in (1, 2)
    ]


def test_a_bad_json_patch_is_named(shop):
    shop.run(definition=deployment())
    target = {"kind": "Deployment", "name": "web", "state": "patched"}

    for operation, expected in (
        ({"op": "test", "path": "/spec/replicas", "value": 9}, "the test failed"),
        ({"op": "replace", "path": "/spec/nothing/here", "value": 1}, "no such place"),
        ({"op": "remove", "path": "spec"}, "Begin with /"),
        ({"op": "frob", "path": "/spec"}, "not a valid RFC 6902"),
        ({"op": "add", "path": "/spec/replicsa", "value": 1}, "replicsa"),
        ({"op": "replace", "path": "/metadata/name", "value": "other"}, "may not change"),
        (
            {"op": "add", "path": "/spec/selector/matchExpressions", "value": [{"key": "app", "operator": "Exists"}]},
            "cannot replace",
        ),
    ):
        assert expected in shop.refused(**target, json_patch=[operation], on_immutable="replace")
