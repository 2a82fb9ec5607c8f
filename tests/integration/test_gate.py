"""Every cause of deletion against every kind of protected object, on the server."""

import pytest

from support import proxy
from support.charts import Release, annotated, hook
from support.samples import config_map, crd, gadget, obj, secret, service, volume_claim
from support.workshop import eventually

HOLD = {"kubeplan.core/hold": "incident 7"}
KEEP = {"helm.sh/resource-policy": "keep"}
PRUNING = {"bundle": "shop", "prune": True}


def owned_by(manifest, owner):
    reference = {k: owner[k] for k in ("apiVersion", "kind")} | {k: owner["metadata"][k] for k in ("name", "uid")}
    return manifest | {"metadata": manifest["metadata"] | {"ownerReferences": [reference]}}


def subject(name, version="1"):
    """A custom resource would do as well, but this needs no CRD to be immutable."""
    return config_map(name, version=version) | {"immutable": True}


PROTECTIONS = {
    "plain": lambda shop, live: None,
    "held": lambda shop, live: shop.edit(live, {"metadata": {"annotations": HOLD}}),
    "keep": lambda shop, live: shop.edit(live, {"metadata": {"annotations": KEEP}}),
    "owns-claim": lambda shop, live: shop.create(owned_by(volume_claim("data"), live)),
    "owns-held-claim": lambda shop, live: shop.create(owned_by(annotated(volume_claim("held"), HOLD), live)),
    "owns-kept-claim": lambda shop, live: shop.create(owned_by(annotated(volume_claim("kept"), KEEP), live)),
}
DATA = {"owns-claim", "owns-kept-claim"}


def subjects(version="1", without=(), as_hooks=False):
    made = [subject(name, version) for name in PROTECTIONS if name not in without]
    return [hook(each, "pre-install,pre-upgrade") for each in made] if as_hooks else made


def protect(shop):
    """Returns a function that tells which of the subjects have been deleted since."""
    before = {name: shop.get(subject(name)) for name in PROTECTIONS}
    for name, protection in PROTECTIONS.items():
        protection(shop, before[name])

    def deleted():
        now = {name: shop.get(subject(name)) or {"metadata": {}} for name in before}
        return {name for name in before if now[name]["metadata"].get("uid") != before[name]["metadata"]["uid"]}

    return deleted


@pytest.mark.parametrize(
    ("task", "going"),
    [
        pytest.param({"definition": secret(), **PRUNING}, {"plain"}, id="prune"),
        pytest.param({"definition": secret(), "prune_data": True, **PRUNING}, {"plain", "owns-claim"}, id="prune_data"),
        pytest.param({"bundle": "shop", "state": "absent"}, {"plain"}, id="whole bundle"),
        pytest.param({"definition": subjects(), "state": "absent"}, {"plain", "keep", *DATA}, id="named"),
        pytest.param(
            {"kind": "ConfigMap", "delete_all": True, "bundle": "shop", "state": "absent"},
            {"plain", "keep", *DATA},
            id="selected",
        ),
        pytest.param({"definition": subjects("2", DATA), "on_immutable": "replace"}, {"plain", "keep"}, id="replace"),
        pytest.param(
            {"definition": subjects("2"), "on_immutable": "replace_with_data_loss"},
            {"plain", "keep", *DATA},
            id="replace_with_data_loss",
        ),
    ],
)
def test_manifests(shop, task, going):
    shop.run(definition=[secret(), *subjects()], **PRUNING)
    deleted = protect(shop)
    if "on_immutable" in task:
        assert shop.refused(**task | {"definition": subjects("2"), "on_immutable": "replace"}).count("data_loss") == 2

    preview = shop.converge(**task)

    assert deleted() == going
    assert [preview.actions[f"ConfigMap {name}"] for name in ("held", "owns-held-claim")] == ["held", "held"]


@pytest.mark.parametrize("task", [{}, {"state": "absent"}, {"revision": 1, "chart_ref": None}], ids=str)
def test_releases(shop, tmp_path, task):
    release = Release(shop, tmp_path)
    for objects in ([], subjects()):
        release.chart(secret(), *objects)
        release.run()
    deleted = protect(shop)
    release.chart(secret())

    release.converge(**task)
    assert deleted() == {"plain"}
    release.converge(**task, prune_data=True)
    assert deleted() == {"plain", "owns-claim"}


def test_hooks(shop, tmp_path):
    release = Release(shop, tmp_path)
    release.chart(secret(), *subjects(as_hooks=True))
    release.run()
    deleted = protect(shop)

    assert release.refused(values={"a": 1}).count("replace_with_data_loss") == 2
    release.chart(secret(), *subjects(without={*DATA, "keep"}, as_hooks=True))
    release.converge()
    assert deleted() == {"plain"}


def test_rollbacks(shop, gate):
    found, refuse = [], proxy.answer(403)
    gate.on(lambda r: r.is_write and "services" in r.path, lambda call: (found.append(protect(shop)), refuse(call)))

    shop.run(definition=[*subjects(), service()], on_failure="rollback", prune_data=True, fails=True)

    assert found[0]() == {"plain"}


def test_what_cannot_be_listed_may_hold_data(shop, gate):
    shop.run(definition=crd(shop.group))
    shop.run(definition=[secret(), config_map(), gadget(shop.group)], **PRUNING)
    task = {"definition": secret(), **PRUNING}

    def is_claims(request):
        return request.path.endswith("/persistentvolumeclaims")

    gate.on(is_claims, proxy.answer(418), times=None)
    assert "Cannot tell" in shop.refused(**task)
    gate.reset()
    gate.on(is_claims, proxy.answer(403, {"kind": "Status", "message": "x cannot list resource y"}), times=None)
    preview = shop.converge(**task)

    assert (preview.actions, "may list PersistentVolumeClaim" in preview.warned) == (
        {"ConfigMap settings": "delete"},
        True,
    )
    assert "data-loss" in shop.refused(**task, prune_data=True, deny=["data-loss"])


def test_an_owner_that_cannot_be_read_may_lead_to_data(shop, gate):
    shop.run(definition=crd(shop.group))
    shop.run(definition=[secret(), gadget(shop.group)], **PRUNING)
    between = shop.create(owned_by(config_map("between"), shop.get(gadget(shop.group))))
    shop.create(owned_by(volume_claim(), between))
    gate.on(lambda request: request.path.endswith("/between"), proxy.answer(403), times=None)

    assert "prune_data" in shop.converge(definition=secret(), **PRUNING).warned


def test_a_namespace_counts_as_the_data_of_its_owner(shop):
    tenant = gadget(shop.group)
    shop.run(definition=[secret(), crd(shop.group, scope="Cluster"), tenant], **PRUNING)
    shop.create(owned_by(obj("v1", "Namespace", f"{shop.namespace}-owned"), shop.get(tenant)))

    preview = shop.converge(definition=[secret(), crd(shop.group, scope="Cluster")], **PRUNING)

    assert (preview["changed"], f"Namespace {shop.namespace}-owned" in preview.warned) == (False, True)


@pytest.mark.parametrize("marks", [HOLD, KEEP, {"meta.helm.sh/release-name": "other"}], ids=str)
def test_a_namespace_is_not_pruned_around_a_member_that_stays(shop, marks):
    holder = obj("v1", "Namespace", f"{shop.namespace}-inner")
    inside = obj("v1", "ConfigMap", "inside", {"namespace": holder["metadata"]["name"]})
    shop.run(definition=[secret(), holder, inside], **PRUNING)
    shop.edit(inside, {"metadata": {"annotations": marks}})
    task = {"definition": secret(), "prune_data": True, **PRUNING}

    assert "delete" not in shop.converge(**task).actions.values()

    shop.delete(inside)
    eventually(lambda: not shop.get(inside))
    assert shop.preview(**task).actions == {f"Namespace {shop.namespace}-inner": "delete"}
