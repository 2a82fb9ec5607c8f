"""A release's life, beside the real helm: install, upgrade, drift, hooks, CRDs, going back and uninstalling."""

import base64
import json

import pytest

from support.charts import Release, hook, hooks_of, kept
from support.kubelet import kubelet
from support.programs import HELM_VERSIONS
from support.samples import config_map, crd, deployment, fields, gadget, job, obj, volume_claim
from support.workshop import eventually, no_writes

SETTINGS = config_map(colour='{{ .Values.colour | default "green" }}')
WEB = deployment(image='shop:{{ .Values.tag | default "1" }}')
GENERATED = obj("v1", "Secret", "db", data={"password": "{{ randAlphaNum 24 | b64enc }}"})
ABSENT = {"state": "absent", "chart_ref": None}


@pytest.fixture
def release(shop, tmp_path):
    made = Release(shop, tmp_path)
    made.chart(SETTINGS, WEB)
    return made


def image(shop):
    return shop.get(WEB)["spec"]["template"]["spec"]["containers"][0]["image"]


def test_install_upgrade_drift_and_uninstall(shop, release):
    assert release.converge(values={"colour": "red"}).actions == {
        "ConfigMap settings": "create",
        "Deployment web": "create",
    }
    (row,), red = json.loads(release.helm("list", "-o", "json")), {"colour": "red"}
    status = release.run(values={"colour": "red"}, binary_path="/no/helm/is/needed")["status"]
    assert status == row | {"values": red, "release_values": red, "updated": status["updated"]}
    assert status["updated"][:19] == row["updated"][:19]

    upgrade = release.converge(values={"colour": "red", "tag": "2"})
    assert upgrade.changes == {("update", "spec.template.spec.containers[name=app].image")}
    assert upgrade["status"]["values"] == {"current": {"colour": "red"}, "declared": {"colour": "red", "tag": "2"}}

    shop.edit(SETTINGS, {"data": {"colour": "purple", "debug": "yes"}})
    drift = release.converge(values={"colour": "red", "tag": "2"})
    assert drift.changes == {("update", "data.colour"), ("remove", "data.debug")}
    assert release.history() == {1: "superseded", 2: "deployed"}

    assert set(release.converge(**ABSENT).actions.values()) == {"delete"}
    assert (shop.get(SETTINGS), shop.get(WEB), release.secrets()) == (None, None, [])


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_helm_and_the_collection_take_over_from_each_other(shop, tmp_path, version):
    release = Release(shop, tmp_path, version)
    stamped = config_map("stamp", at="{{ now | unixEpoch }}", revision="{{ .Release.Revision }}")
    release.chart(config_map(colour="{{ .Values.colour }}", retired="yes"), WEB, GENERATED, stamped)
    release.helm("install", "shop", release.chart_folder, "--set", "colour=red")
    with no_writes(shop.plane):
        assert not release.run(values={"colour": "red"})["changed"]

    release.chart(SETTINGS, WEB, version="1.1.0")
    release.run(values={"colour": "blue", "tag": "2"})
    assert (shop.get(SETTINGS)["data"], shop.get(GENERATED)) == ({"colour": "blue"}, None)

    release.helm("upgrade", "shop", release.chart_folder, "--reuse-values", "--set", "tag=3")
    assert not release.preview(values={"colour": "blue", "tag": "3"}, reset_values=False)["plan"]["summary"][
        "to_update"
    ]
    release.helm("rollback", "shop", "2")
    assert not release.preview(values={"colour": "blue", "tag": "2"})["changed"]
    release.helm("rollback", "shop", "1")
    assert (shop.get(SETTINGS)["data"]["colour"], image(shop)) == ("red", "shop:1")
    release.helm("uninstall", "shop")
    assert (shop.get(WEB), release.secrets()) == (None, [])


def test_a_subchart_that_keeps_its_password_is_taken_over_and_its_edit_is_seen(shop, release):
    keeping = '{{- define "pw" }}{{ dig "data" "pw" (randAlphaNum 12 | b64enc) (lookup "v1" "Secret" .Release.Namespace "pw") }}{{ end }}'  # noqa: E501

    def write(size):
        subchart = {
            "Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "1.0.0"},
            "templates/_pw.tpl": keeping,
            "templates/pw.yaml": obj("v1", "Secret", "pw", data={"pw": '{{ include "pw" . }}'}),
            "templates/db.yaml": config_map("db", size=size, checksum='{{ include "pw" . | sha256sum }}'),
        }
        release.chart(SETTINGS, files={f"charts/db/{name}": content for name, content in subchart.items()})

    write("small")
    release.helm("install", "shop", release.chart_folder)
    assert not release.preview()["changed"]
    write("large")
    assert release.converge().actions == {"ConfigMap db": "update"}


def test_what_a_chart_makes_anew_is_no_drift_and_stays_out_of_the_plan_id(shop, release):
    noise = config_map("noise", token="{{ uuidv4 }}", at="{{ now | unixEpoch }}")
    release.chart(SETTINGS, GENERATED, noise, hook(config_map("once-{{ randAlpha 5 | lower }}"), "pre-upgrade"))
    release.run()
    password = shop.get(GENERATED)["data"]
    shop.edit(GENERATED, {"data": {"password": base64.b64encode(b"guessed").decode()}})
    release.run()
    assert shop.get(GENERATED)["data"] == password

    preview = release.converge(values={"colour": "red"})

    assert preview.text.count("(known after apply)") >= 3
    assert release.info(reveal_secrets=True)["status"]["manifest"][0]["data"] == shop.get(GENERATED)["data"] != password


def test_a_value_that_no_object_shows_is_still_a_revision_to_approve(release):
    release.run()
    first, second = (release.preview(values={"unused": value}) for value in "ab")

    assert first["changed"]
    assert "unused" in first.text
    with no_writes(release.shop.plane):
        release.run(values={"unused": "b"}, expect_plan=[first["plan"]["id"]], fails=True)
    assert release.run(values={"unused": "b"}, expect_plan=[second["plan"]["id"]])["changed"]
    assert release.history() == {1: "superseded", 2: "deployed"}


def test_hooks_run_in_order_on_their_own_events(shop, release):
    release.chart(
        SETTINGS,
        hook(config_map("a-last"), "pre-install", weight=10, delete="hook-succeeded"),
        hook(job("migrate"), "pre-install", weight=2),
        hook(config_map("z-first"), "pre-install,post-upgrade", weight=-5),
        hook(config_map("back"), "pre-rollback"),
        hook(config_map("goodbye"), "pre-delete,post-delete"),
        hook(config_map("smoke"), "test"),
    )
    assert "a-last  (deleted once it has succeeded)" in release.preview().text
    with kubelet(shop), release.written() as written:
        release.run()
    assert written == ["z-first", "migrate", "a-last", "settings"]
    assert shop.get(config_map("a-last")) is None

    assert hooks_of(release.preview(values={"colour": "red"}, disable_hook=True)) == []
    assert hooks_of(release.converge(values={"colour": "red"})) == [("post-upgrade", "z-first")]
    assert hooks_of(release.converge(revision=1)) == [("pre-rollback", "back")]
    assert hooks_of(release.converge(**ABSENT)) == [("pre-delete", "goodbye"), ("post-delete", "goodbye")]
    assert shop.get(config_map("smoke")) is None


def test_a_hook_that_the_cluster_deletes_as_it_ends_has_still_succeeded(shop, release):
    fleeting = job("migrate")
    fleeting["spec"]["ttlSecondsAfterFinished"] = 0
    release.chart(SETTINGS, hook(fleeting, "pre-install"))

    with kubelet(shop):
        release.run()

    assert release.history() == {1: "deployed"}
    eventually(lambda: shop.get(fleeting) is None)


def test_crds_are_seen_by_the_chart_upgraded_and_never_deleted(shop, release):
    def write(**spec):
        seen = config_map(has=f'{{{{ .Capabilities.APIVersions.Has "{shop.group}/v1/Gadget" }}}}')
        optional = {
            "charts/extra/Chart.yaml": {"apiVersion": "v2", "name": "extra", "version": "1.0.0"},
            "charts/extra/crds/extra.yaml": crd(shop.group, kind="Extra"),
        }
        files = {"crds/gadget.yaml": crd(shop.group, fields(**dict.fromkeys(spec, "string"))), **optional}
        listed = [{"name": "extra", "version": "1.0.0", "condition": "extra.enabled"}]
        release.chart(seen, gadget(shop.group, **spec), files=files, dependencies=listed)

    write(size="large")
    first = release.converge(values={"extra": {"enabled": False}})
    assert len(first.actions) == 3
    assert shop.get(SETTINGS)["data"] == {"has": "true"}

    write(size="large", colour="red")
    assert release.converge().actions == {
        f"CustomResourceDefinition gadgets.{shop.group}": "update",
        f"CustomResourceDefinition extras.{shop.group}": "create",
        "Gadget one": "update",
    }

    write(size="large")
    assert "would drop spec.colour" in release.preview().warned
    release.run(**ABSENT)
    assert shop.get(crd(shop.group))


def test_a_crd_of_another_release_is_left_to_it(shop, release):
    release.chart(crd(shop.group, fields(size="string", colour="string")))
    release.run(name="definitions")
    release.chart(gadget(shop.group), files={"crds/older.yaml": crd(shop.group, fields(size="string"))})

    preview = release.converge()

    assert preview.actions == {"Gadget one": "create"}
    assert f"left to the release {shop.namespace}/definitions" in preview.warned


def test_a_field_that_helm_3_let_pass_can_be_tolerated(shop, tmp_path):
    release = Release(shop, tmp_path, HELM_VERSIONS[0])
    release.chart(deployment(stray="field"))
    release.helm("install", "shop", release.chart_folder)

    assert "stray" in release.preview(fails=True)["msg"]
    tolerant = release.preview(validate={"fail_on_error": False})
    assert (tolerant["changed"], "stray" in tolerant.warned) == (False, True)


def test_force_takes_fields_but_makes_no_revision(shop, release):
    release.run()
    shop.edit(SETTINGS, {"data": {"colour": "theirs"}}, manager="some-controller")

    assert not release.preview(conflicts="yield")["changed"]
    assert release.converge(conflicts="yield", force=True).changes == {("update", "data.colour")}
    assert release.history() == {1: "deployed"}


def test_tasks_of_one_run_follow_each_other(shop, release):
    with shop.one_playbook():
        release.run()
        release.chart(SETTINGS)
        assert release.run().actions == {"Deployment web": "delete"}
    with shop.one_playbook(previewed=True):
        previews = [release.preview(**ABSENT), release.preview()]
    with shop.one_playbook():
        runs = [release.run(**ABSENT), release.run()]

    assert [preview["plan"]["id"] for preview in previews] == [run["plan"]["id"] for run in runs]


def test_under_check_a_chart_and_the_tasks_around_it_see_each_other(shop, release):
    release.namespace = new = f"{shop.namespace}-new"
    team = '{{ (lookup "v1" "Namespace" "" .Release.Namespace).metadata.labels.team }}'
    release.chart(gadget(shop.group, team=team), files={"crds/own.yaml": crd(shop.group, kind="Own")})

    with shop.one_playbook(previewed=True):
        shop.preview(definition=[obj("v1", "Namespace", new, {"labels": {"team": "blue"}}), crd(shop.group)])
        assert "spec.team: blue" in release.preview(create_namespace=True).text.replace('"', "")
        assert shop.preview(definition=obj(f"{shop.group}/v1", "Own", "later"), namespace=new)["changed"]


def test_the_namespace_is_created_only_when_asked_and_outlives_the_release(shop, release):
    release.namespace = new = f"{shop.namespace}-new"
    release.chart(obj("rbac.authorization.k8s.io/v1", "ClusterRole", new), hook(SETTINGS, "pre-install"))

    assert "create_namespace" in release.refused()
    assert release.converge(create_namespace=True).actions[f"Namespace {new}"] == "create"
    release.run(**ABSENT)
    assert "deletionTimestamp" not in shop.get(obj("v1", "Namespace", new))["metadata"]


def test_only_the_release_s_own_objects_are_changed_or_deleted(shop, release):
    shop.create(config_map(colour="theirs"))
    assert "take_ownership" in release.refused()
    others = [config_map("moved"), kept(config_map("precious")), config_map("saved"), config_map("old")]
    release.chart(SETTINGS, *others)
    release.converge(take_ownership=True)
    assert f"release {shop.namespace}/shop" in release.refused(name="other")

    shop.edit(config_map("moved"), {"metadata": {"annotations": {"meta.helm.sh/release-name": "other"}}})
    shop.edit(config_map("precious"), {"metadata": {"annotations": {"helm.sh/resource-policy": None}}})
    shop.edit(config_map("saved"), kept(config_map("saved")))
    release.chart(SETTINGS)
    assert release.converge().actions == {"ConfigMap old": "delete"}


def test_an_object_of_a_version_that_is_no_longer_served_still_leaves(shop, release):
    definition = crd(shop.group)
    shop.run(definition=definition)
    release.chart(SETTINGS, gadget(shop.group))
    release.run()
    (old,) = definition["spec"]["versions"]
    definition["spec"]["versions"] = [old | {"served": False}, old | {"name": "v2", "storage": False}]
    shop.run(definition=definition)
    release.chart(SETTINGS)

    assert release.converge().actions == {"Gadget one": "delete"}


def test_a_claim_is_not_uninstalled_by_default(shop, release):
    release.chart(SETTINGS, volume_claim())
    release.run()

    assert release.preview(**ABSENT, prune_data=True).actions["PersistentVolumeClaim data"] == "delete"
    assert "prune_data" in release.run(**ABSENT).warned
    assert "deletionTimestamp" not in shop.get(volume_claim())["metadata"]


def test_history_is_bounded_kept_on_request_and_gone_back_to(shop, release):
    release.chart(SETTINGS)
    for colour in ("red", "green", "blue"):
        release.run(values={"colour": colour}, history_max=2)
    assert release.history() == {2: "superseded", 3: "deployed"}
    assert "Those stored are: 2, 3" in release.refused(revision=1)

    release.converge(revision=2, chart_ref=None, history_max=1)
    assert (release.history(), shop.get(SETTINGS)["data"]) == ({4: "deployed"}, {"colour": "green"})

    release.converge(**ABSENT, purge=False)
    assert release.history() == {4: "uninstalled"}
    assert "status" not in release.info()
    assert release.info(release_state=["uninstalled"])["status"]["revision"] == "4"
    assert release.run()["status"]["revision"] == "5"
    assert json.loads(release.helm("history", "shop", "-o", "json"))[-1]["description"].startswith(
        "Install complete (by admin"
    )
