import copy

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path, parse_path
from ansible_collections.kubeplan.core.plugins.module_utils._merge.targets import reconcile
from support.written import MARK, merged, owners_of, written


def app(**fields):
    return {"spec": {"containers": [{"name": "app", **fields}]}}


def env(names):
    return app(env=[{"name": name} for name in names])


def laid(parts, declared, kind="Pod", ours=False, **options):
    live = written(parts, kind, ours)
    before = copy.deepcopy([live, declared])
    result = reconcile(owners_of(live, **options), merged({"kind": kind}, declared, MARK if ours else {}))
    assert [live, declared] == before
    return result


@pytest.mark.parametrize(
    ("parts", "declared", "expected"),
    [
        pytest.param({"kubeplan": app(image="a"), "": app(tty=True)}, app(image="b"), app(image="b", tty=True)),
        pytest.param({"kubeplan": app(args=["a", "b"])}, app(args=["b"]), app(args=["b"]), id="atomic list"),
        pytest.param({"kubeplan": env("AB")}, env("BCA"), env("BCA"), id="declared order"),
        pytest.param({"kubeplan": env("A"), "acme": env("X")}, env("BA"), env("BAX"), id="another's item stays put"),
        pytest.param({"kubeplan": app(image="a")}, app(image="a", env=[]), app(image="a"), id="empty list"),
        pytest.param(
            {"kubeplan": app(resources={"limits": {"cpu": "1"}})},
            app(resources={"limits": {"cpu": "1000m"}}),
            app(resources={"limits": {"cpu": "1"}}),
            id="respelled quantity",
        ),
        pytest.param(
            {"acme": app(livenessProbe={"httpGet": {"port": 80}, "periodSeconds": 5})},
            app(livenessProbe={"grpc": {"port": 80}}),
            app(livenessProbe={"grpc": {"port": 80}, "periodSeconds": 5}),
            id="exclusive sibling",
        ),
    ],
)
def test_the_target(parts, declared, expected):
    assert laid(parts, declared).target["spec"] == expected["spec"]


@pytest.mark.parametrize(
    ("holder", "options", "value", "conflict"),
    [
        ("kubectl-edit", {}, "ours", False),
        ("kubectl-edit", {"conflicts": "yield"}, "ours", False),
        ("kubectl-edit", {"conflicts_with_anyone": True}, "ours", True),
        ("before-first-apply", {}, "ours", False),
        ("acme-tool", {}, "ours", True),
        ("mesh-operator", {}, "ours", True),
        ("mesh-operator", {"conflicts": "yield"}, "theirs", False),
        ("mesh-operator", {"ignore_fields": (parse_path("data.*"),)}, "theirs", False),
    ],
)
def test_a_declared_field_that_another_holds(holder, options, value, conflict):
    result = laid({holder: {"data": {"a": "theirs"}}}, {"data": {"a": "ours"}}, "ConfigMap", **options)

    assert (result.target["data"]["a"], bool(result.conflicts)) == (value, conflict)


@pytest.mark.parametrize(
    ("holder", "expected"),
    [("mesh-operator", "eA=="), ("OpenAPI-Generator", "eA=="), ("before-first-apply", "eA=="), ("kubectl-edit", "")],
)
def test_a_placeholder_yields_to_whoever_may_be_its_controller(holder, expected):
    result = laid({holder: {"data": {"a": "eA=="}}}, {"data": {"a": ""}}, "Secret", ours=True)

    assert result.target["data"]["a"] == expected


IMAGE = {"f:spec": {"f:containers": {'k:{"name":"app"}': {".": {}, "f:name": {}, "f:image": {}}}}}


@pytest.mark.parametrize(
    ("parts", "declared", "options", "expected"),
    [
        pytest.param({"curl": app(image="a")}, app(image="a"), {}, IMAGE, id="an updater's field"),
        pytest.param({"gitops": app(image="a")}, app(image="a"), {}, {}, id="an applier's field"),
        pytest.param({"kubectl": app(resources={})}, app(resources={}), {}, {}, id="an applier's empty map"),
        pytest.param({"gitops": app(image="a", tty=True)}, app(image="b", tty=True), {}, IMAGE, id="what we change"),
        pytest.param({"gitops": app(image="a"), "kubeplan": app(image="a")}, app(image="a"), {}, IMAGE, id="held"),
        pytest.param({"gitops": app(image="a")}, app(image="a"), {"adopt": True}, IMAGE, id="adopted"),
    ],
)
def test_what_we_claim_on_a_shared_object(parts, declared, options, expected):
    assert laid(parts, declared, **options).fields == expected


def test_an_item_that_is_declared_twice_is_reported():
    result = reconcile(owners_of(written({"kubeplan": env("A")})), env("AA"))

    assert list(map(format_path, result.duplicates)) == ["spec.containers[name=app].env[name=A]"]
