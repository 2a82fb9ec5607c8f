"""What a hook may replace, what happens after one has changed the cluster, and which run again after a failure."""

import threading
from contextlib import contextmanager

import pytest

from support.charts import Release, annotated, hook, hooks_of
from support.kubelet import kubelet
from support.samples import RBAC, config_map, crd, deployment, gadget, job, obj, secret, volume_claim
from support.workshop import eventually

ROUND = config_map(round="r{{ .Values.round }}")
BOTH = "pre-install,pre-upgrade"


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


@contextmanager
def job_that(shop, name, work):
    """Does the work of a hook's Job once that is there, and then lets it succeed."""
    done = threading.Event()

    def serve():
        eventually(lambda: done.is_set() or shop.get(job(name)))
        work()
        with kubelet(shop):
            done.wait()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def uid(shop, item):
    return shop.get(item)["metadata"]["uid"]


def rules_of(result):
    return {risk["rule"] for risk in result["plan"]["risks"]}


def test_a_hook_replaces_only_what_is_the_release_s(shop, release):
    shop.create(secret("by-hand", password="theirs"))
    shop.run(definition=hook(secret("bundled"), "pre-install"), bundle="theirs")
    for name in ("by-hand", "bundled"):
        release.chart(hook(secret(name), "pre-install"))
        assert "is not this release's" in release.refused()

    before = uid(shop, secret("by-hand"))
    release.chart(hook(secret("by-hand", user="shop"), "pre-install", delete="hook-failed"))
    release.converge(take_ownership=True)
    assert (uid(shop, secret("by-hand")), set(shop.get(secret("by-hand"))["data"])) == (before, {"password", "user"})


def test_a_hook_s_claim_and_an_object_that_is_also_a_hook_outlast_an_upgrade(shop, release):
    account = obj("v1", "ServiceAccount", "runner")
    scratch = hook(volume_claim(), BOTH, delete="before-hook-creation,hook-succeeded")
    release.chart(ROUND, account, scratch, hook(account, BOTH, delete="before-hook-creation,hook-succeeded"))
    release.converge(values={"round": 1})
    before = [uid(shop, item) for item in (account, scratch)]

    upgrade = release.converge(values={"round": 2})

    assert upgrade.actions == {"ConfigMap settings": "update"}
    assert "holds data" in upgrade.warned
    assert [uid(shop, item) for item in (account, scratch)] == before


def test_a_failed_job_is_not_deleted_without_before_hook_creation(shop, release):
    release.chart(hook(job(image="broken"), BOTH, delete="hook-succeeded"))
    with kubelet(shop):
        release.run(fails=True)

    assert "lacks before-hook-creation. Delete it by hand" in release.refused()


def test_what_a_hook_deletes_or_edits_is_put_right_under_an_approval(shop, release):
    release.chart(ROUND, deployment(spec={"replicas": 2}), config_map("other", a="1"), hook(job(), "pre-upgrade"))
    release.run(values={"round": 1})
    approved = release.preview(values={"round": 2})["plan"]["id"]

    def work():
        shop.delete(config_map("other"))
        shop.edit(deployment(), {"spec": {"replicas": 0}})

    with job_that(shop, "migrate", work):
        release.run(values={"round": 2}, expect_plan=[approved])

    assert (shop.get(deployment())["spec"]["replicas"], shop.get(config_map("other"))["data"]) == (2, {"a": "1"})


def test_atomic_brings_back_what_a_hook_deleted_or_replaced(shop, release):
    login = hook(secret(password="password-{{ .Values.round }}"), BOTH)
    release.chart(ROUND, login, hook(job(), "pre-upgrade"), hook(job("verify", image="broken"), "post-upgrade"))
    release.run(values={"round": 1})
    before = [shop.get(item)["data"] for item in (ROUND, login)]

    with job_that(shop, "migrate", lambda: shop.delete(ROUND)):
        assert release.run(values={"round": 2}, atomic=True, fails=True)["rolled_back"]

    assert [shop.get(item)["data"] for item in (ROUND, login)] == before


def test_a_kind_or_a_namespace_may_come_from_a_hook(shop, release):
    inner = obj("v1", "Namespace", f"{shop.namespace}-inner")
    placed = obj("v1", "ConfigMap", "placed", {"namespace": inner["metadata"]["name"]})
    later = hook(gadget(shop.group, size="large"), "post-install")
    release.chart(later)
    assert "unknown kind" in release.refused()

    release.chart(placed, later, hook(job(), "pre-install"))
    preview = release.preview()
    assert ("cannot be checked yet" in preview.warned, "must first bring" in preview.warned) == (True, True)
    with job_that(shop, "migrate", lambda: [shop.create(item) for item in (inner, crd(shop.group))]):
        release.run(expect_plan=[preview["plan"]["id"]])

    assert (bool(shop.get(placed)), shop.get(later)["spec"]) == (True, {"size": "large"})


def test_a_retried_install_runs_only_the_hooks_that_are_due(shop, release):
    generated = hook(secret(password="{{ randAlphaNum 20 }}"), "pre-install")
    kept = annotated(secret("kept", password="{{ .Values.size }}"), generated["metadata"]["annotations"].copy())
    kept["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep"
    seed, verify = config_map("seed", size="{{ .Values.size }}"), job("verify", image="{{ .Values.image }}")
    state = config_map(state="{{ .Release.IsInstall }} {{ .Release.Revision }}")
    release.chart(state, generated, kept, hook(seed, "pre-install"), hook(verify, "post-install"))
    with kubelet(shop):
        release.run(values={"size": "small", "image": "broken"}, fails=True)
        mended = {"size": "small", "image": "mended"}
        assert hooks_of(release.preview(values=mended)) == [("post-install", "verify")]
        passwords = [shop.get(item)["data"] for item in (kept, generated)]
        release.run(values=mended | {"size": "large"})

    assert [shop.get(item)["data"] for item in (kept, generated, seed)] == [*passwords, {"size": "large"}]
    assert shop.get(state)["data"] == {"state": "true 2"}
    assert not release.preview(values=mended | {"size": "large"}, skip_schema_validation=True)["changed"]


def test_a_hook_is_a_risk_or_a_restart_only_when_it_changes(release):
    rules = [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["{{ .Values.verb }}"]}]
    role = hook(obj(RBAC, "Role", "setup", rules=rules), BOTH, delete="hook-succeeded")
    web = deployment(envFrom=[{"configMapRef": {"name": "env"}}])
    release.chart(ROUND, role, web, hook(config_map("env", verb="{{ .Values.verb }}"), BOTH))
    release.run(values={"round": 1, "verb": "get"})

    same, other = (release.preview(values={"round": 2, "verb": v}, restart_on_change=True) for v in ("get", "list"))

    assert (rules_of(same), rules_of(other)) == (set(), {"rbac", "restart"})


def test_a_hook_can_become_an_ordinary_object(shop, release):
    release.chart(hook(config_map(), "post-install"))
    release.run()
    release.chart(config_map(colour="red"))

    release.converge()

    assert "helm.sh/hook" not in shop.get(config_map())["metadata"]["annotations"]


@pytest.mark.parametrize("words", [("rollback", "shop", "1"), ("uninstall", "shop")], ids=lambda words: words[0])
def test_a_run_gives_way_to_a_helm_that_wrote_meanwhile(shop, release, words):
    release.chart(ROUND, hook(job(), "pre-upgrade"))
    release.run(values={"round": 1})

    with job_that(shop, "migrate", lambda: release.helm(*words)):
        assert "helm has" in release.run(values={"round": 2}, atomic=True, fails=True)["msg"]

    if words[0] == "rollback":
        assert release.history() == {1: "superseded", 2: "failed", 3: "deployed"}
        assert shop.get(ROUND)["data"] == {"round": "r1"}
    else:
        assert (release.history(), shop.get(ROUND)) == ({}, None)
