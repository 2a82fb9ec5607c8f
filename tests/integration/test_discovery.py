"""Finding a kind: the cache, a CRD that the server has not published yet, and older gateways."""

import json

import pytest

from support import proxy
from support.samples import config_map, crd, deployment, gadget, obj
from support.workshop import eventually


def index_crd(group):
    """Neither its plural nor its short name can be guessed from the kind."""
    definition = crd(group, kind="Index")
    definition["metadata"]["name"] = f"indices.{group}"
    definition["spec"]["names"].update(plural="indices", shortNames=["zq"])
    return definition


def remove_crd(shop, definition):
    shop.delete(definition)
    eventually(lambda: shop.get(definition) is None)


def delay_publication(shop, gate, api_version):
    """The next few looks at discovery miss an API version, as for seconds on a cluster with several API servers."""
    eventually(lambda: api_version in json.dumps(shop.plane.request("GET", "/apis")[1]))
    status, served = shop.plane.request("GET", "/apis")
    for group in served["groups"]:
        group["versions"] = [version for version in group["versions"] if version["groupVersion"] != api_version]
    gate.on(lambda request: request.path == "/apis", proxy.answer(status, served), times=2)


def test_the_cache_is_never_stale_after_a_crd_changes(shop):
    shop.run(definition=[crd(shop.group), gadget(shop.group, size=1)])
    remove_crd(shop, crd(shop.group))
    shop.create(crd(shop.group, scope="Cluster"))
    eventually(lambda: '"namespaced": false' in json.dumps(shop.plane.request("GET", f"/apis/{shop.group}/v1")[1]))

    assert shop.converge(definition=gadget(shop.group, size=1)).only["namespace"] is None


@pytest.mark.parametrize("word", ["Index", "indices", "zq", "indices.{group}"])
@pytest.mark.parametrize("api_version", ["{group}/v1", "v1", None])
def test_a_kind_that_is_not_published_yet_is_waited_for(shop, gate, word, api_version):
    definition = index_crd(shop.group)
    shop.create(definition)
    delay_publication(shop, gate, f"{shop.group}/v1")
    api_version = api_version and api_version.format(group=shop.group)
    try:
        assert shop.info(kind=word.format(group=shop.group), api_version=api_version)["api_found"]
    finally:
        # The next case's would be a namesake.
        remove_crd(shop, definition)


def test_a_version_that_is_not_published_yet_is_waited_for(shop, gate):
    definition = crd(shop.group)
    versions = definition["spec"]["versions"]
    versions.append({**versions[0], "name": "v2", "storage": False})
    shop.create(definition)
    delay_publication(shop, gate, f"{shop.group}/v2")

    assert shop.info(kind="Gadget", api_version=f"{shop.group}/v2")["api_found"]


def test_an_account_that_may_not_list_crds_waits_for_the_one_that_it_made(shop, gate):
    gate.on(lambda request: request.path.endswith("/customresourcedefinitions"), proxy.answer(403, "no list"), None)
    with shop.one_playbook():
        shop.run(definition=crd(shop.group))
        delay_publication(shop, gate, f"{shop.group}/v1")

        assert shop.run(definition=gadget(shop.group)).actions == {"Gadget one": "create"}


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_namesake_that_the_run_has_just_made_makes_a_kind_ambiguous(shop, gate, state):
    kind, newer = f"K{shop.namespace}", f"x{shop.group}"
    shop.run(definition=[crd(shop.group, kind=kind), obj(f"{shop.group}/v1", kind, "one")])
    with shop.one_playbook():
        shop.run(definition=crd(newer, kind=kind))
        delay_publication(shop, gate, f"{newer}/v1")

        assert f"{shop.group}/v1 or {newer}/v1" in shop.run(kind=kind, name="one", state=state, fails=True)["msg"]


@pytest.mark.parametrize("flaw", ["no served version", "a short name that is taken"])
def test_a_kind_that_will_never_be_published_is_not_waited_for(shop, gate, flaw):
    shop.run(definition=crd(shop.group), set={"spec.names.shortNames": [shop.namespace]}, wait=True)
    barren = crd(shop.group, kind="Barren")
    if flaw == "no served version":
        barren["spec"]["versions"][0]["served"] = False
    else:
        barren["spec"]["names"]["shortNames"] = [shop.namespace]
    shop.create(barren)
    eventually(lambda: shop.get(barren)["status"].get("conditions"))
    gate.reset()

    assert not shop.info(kind="Barren", api_version=f"{shop.group}/v1")["api_found"]
    assert [request.path for request in gate.requests].count("/apis") == 1


def test_many_objects_of_kinds_that_are_gone_take_one_look_at_the_crds(shop, gate):
    barren = crd(shop.group)
    barren["spec"]["versions"][0]["served"] = False
    shop.create(barren)
    gone = [obj(f"{shop.group}/v1", kind, f"g{n}") for kind in ("Gadget", "Widget") for n in range(20)]
    gate.reset()

    assert not shop.run(definition=gone, state="absent")["changed"]
    paths = [request.path.rpartition("/")[2] for request in gate.requests]
    assert paths.count("customresourcedefinitions") == 1
    assert paths.count(barren["metadata"]["name"]) <= 2


def test_the_cache_is_per_identity_and_survives_damage(shop, tmp_path):
    shop.environ["KUBEPLAN_CACHE_DIR"] = str(tmp_path)
    shop.run(definition=config_map())
    shop.run(definition=config_map(), kubeconfig=shop.grant("viewer", ["get"]))
    files = list(tmp_path.iterdir())
    assert len(files) == 2

    for damage in ("{", "[1]", '{"/api": {"resources": [[1]]}}'):
        for file in files:
            file.write_text(damage)
        assert not shop.run(definition=config_map())["changed"]


def test_a_gateway_without_aggregated_discovery_works(shop, gate):
    for root in ("/api", "/apis"):
        gate.on(lambda request, root=root: request.path == root, proxy.answer(*shop.plane.request("GET", root)), None)

    assert shop.converge(definition=[deployment(), config_map()])["changed"]
