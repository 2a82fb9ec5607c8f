"""A change to a CRD drops no stored value by default, and charts that bring the same CRD settle."""

import random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import without_fields
from ansible_collections.kubeplan.core.plugins.module_utils._deletion.stored_values import narrowings
from support import proxy
from support.charts import Release, hook
from support.samples import ANYTHING, config_map, crd, fields, gadget, service
from support.workshop import eventually


def knowing(shop, names, **more):
    return crd(shop.group, fields(**dict.fromkeys(names, "string")) | more)


def known(shop):
    (version,) = shop.get(crd(shop.group))["spec"]["versions"]
    return "".join(version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"])


def risks(result):
    return {risk["rule"] for risk in result["plan"]["risks"]}


def bringing(shop, folder, definition):
    """A release, named after its folder, and its options."""
    release = Release(shop, folder)
    release.chart(config_map(folder.name), files={"crds/gadgets.yaml": definition})
    return release, {"name": folder.name}


def test_a_manifest_needs_prune_data_to_drop_a_stored_value(shop):
    shop.run(definition=[knowing(shop, "abc"), gadget(shop.group, a="1", b="private")])
    assert not risks(shop.converge(definition=knowing(shop, "ab")))

    for task in ({}, {"state": "patched"}, {"force": True}):
        refusal = shop.refused(definition=knowing(shop, "a"), **task)
        assert all(word in refusal for word in ("spec.b", f"{shop.namespace}/one", "prune_data"))
        assert "private" not in refusal
    losing = {"definition": knowing(shop, "a"), "prune_data": True}
    assert "data-loss" in shop.refused(**losing, deny=["data-loss"])
    approved = shop.preview(**losing)["plan"]["id"]
    shop.create(gadget(shop.group, "two", b="2"))
    assert "expect_plan" in shop.refused(**losing, expect_plan=[approved])
    assert risks(shop.converge(**losing)) == {"data-loss"}


def test_resources_that_cannot_be_listed_may_hold_anything(shop, gate):
    shop.run(definition=knowing(shop, "ab"))
    gate.on(lambda request: request.path.endswith("/gadgets"), proxy.answer(403), times=None)

    assert "cannot be listed" in shop.refused(definition=knowing(shop, "a"))
    assert shop.converge(definition=knowing(shop, "abc"))["changed"]


def test_a_rollback_leaves_a_field_that_is_in_use_by_now(shop, gate):
    shop.run(definition=knowing(shop, "a"))
    refuse = proxy.answer(403)

    def use_it_and_refuse(exchange):
        shop.create(gadget(shop.group))
        eventually(lambda: shop.edit(gadget(shop.group), {"spec": {"b": "2"}})["spec"])
        refuse(exchange)

    gate.on(lambda request: request.is_write and "services" in request.path, use_it_and_refuse)

    failed = shop.run(definition=[knowing(shop, "ab"), service()], on_failure="rollback", prune_data=True, fails=True)

    assert ("spec.b" in failed["msg"], known(shop)) == (True, "ab")


def test_a_chart_leaves_a_crd_that_would_lose_values_unless_it_is_a_template(shop, tmp_path):
    release, _options = bringing(shop, tmp_path / "shop", knowing(shop, "abc"))
    release.run()
    shop.run(definition=gadget(shop.group, b="2"))

    release.chart(config_map("shop"), files={"crds/gadgets.yaml": knowing(shop, "ab")})
    release.converge()
    release.chart(config_map("shop"), files={"crds/gadgets.yaml": knowing(shop, "a")})
    assert ("prune_data" in release.converge().warned, known(shop)) == (True, "ab")
    assert risks(release.preview(prune_data=True)) == {"data-loss"}

    for template in (knowing(shop, "a"), hook(knowing(shop, "a"), "pre-upgrade")):
        release.chart(config_map("shop"), template)
        assert "prune_data" in release.refused(take_ownership=True)


@pytest.mark.parametrize(
    ("first", "second", "expected"), [("ab", "a", "ab"), ("a", "ab", "ab"), ("ab", "ac", "ab"), ("a", "a", "a")]
)
def test_two_charts_settle(shop, tmp_path, first, second, expected):
    charts = [
        bringing(shop, tmp_path / name, knowing(shop, names, description=name))
        for name, names in (("first", first), ("second", second))
    ]
    for release, options in charts:
        release.run(**options)

    assert [release.preview(**options)["changed"] for release, options in charts] == [False, False]
    assert known(shop) == expected


def test_a_crd_passes_to_the_next_chart_once_its_release_is_gone(shop, tmp_path):
    (old, its), (new, ours) = (bringing(shop, tmp_path / n, knowing(shop, n)) for n in ("ab", "ac"))
    old.run(**its)
    assert f"{shop.namespace}/ab" in new.run(**ours).warned

    old.run(**its, state="absent")
    new.converge(**ours)

    assert known(shop) == "ac"


def test_a_chart_leaves_a_crd_to_the_task_that_declares_it(shop, tmp_path):
    release, options = bringing(shop, tmp_path / "shop", knowing(shop, "ab"))
    for _run in range(2):
        with shop.one_playbook():
            changed = [shop.run(definition=knowing(shop, "a"))["changed"], release.run(**options)["changed"]]

    assert (changed, known(shop)) == ([False, False], "a")


def random_schema(dice, depth=3):
    shape = dice.choice(["text", "open", "fields", "fields", "open fields", "map", "list"] if depth else ["text"])
    if shape in ("map", "list"):
        kind, key = ("object", "additionalProperties") if shape == "map" else ("array", "items")
        return {"type": kind, key: random_schema(dice, depth - 1)}
    if shape.endswith("fields"):
        known = fields(**{name: random_schema(dice, depth - 1) for name in dice.sample("abc", 2)})
        return known | ANYTHING if shape.startswith("open") else known
    return ANYTHING if shape == "open" else {"type": "string"}


def random_value(dice, schema, depth=3):
    if schema["type"] == "array":
        return [random_value(dice, schema["items"])]
    if schema["type"] == "string" or not depth:
        return "x"
    inner = dict(schema.get("properties", {}))
    if "additionalProperties" in schema or schema.get("x-kubernetes-preserve-unknown-fields"):
        inner = {name: schema.get("additionalProperties") or random_schema(dice, 1) for name in "abc"} | inner
    return {name: random_value(dice, each) for name, each in inner.items()}


def test_what_is_said_to_be_dropped_is_what_the_server_drops(shop):
    dice, names = random.Random(7), [f"case{number}" for number in range(150)]
    old, new = ({name: random_schema(dice) for name in names} for _side in range(2))
    stored = gadget(shop.group, **{name: random_value(dice, schema) for name, schema in old.items()})
    shop.run(definition=[crd(shop.group, fields(**old)), stored])

    shop.run(definition=crd(shop.group, fields(**new)), prune_data=True)
    left = eventually(lambda: (spec := shop.get(stored)["spec"]) != stored["spec"] and spec)

    for name in names:
        case = {"spec": {name: stored["spec"][name]}}
        found = narrowings(*(crd(shop.group, fields(**{name: side[name]})) for side in (old, new)))
        predicted = without_fields(case, [path for each in found for path in each.dropped(case)])
        assert predicted["spec"][name] == left[name], (old[name], new[name])
