"""The gate: what each way of deleting must spare, what the plan names, and what an approval covers."""

import json

import pytest

from support import proxy
from support.charts import Release
from support.samples import RBAC, config_map, crd, deployment, gadget, obj, pod_template, secret, service, volume_claim
from support.workshop import eventually, no_writes

PRUNING = {"bundle": "shop", "prune": True}


def labelled(manifest, **labels):
    return manifest | {"metadata": manifest["metadata"] | {"labels": labels}}


def placed(manifest, namespace):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


def database(service_name="db"):
    template = {"metadata": {"name": "data"}, "spec": volume_claim()["spec"]}
    spec = {
        "serviceName": service_name,
        "selector": {"matchLabels": {"app": "db"}},
        "template": pod_template("db"),
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"},
        "volumeClaimTemplates": [template],
    }
    return obj("apps/v1", "StatefulSet", "db", spec=spec)


def owned_by(manifest, owner):
    reference = {name: owner[name] for name in ("apiVersion", "kind")} | {
        k: owner["metadata"][k] for k in ("name", "uid")
    }
    return manifest | {"metadata": manifest["metadata"] | {"ownerReferences": [reference]}}


def contexts(shop, *namespaces):
    """For each namespace, the options of a task that has it from its context alone."""
    config = json.loads(shop.plane.kubeconfig().read_text())
    entry = config["contexts"][0]["context"]
    config["contexts"] += [{"name": name, "context": entry | {"namespace": name}} for name in namespaces]
    return [{"kubeconfig": config, "context": name, "namespace": None} for name in namespaces]


def test_claims_that_go_with_their_owner_count_as_its_data(shop):
    shop.run(definition=[database(), config_map()], **PRUNING)
    eventually(lambda: (shop.get(volume_claim("data-db-0")) or {}).get("metadata", {}).get("ownerReferences"))
    claim = f"PersistentVolumeClaim {shop.namespace}/data-db-0"

    refusal = shop.refused(definition=database("other"), on_immutable="replace")
    spared = shop.converge(definition=config_map(), **PRUNING)

    assert claim in refusal
    assert "replace_with_data_loss" in refusal
    assert (spared["changed"], claim in spared.warned) == (False, True)
    assert "data-db-0" in shop.preview(definition=database("other"), on_immutable="replace_with_data_loss").text
    assert "data-db-0" in shop.preview(definition=database(), state="absent").text
    orphaning = {"state": "absent", "delete_options": {"propagationPolicy": "Orphan"}}
    assert "data-db-0" not in shop.preview(definition=database(), **orphaning).text


def test_a_claim_is_found_through_the_owners_between(shop):
    shop.run(definition=[config_map("kept"), config_map("operand")], **PRUNING)
    middle = shop.create(owned_by(secret(), shop.get(config_map("operand"))))
    shop.create(owned_by(volume_claim(), middle))

    assert "PersistentVolumeClaim" in shop.converge(definition=config_map("kept"), **PRUNING).warned
    assert shop.get(config_map("operand"))


@pytest.mark.parametrize("picking", [{"label_selectors": ["tier=cache"]}, {"delete_all": True}])
def test_selecting_from_a_bundle_picks_only_its_members(shop, picking):
    shop.create(labelled(config_map("by-hand"), tier="cache"))
    shop.run(definition=labelled(config_map("theirs"), tier="cache"), bundle="other")
    shop.run(definition=labelled(config_map("ours"), tier="cache"), bundle="shop")

    preview = shop.converge(kind="ConfigMap", state="absent", bundle="shop", **picking)

    assert preview.actions == {"ConfigMap ours": "delete"}
    assert "another bundle" in shop.converge(definition=config_map("theirs"), state="absent", bundle="shop").warned
    assert shop.get(config_map("theirs"))


@pytest.mark.parametrize(
    "options",
    [
        {"bundle": "shop", "null": ["resource_definition"]},
        {"bundle": "shop", "null": ["src"]},
        {"bundle": "shop", "kind": ""},
        {"bundle": "shop", "name": ""},
        {"bundle": "shop", "label_selectors": []},
        {"kind": "ConfigMap", "delete_all": True, "name": ""},
        {"kind": "ConfigMap", "delete_all": True, "null": ["label_selectors"]},
        {"kind": "ConfigMap", "delete_all": True, "null": ["bundle"]},
        {"kind": "ConfigMap", "label_selectors": ["app"], "null": ["bundle"]},
        {"kind": "ConfigMap", "label_selectors": ["app"], "name": ""},
    ],
    ids=str,
)
@pytest.mark.parametrize("state", ["absent", "released"])
def test_an_empty_variable_never_means_everything(shop, options, state):
    assert "is empty" in shop.refused(state=state, **options)


def test_an_empty_list_of_objects_deletes_none(shop):
    shop.run(definition=config_map(), bundle="shop")

    for nothing in ([], ""):
        assert not shop.converge(definition=nothing, state="absent", bundle="shop")["changed"]


def test_nothing_is_pruned_beside_a_file_that_holds_nothing(shop, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(json.dumps(config_map(name)))
    shop.run(src=[str(tmp_path)], **PRUNING)
    (tmp_path / "b.json").write_text("")

    preview = shop.converge(src=[str(tmp_path)], **PRUNING)

    assert (preview["changed"], "b.json" in preview.warned) == (False, True)
    (tmp_path / "b.json").unlink()
    assert shop.converge(src=[str(tmp_path)], **PRUNING).actions == {"ConfigMap b": "delete"}


def test_nothing_is_pruned_until_the_rest_is_written_and_ready(shop, gate):
    shop.run(definition=config_map("old"), **PRUNING)

    shop.run(definition=deployment(), wait=True, wait_timeout=0, fails=True, **PRUNING)
    shop.run(definition=deployment(), wait=True, wait_timeout=0, continue_on_error=True, **PRUNING)
    gate.on(lambda request: request.is_write and "services" in request.path, proxy.answer(403))
    tolerated = shop.run(definition=[deployment(), service()], continue_on_error=True, **PRUNING)

    assert tolerated["plan"]["objects"][-1]["outcome"] == "pending"
    assert shop.converge(definition=deployment(), **PRUNING).actions == {"ConfigMap old": "delete"}


def test_an_object_that_stops_being_ours_in_mid_run_only_leaves_the_bundle(shop, gate):
    shop.run(definition=[config_map("kept"), service()], **PRUNING)
    unmark = {"metadata": {"annotations": {"kubeplan.core/managed-by": None}}}
    gate.on(lambda r: r.is_write and r.method == "DELETE", proxy.before(lambda: shop.edit(service(), unmark)))

    assert shop.run(definition=config_map("kept"), **PRUNING).actions == {"Service web": "update"}
    assert "labels" not in shop.get(service())["metadata"]


def test_an_object_that_a_release_has_taken_over_only_leaves_the_bundle(shop, tmp_path):
    shop.run(definition=[config_map(a="1"), service()], **PRUNING)
    release = Release(shop, tmp_path)
    release.chart(config_map(a="1"))
    release.run(take_ownership=True)

    preview = shop.converge(bundle="shop", state="absent")

    assert preview.actions == {"ConfigMap settings": "update", "Service web": "delete"}
    assert not release.preview()["changed"]


def test_a_namespace_or_crd_that_holds_another_bundles_objects_is_not_pruned(shop):
    name = f"{shop.namespace}-shared"
    holders = [obj("v1", "Namespace", name), crd(shop.group)]
    shop.run(definition=[config_map(), placed(config_map("ours"), name), *holders], **PRUNING)
    shop.run(definition=placed(gadget(shop.group), name), bundle="other")
    shop.create(placed(config_map("by-hand"), name))

    kept = shop.converge(definition=config_map(), prune_data=True, **PRUNING)

    assert kept.actions == {"ConfigMap ours": "delete"}
    assert kept.warned.count(f"Gadget {name}/one") == 2
    shop.run(bundle="other", state="absent")
    going = shop.preview(definition=config_map(), prune_data=True, **PRUNING)
    assert len(going.actions) == 2
    assert "by-hand" in going.text


def test_a_namespace_that_another_bundle_moves_into_in_mid_run_is_not_pruned(shop, gate):
    holder = obj("v1", "Namespace", f"{shop.namespace}-shared")
    shop.run(definition=[config_map(a="1"), holder], **PRUNING)
    theirs = {"definition": placed(service(), holder["metadata"]["name"]), "bundle": "other"}
    gate.on(lambda r: r.is_write, proxy.before(lambda: shop.run(**theirs, kubeconfig=shop.plane.kubeconfig())))

    result = shop.run(definition=config_map(a="2"), prune_data=True, **PRUNING)

    assert (result.actions, "still has Service" in result.warned) == ({"ConfigMap settings": "update"}, True)


def test_the_content_of_a_namespace_that_stays_is_not_listed(shop, gate):
    shop.run(definition=config_map(), **PRUNING)
    gate.reset()

    assert not shop.preview(kind="Namespace", state="absent", delete_all=True, bundle="shop")["changed"]
    assert not [request for request in gate.requests if request.path.endswith("/pods")]


def test_an_object_that_is_marked_to_be_kept_is_not_pruned(shop):
    kept = obj("v1", "ConfigMap", "precious", {"annotations": {"helm.sh/resource-policy": "keep"}})
    shop.run(definition=[config_map(), kept], **PRUNING)

    assert "resource-policy" in shop.converge(definition=config_map(), **PRUNING).warned
    assert shop.get(kept)


def test_a_preview_stops_an_object_from_being_deleted_on_its_way_to_a_later_task(shop):
    shop.run(definition=[config_map(), service()], **PRUNING)
    uid = shop.get(service())["metadata"]["uid"]
    losing, gaining = {"definition": config_map(), **PRUNING}, {"definition": service(), "bundle": "edge"}

    with shop.one_playbook(previewed=True):
        shop.preview(**losing)
        assert "put this task first" in shop.preview(**gaining, fails=True)["msg"]
    with shop.one_playbook():
        shop.run(**gaining)
        assert not shop.run(**losing)["changed"]

    assert shop.get(service())["metadata"]["uid"] == uid


def test_one_bundle_name_in_several_contexts_is_several_bundles(shop):
    other = f"{shop.namespace}-staging"
    shop.create(obj("v1", "Namespace", other))
    first, second = config_map(f"{shop.namespace}-a"), config_map(f"{shop.namespace}-b")
    pruning, places = {"bundle": shop.namespace, "prune": True}, (shop.namespace, other, "default")
    production, staging, default = contexts(shop, *places)

    def left():
        return [sum(bool(shop.get(placed(manifest, at))) for manifest in (first, second)) for at in places]

    for context in (default, production, staging):
        assert "bundle" not in shop.converge(definition=[first, second], **pruning, **context).warned
    shop.converge(definition=first, **pruning, **staging)
    assert left() == [2, 1, 2]
    for _time in range(2):
        shop.run(bundle=shop.namespace, state="absent", **staging)
    assert left() == [2, 0, 2]
    shop.converge(bundle=shop.namespace, state="absent", **default)
    assert left() == [2, 0, 0]


def test_naming_the_other_contexts_namespace_does_not_make_its_objects_ours(shop):
    staging, default = contexts(shop, shop.namespace, "default")
    own, common = config_map(shop.namespace), placed(secret(shop.namespace), "default")
    options = {"definition": [own, common], "bundle": shop.namespace, "prune": True}
    shop.run(**options, **default)

    assert "delete" not in shop.converge(**options, **staging).actions.values()
    for _time in range(2):
        shop.run(bundle=shop.namespace, state="absent", **staging)
    assert shop.get(placed(own, "default"))


def test_a_member_that_a_selector_passes_over_stays_on_record(shop):
    both = [labelled(config_map(), app="shop"), service()]
    shop.run(definition=both, **PRUNING)
    shop.run(definition=both, state="absent", bundle="shop", label_selectors=["app"])

    assert shop.converge(bundle="shop", state="absent").actions == {"Service web": "delete"}


def test_what_two_contexts_share_goes_only_when_neither_declares_it(shop):
    other = f"{shop.namespace}-staging"
    shop.create(obj("v1", "Namespace", other))
    role, pruning = obj(RBAC, "ClusterRole", shop.namespace), {"bundle": shop.namespace, "prune": True}
    production, staging = contexts(shop, shop.namespace, other)
    for context in (production, staging):
        shop.run(definition=[config_map(), role], **pruning, **context)

    assert f"ClusterRole {shop.namespace}" in shop.converge(definition=config_map(), **pruning, **staging).warned
    shop.converge(bundle=shop.namespace, state="absent", **staging)
    assert shop.get(role)

    shop.converge(definition=config_map(a="2"), **pruning, **production)
    assert shop.converge(bundle=shop.namespace, state="absent", **staging)["changed"]
    assert shop.get(role) is None


def test_an_input_that_names_its_namespaces_is_one_bundle_from_any_context(shop):
    here, default = contexts(shop, shop.namespace, "default")
    wanted = [placed(config_map(name), shop.namespace) for name in "ab"]
    pruning = {"bundle": shop.namespace, "prune": True}
    shop.run(definition=wanted, **pruning, **default)

    with no_writes(shop.plane):
        shop.run(definition=wanted, **pruning, **here)
    assert shop.converge(definition=wanted[0], **pruning, **here).actions == {"ConfigMap b": "delete"}


def test_a_namespace_that_an_input_named_is_pruned_though_the_rest_follows_the_context(shop):
    (default,) = contexts(shop, "default")
    options = {"bundle": shop.namespace, "prune": True, **default}
    shop.run(definition=[config_map(shop.namespace), placed(service(), shop.namespace)], **options)

    assert shop.converge(definition=config_map(shop.namespace), **options).actions == {"Service web": "delete"}


def test_an_approved_deletion_is_of_that_object_with_that_content_and_cascade(shop):
    gone = {"definition": secret(), "state": "absent"}
    ids = []
    for disturb in (
        lambda: shop.create(secret(password="first")),
        lambda: (shop.delete(secret()), shop.create(secret(password="first"))),
        lambda: shop.edit(secret(), {"stringData": {"password": "second"}}),
    ):
        disturb()
        ids.append(shop.preview(**gone)["plan"]["id"])
    ids.append(shop.preview(**gone, delete_options={"propagationPolicy": "Orphan"})["plan"]["id"])

    assert len(set(ids)) == 4
    assert "expect_plan" in shop.refused(**gone, expect_plan=[ids[0], ids[1], ids[3]])
    assert shop.run(**gone, expect_plan=[ids[2]])["changed"]


def test_an_approved_deletion_stops_at_a_change_in_mid_run(shop, gate):
    shop.create(config_map(a="1"))
    gone = {"definition": config_map(), "state": "absent"}
    approved = shop.preview(**gone)["plan"]["id"]
    gate.on(lambda request: request.is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"b": "2"}})))

    assert "no longer holds" in shop.run(**gone, expect_plan=[approved], fails=True)["msg"]
    assert shop.get(config_map())


def test_a_change_in_mid_run_is_shown_without_hidden_fields(shop, gate):
    shop.run(definition=config_map(a="1"))
    wanted = {"definition": config_map(a="not-for-the-log"), "hidden_fields": ["data"]}
    approved = shop.preview(**wanted)["plan"]["id"]
    gate.on(lambda request: request.is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"a": "2"}})))

    message = shop.run(**wanted, expect_plan=[approved], fails=True)["msg"]

    assert ("data.a" in message, "not-for-the-log" in message) == (True, False)


def test_an_approved_replacement_removes_only_what_was_shown(shop):
    shop.create(config_map(a="1") | {"immutable": True})
    replacing = {"definition": config_map(a="2") | {"immutable": True}, "on_immutable": "replace"}
    approved = shop.preview(**replacing)["plan"]["id"]
    shop.edit(config_map(), {"metadata": {"labels": {"backup": "nightly"}}})

    assert "backup" in shop.refused(**replacing, expect_plan=[approved])


@pytest.mark.parametrize("exists", [False, True])
def test_an_approval_covers_a_secrets_new_value(shop, exists):
    if exists:
        shop.run(definition=secret(password="old-value"))
    approved = [shop.preview(definition=secret(password="reviewed"))["plan"]["id"]]

    assert "expect_plan" in shop.refused(definition=secret(password="swapped"), expect_plan=approved)
    assert shop.run(definition=secret(password="reviewed"), expect_plan=approved)["changed"]


def test_the_ids_of_a_preview_hold_where_tasks_build_on_each_other(shop):
    namespace = obj("v1", "Namespace", f"{shop.namespace}-brief")
    inside = {"namespace": namespace["metadata"]["name"]}
    tasks = [
        {"definition": [namespace, secret(password="first"), config_map()], **inside},
        {"definition": secret(password="second"), **inside},
        {"definition": secret(), "state": "absent", **inside},
        {"definition": namespace, "state": "absent"},
    ]
    with shop.one_playbook(previewed=True):
        approved = [shop.preview(**task)["plan"]["id"] for task in tasks]

    with shop.one_playbook():
        assert [shop.run(**task)["plan"]["id"] for task in tasks] == approved


def test_a_null_approval_is_warned_of(shop):
    assert "expect_plan is null" in shop.run(definition=config_map(), null=["expect_plan"]).warned
