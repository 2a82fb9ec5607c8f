"""Bad input writes nothing, and a release survives a failed, killed or racing run."""

import base64
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._apply import lock
from support.charts import Release, hook, hooks_of
from support.kubelet import kubelet
from support.playbooks import BIN, Playbooks
from support.programs import helm_folder
from support.proxy import answer
from support.samples import config_map, deployment, job, obj
from support.workshop import eventually

SETTINGS = config_map(colour='{{ .Values.colour | default "green" }}')
GENERATED = obj("v1", "Secret", "db", data={"password": "{{ randAlphaNum 24 | b64enc }}"})


@pytest.fixture
def release(shop, tmp_path):
    made = Release(shop, tmp_path)
    made.chart(SETTINGS)
    return made


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"chart_ref": None}, "Give chart_ref"),
        ({"chart_ref": ""}, "Give chart_ref"),
        ({"chart_ref": "./nowhere"}, "./nowhere is not an archive"),
        ({"chart_ref": "unknown/shop"}, "a repository that helm knows"),
        ({"chart_ref": __file__}, "not a whole chart archive"),
        ({"name": "Shop,owner=x"}, "release_name takes"),
        ({"namespace": ""}, "release_namespace takes"),
        ({"binary_path": "/no/helm"}, "helm is needed"),
        ({"timeout": "soon"}, "timeout takes a duration"),
        ({"values_files": ["/no/values.yaml"]}, "could not find /no/values.yaml"),
        ({"values_files": ["password: hunter2\n"]}, "take names"),
        ({"set_values": [{"value": "hunter2"}]}, "does not read key=value"),
        ({"values_files": ["hunter2"]}, "could not find it"),
        ({"post_renderer": "/no/renderer"}, "no executable file"),
        ({"post_renderer": "true"}, "printed nothing"),
        ({"revision": 1}, "Those stored are: none"),
        ({"revision": 1, "state": "absent"}, "revision has no meaning"),
    ],
)
def test_bad_options_are_named(release, options, said):
    message = release.refused(**options)

    assert said in message
    assert "hunter2" not in message


@pytest.mark.parametrize("variable", ["HELM_KUBECONTEXT", "HELM_DRIVER"])
def test_a_setting_of_helm_s_that_would_be_passed_over_is_refused(shop, release, variable):
    shop.environ[variable] = "other"

    assert variable in release.refused()


def test_a_faulty_chart_stops_the_run_before_any_hook(release):
    backup = hook(config_map("backup"), "pre-install")
    release.chart(backup, config_map(size="{{ .Values.no.such }}"))
    assert "shop/templates/1.yaml:" in release.refused()

    release.chart(backup, deployment(imagePullPolicy="Often"))
    assert "shop/templates/1.yaml: Deployment" in release.refused()

    release.chart(backup, files={"noise.bin": os.urandom(800_000)})
    assert "1 MiB" in release.refused()


def test_a_failed_install_is_tried_again_as_an_install(shop, release):
    release.chart(SETTINGS, hook(job("prepare", image="{{ .Values.image }}"), "pre-install"))
    with kubelet(shop):
        failed = release.run(values={"image": "broken"}, fails=True)
    assert (failed["status"]["status"], shop.get(SETTINGS)) == ("failed", None)

    with kubelet(shop):
        assert hooks_of(release.run(values={"image": "mended"})) == [("pre-install", "prepare")]
    assert release.history() == {1: "failed", 2: "deployed"}


def test_atomic_leaves_what_was_there(shop, release, gate):
    def refuse_the_last_object():
        gate.on(lambda request: request.is_write and request.path.endswith("/last"), answer(403))

    last = obj("v1", "Service", "last", spec={"ports": [{"port": 80}]})
    release.chart(SETTINGS, hook(last, "post-install"))
    refuse_the_last_object()
    assert release.run(atomic=True, fails=True)["rolled_back"]
    assert (shop.get(SETTINGS), release.secrets()) == (None, [])

    release.chart(SETTINGS)
    release.run(values={"colour": "red"})
    release.chart(SETTINGS, config_map("added"), hook(last, "post-upgrade"))
    refuse_the_last_object()
    assert release.run(atomic=True, fails=True)["status"]["values"] == {"colour": "red"}
    assert (shop.get(SETTINGS)["data"], shop.get(config_map("added"))) == ({"colour": "red"}, None)
    assert release.history() == {1: "superseded", 2: "failed", 3: "deployed"}

    release.chart(SETTINGS)
    assert not release.preview(values={"colour": "red"})["changed"]


def test_after_a_refusal_at_any_write_the_next_run_converges(shop, release, gate):
    for refused in range(1, 20):
        colour, seen = f"colour-{refused}", []

        def is_due(request, seen=seen, refused=refused):
            seen += [request] * (
                request.is_write and not request.path.endswith(".lock") and b".lock" not in request.body
            )
            return request.is_write and len(seen) >= refused and request in seen

        release.chart(SETTINGS, config_map(f"only-{refused}"))
        gate.on(is_due, answer(403), times=None)
        result = release.run(values={"colour": colour}, fails=None, history_max=2)
        gate.reset()
        release.run(values={"colour": colour}, history_max=2)

        statuses = list(release.history().values())
        assert statuses.count("deployed") == 1
        assert not any(status.startswith("pending") for status in statuses)
        assert shop.get(SETTINGS)["data"] == {"colour": colour}
        assert shop.get(config_map(f"only-{refused - 1}")) is None
        if len(seen) < refused:
            assert not result.get("failed")
            return
    pytest.fail("the run never got through")


def test_a_killed_run_is_finished_by_the_next(shop, release, tmp_path, monkeypatch):
    release.chart(GENERATED, hook(job("verify"), "post-install"))
    ansible = Playbooks(shop.plane, tmp_path)
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"kubeplan.core.helm_managed": release.options()}]}
    command = [BIN / "ansible-playbook", ansible.write("playbook.yml", [play])]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=ansible.environment() | release.variables, **quiet) as killed:
        try:
            eventually(lambda: shop.get(job("verify")), seconds=60)
        finally:
            killed.kill()
    password = shop.get(GENERATED)["data"]
    assert release.info(release_state=["pending"])["status"]["status"] == "pending-install"
    assert "lock" in release.run(lock_timeout=0, fails=True)["msg"]
    monkeypatch.setattr(lock, "LAPSE_SECONDS", 1.0)

    with kubelet(shop):
        assert hooks_of(release.run()) == [("post-install", "verify")]
    assert (release.history(), shop.get(GENERATED)["data"]) == ({1: "deployed"}, password)


def test_a_pending_revision_of_ours_gives_way_to_other_values(shop, release, gate):
    release.run()
    release.chart(SETTINGS, config_map("only-{{ .Values.colour }}"))
    gate.on(lambda request: request.method == "PATCH" and request.path.endswith(".shop.v2"), answer(403))
    release.run(values={"colour": "red"}, fails=True)
    assert release.history() == {1: "superseded", 2: "pending-upgrade"}

    assert release.converge(values={"colour": "blue"}).actions["ConfigMap only-red"] == "delete"
    assert release.history() == {1: "superseded", 2: "failed", 3: "deployed"}


def test_a_pending_record_of_helm_s_own_is_respected(shop, release):
    release.run()
    release.chart(SETTINGS, hook(job("migrate"), "pre-upgrade"))
    command = [helm_folder() / "helm", "upgrade", "shop", release.chart_folder, "--namespace", shop.namespace]
    with subprocess.Popen(command, env=shop.environ | release.variables, stdin=subprocess.DEVNULL) as killed:
        try:
            eventually(lambda: shop.get(job("migrate")))
        finally:
            killed.kill()
    release.chart(SETTINGS)

    for options in ({}, {"revision": 1}, {"state": "absent"}):
        assert f"helm rollback shop 1 -n {shop.namespace}" in release.refused(**options)
    release.helm("rollback", "shop", "1")
    assert not release.preview()["changed"]


def test_racing_runs_take_turns(shop, release):
    release.chart(SETTINGS, config_map("twin", colour="{{ .Values.colour }}"))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda colour: release.run(values={"colour": colour}), ["red", "green", "blue"]))

    assert release.history() == {1: "superseded", 2: "superseded", 3: "deployed"}
    assert shop.get(SETTINGS)["data"] == shop.get(config_map("twin"))["data"] == release.info()["status"]["values"]


def test_a_damaged_record_is_named(shop, release):
    release.run()
    record = obj("v1", "Secret", "sh.helm.release.v1.shop.v1")
    shop.edit(record, {"data": {"release": base64.b64encode(json.dumps("hunter2").encode()).decode()}})

    assert "sh.helm.release.v1.shop.v1 holds no release" in release.refused()


def test_an_account_that_may_not_read_secrets_still_finds_drift(shop, release):
    kept = '{{ dig "data" "password" (randAlpha 9) (lookup "v1" "Secret" .Release.Namespace "db") | sha256sum }}'
    varying = config_map("varying", revision="r{{ .Release.Revision }}", checksum=kept, fixed="text")
    release.chart(SETTINGS, GENERATED, varying, hook(config_map("once"), "pre-upgrade"))
    release.run()
    viewer = {"kubeconfig": shop.grant("viewer", ["get", "list"], ("configmaps",))}

    assert "secrets" in release.preview(**viewer, fails=True)["msg"]
    clean = release.preview(**viewer, unreadable="skip")
    assert (clean["changed"], clean["plan"]["summary"]["unknown"]) == (False, 2)
    assert "looks up what this account may not read" in clean.warned

    shop.edit(varying, {"data": {"fixed": "edited"}})
    assert release.preview(**viewer, unreadable="skip").changes == {("update", "data.fixed")}
