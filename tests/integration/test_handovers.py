"""Objects that move between bundles and releases, and values that move between objects."""

import pytest

from support import proxy
from support.charts import Release, kept
from support.samples import config_map, deployment, obj, service

PRUNING = {"bundle": "shop", "prune": True}


def uid(shop):
    return shop.get(service())["metadata"]["uid"]


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


@pytest.mark.parametrize("bundle", ["edge", None])
@pytest.mark.parametrize("by_helm", [False, True])
def test_a_release_lets_go_of_what_an_earlier_task_declares(shop, release, by_helm, bundle):
    release.chart(config_map(), service())
    release.helm("install", "shop", release.chart_folder) if by_helm else release.run()
    before = uid(shop)
    release.chart(config_map())

    for _run in range(2):
        with shop.one_playbook():
            changed = [shop.run(definition=service(), bundle=bundle)["changed"], release.run()["changed"]]

    assert (changed, uid(shop)) == ([False, False], before)
    assert "meta.helm.sh" not in str(shop.get(service())["metadata"].get("annotations"))


def test_a_release_lets_go_of_what_another_playbook_has_put_in_a_bundle(shop, release):
    release.chart(config_map(), service())
    release.helm("install", "shop", release.chart_folder)
    shop.run(definition=service(), bundle="edge")

    assert release.converge(state="absent").actions == {"ConfigMap settings": "delete", "Service web": "update"}


@pytest.mark.parametrize("loser", ["bundle", "release"])
def test_a_preview_names_the_order_for_a_move_to_a_later_release(shop, release, tmp_path, loser):
    other = Release(shop, tmp_path / "other")
    other.chart(config_map(), service())
    lose = other.run if loser == "release" else shop.run
    options = {"name": "other"} if loser == "release" else {"definition": config_map(), **PRUNING}
    lose(**options | ({} if loser == "release" else {"definition": [config_map(), service()]}))
    other.chart(config_map())
    release.chart(service())
    before = uid(shop)

    with shop.one_playbook(previewed=True):
        lose(**options, check=True)
        assert "put this task first" in release.preview(take_ownership=True, fails=True)["msg"]
    for _run in range(2):
        with shop.one_playbook():
            changed = [release.run(take_ownership=True)["changed"], lose(**options)["changed"]]
    assert (changed, uid(shop)) == ([False, False], before)


def test_an_object_is_released_from_a_release_only_with_a_keep_policy(shop, release):
    release.chart(config_map(), service())
    release.run()
    assert "helm.sh/resource-policy" in shop.refused(definition=service(), state="released")

    release.chart(config_map(), kept(service()))
    release.run()
    shop.converge(definition=service(), state="released")
    release.chart(config_map())

    assert not release.converge().actions
    assert shop.get(service())


def test_the_default_priority_class_moves_in_one_input(shop):
    def classes(*defaults, **more):
        made = [(f"{shop.namespace}-{name}", name in defaults) for name in "abc"]
        return [obj("scheduling.k8s.io/v1", "PriorityClass", n, value=0, globalDefault=d, **more) for n, d in made]

    try:
        shop.run(definition=classes("b")[:2])
        for default in "acb":
            assert shop.converge(definition=classes(default), concurrency=1)["changed"]
        assert "already marked as default" in shop.refused(definition=classes("a", "b", description="changed"))
    finally:
        shop.run(definition=classes(), state="absent")


def test_a_node_port_moves_in_one_input_and_back_in_a_rollback(shop, gate):
    def services(holder, port):
        return [
            service(name, **({"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]} if name == holder else {}))
            for name in "ab"
        ]

    shop.run(definition=services("b", None))
    port = shop.get(service("b"))["spec"]["ports"][0]["nodePort"]
    gate.on(lambda request: request.is_write and "deployments" in request.path, proxy.answer(403))

    assert shop.run(definition=[*services("a", port), deployment()], on_failure="rollback", fails=True)["rolled_back"]
    assert shop.get(service("b"))["spec"]["ports"][0]["nodePort"] == port
    shop.converge(definition=services("a", port), concurrency=1)

    assert shop.get(service("a"))["spec"]["ports"][0]["nodePort"] == port
