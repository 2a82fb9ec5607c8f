"""What stays on record, which records may go, and what counts as a change of a release."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._helm import history
from support.charts import Release, hook
from support.programs import HELM_VERSIONS
from support.proxy import answer
from support.samples import config_map, crd, deployment, job, obj, secret, volume_claim

ROUND = config_map(round="r{{ .Values.round }}")
ABSENT = {"state": "absent", "chart_ref": None}


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


def record(number):
    return obj("v1", "Secret", f"sh.helm.release.v1.shop.v{number}")


@pytest.mark.parametrize("options", [{}, ABSENT], ids=["upgrade", "uninstall"])
def test_a_spared_claim_can_be_deleted_later(shop, release, options):
    release.chart(config_map(), volume_claim())
    release.run()
    release.chart(config_map())
    assert "prune_data" in release.converge(**options).warned

    assert release.converge(**options, prune_data=True).actions == {"PersistentVolumeClaim data": "delete"}
    assert shop.get(obj("v1", "Secret", "kubeplan.leftovers.shop")) is None


def test_a_failed_revision_s_objects_outlive_its_record_but_no_namesake_is_its_own(shop, release, gate):
    last = hook(config_map("last"), "post-upgrade")
    release.chart(config_map("only-{{ .Values.round }}"), last)
    gate.on(lambda request: request.is_write and request.path.endswith("/last"), answer(403), times=None)
    for number in (1, 2, 3):
        release.run(values={"round": number}, history_max=2, fails=number > 1)
    gate.reset()
    assert release.history() == {1: "deployed", 3: "failed"}
    shop.delete(config_map("only-3"))
    shop.create(config_map("only-3"))

    assert "take_ownership" in release.refused(values={"round": 3})
    gone = {name for name, action in release.converge(values={"round": 4}).actions.items() if action == "delete"}
    assert gone == {"ConfigMap only-1", "ConfigMap only-2"}


def test_records_go_only_as_approved_and_as_the_gate_allows(shop, release):
    release.chart(ROUND)
    for number in (1, 2):
        release.run(values={"round": number})
    approved = release.preview(values={"round": 3})["plan"]["id"]
    release.run(values={"round": 3}, history_max=1, expect_plan=[approved], fails=True)
    shop.edit(record(1), {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}})

    assert "the history loses revision 2" in release.converge(values={"round": 3}, history_max=1).text
    release.converge(**ABSENT, purge=False)
    assert release.history() == {1: "superseded", 3: "uninstalled"}
    shop.edit(record(1), {"metadata": {"annotations": None}})
    assert release.converge(**ABSENT)["changed"]
    assert release.history() == {}


def test_a_long_history_is_listed_without_its_content(shop, release, monkeypatch):
    monkeypatch.setattr(history, "_MOST_READ_WHOLE", 1)
    release.chart(ROUND)
    for number in (1, 2, 3):
        release.run(values={"round": number})
    start = len(shop.plane.audit())

    assert not release.run(values={"round": 3})["changed"]

    read = [event["objectRef"].get("name") for event in shop.plane.audit()[start:] if event["verb"] == "get"]
    assert [name for name in read if name.startswith("sh.helm.")] == ["sh.helm.release.v1.shop.v3"]
    release.converge(revision=1)
    assert shop.get(ROUND)["data"] == {"round": "r1"}


def test_a_file_that_holds_nothing_removes_nothing(shop, release, tmp_path):
    values = tmp_path / "production.yaml"
    values.write_text("round: 1")
    release.chart(ROUND, files={"templates/db.yaml": secret()})
    release.run(values_files=[values])
    values.write_text("\n")
    assert "would lose round" in release.refused(values_files=[values])

    release.chart(ROUND, files={"templates/db.yaml": ""})
    assert "templates/db.yaml holds nothing at all" in release.converge(values={"round": 1}).warned
    release.chart(ROUND, files={"templates/db.yaml": "# None."})
    assert release.converge(values={"round": 1}).actions == {"Secret login": "delete"}


def test_an_object_that_has_lost_its_marks_is_uninstalled_unless_a_task_has_taken_it(shop, release):
    release.chart(config_map("bare"), config_map("taken"))
    release.run()
    shop.delete(config_map("bare"))
    shop.create(config_map("bare"))
    shop.run(definition=config_map("taken"), bundle="other")

    assert release.converge(**ABSENT).actions == {"ConfigMap bare": "delete"}


def test_what_is_done_once_is_no_drift(shop, release):
    expiring, unnamed = job(), job("step") | {"metadata": {"generateName": "step-"}}
    expiring["spec"]["ttlSecondsAfterFinished"] = 600
    release.chart(expiring, unnamed, job("lasting"))
    release.run()
    for item in (expiring, job("lasting")):
        shop.plane.request("DELETE", f"{shop.url(item)}?propagationPolicy=Background")

    assert release.preview().actions == {"Job lasting": "create"}


def test_repeated_keys_and_objects_are_kept_as_helm_3_keeps_them(shop, tmp_path):
    release = Release(shop, tmp_path, HELM_VERSIONS[0])
    env = [{"name": "PATH", "value": "/bin"}, {"name": "PATH", "value": "$(PATH):/{{ .Values.round }}"}]
    ports = [{"name": name, "containerPort": 80} for name in ("web", "metrics")]
    release.chart(deployment(env=env, ports=ports), config_map(a="first"), config_map(a="last"))

    for number in (1, 2):
        warned = release.converge(values={"round": number}).warned
        assert ("wins" in warned, "duplicate port" in warned) == (True, True)

    (container,) = shop.get(deployment())["spec"]["template"]["spec"]["containers"]
    assert [item["value"] for item in container["env"]] == ["/bin", "$(PATH):/2"]
    assert ([port["name"] for port in container["ports"]], shop.get(config_map())["data"]) == (
        ["web", "metrics"],
        {"a": "last"},
    )


def test_what_only_the_objects_can_show_is_a_change(release):
    shown = config_map(team="{{ .Chart.Annotations.team }}", limit="n{{ .Values.limit }}")
    release.chart(shown, annotations={"team": "red"})
    release.helm("install", "shop", release.chart_folder, "--set", "limit=10000000")
    assigned = [{"value": "limit=10000000"}]
    assert not release.preview(set_values=assigned)["changed"]
    assert release.preview(values={"limit": 10**7}).changes == {("update", "data.limit")}

    release.chart(shown, annotations={"team": "blue"})
    assert release.preview(set_values=assigned).changes == {("update", "data.team")}


def test_an_approval_covers_a_subchart_s_partly_random_text(release):
    def id_with(auth):
        settings = config_map(conf=f"node={{{{ randAlpha 8 }}}} auth={auth}")
        about = {"apiVersion": "v2", "name": "api", "version": "1.0.0"}
        release.chart(files={"charts/api/Chart.yaml": about, "charts/api/templates/a.yaml": settings})
        return release.preview()["plan"]["id"]

    assert id_with("on") == id_with("on") != id_with("off")


def test_a_hot_fix_made_with_helm_is_drift_but_a_takeover_is_not(release):
    def rules(number):
        return {risk["rule"] for risk in release.preview(values={"round": number})["plan"]["risks"]}

    release.chart(ROUND)
    release.helm("install", "shop", release.chart_folder, "--set", "round=1")
    assert rules(2) == set()
    release.run(values={"round": 2})
    release.helm("upgrade", "shop", release.chart_folder, "--set", "round=9")
    assert rules(2) == {"drift"}


def test_a_release_follows_the_apis_that_are_served_now_or_later(shop, release):
    old = f"{shop.group}/v1beta1"
    definition = crd(shop.group)
    (served,) = definition["spec"]["versions"]
    warning = f"{old} Gadget is deprecated in v1.20+, unavailable in v1.90+"
    deprecated = served | {"name": "v1beta1", "storage": False, "deprecated": True, "deprecationWarning": warning}
    shop.run(definition=definition | {"spec": definition["spec"] | {"versions": [served, deprecated]}}, wait=True)
    release.chart(obj(old, "Gadget", "one", spec={}))
    assert "unavailable in v1.90" in release.preview(kube_version="1.90", fails=True)["msg"]

    chosen = f'{shop.group}/{{{{ .Capabilities.APIVersions.Has "{old}" | ternary "v1beta1" "v1" }}}}'
    minor = config_map(minor="m{{ .Capabilities.KubeVersion.Minor }}")
    release.chart(obj(chosen, "Gadget", "one", spec={}), minor, kubeVersion="<1.95.0-0")
    release.run()
    assert release.preview(kube_version="v1.90.1").changes == {("update", "data.minor")}
    assert "1.95" in release.preview(kube_version="1.95", fails=True)["msg"]
    assert "in quotes" in release.preview(kube_version=1.90, fails=True)["msg"]
    assert "--check" in release.run(kube_version="1.90", fails=True)["msg"]

    shop.run(definition=definition, wait=True)
    assert release.run()["status"]["revision"] == "2"
