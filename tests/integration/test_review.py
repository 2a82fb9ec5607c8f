"""Risks, `deny` and `expect_report` on a real server. Reports are made as the callback makes them."""

import json
import sys

import pytest

from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import RunReport, TaskRun
from support import proxy
from support.charts import Release, hook
from support.marks import needs_real_releases
from support.playbooks import Playbooks, managed
from support.samples import RBAC, config_map, crd, deployment, gadget, obj, secret, service
from support.workshop import Workshop, no_writes

PRIVILEGED = {"securityContext": {"privileged": True}}
WARN = "pod-security.kubernetes.io/warn"


def role(*verbs):
    return obj(RBAC, "Role", "reader", rules=[{"apiGroups": [""], "resources": ["secrets"], "verbs": list(verbs)}])


def risks(result):
    return [(risk["rule"], risk["name"]) for risk in result["plan"]["risks"]]


def test_each_kind_of_risk_is_named_and_the_servers_defaults_are_none(shop):
    options = {"bundle": "shop", "prune": True}
    shop.run(definition=[deployment(spec={"replicas": 2}), service(), role("get"), config_map("old")], **options)
    shop.edit(service(), {"metadata": {"labels": {"by": "hand"}}})
    risky = [deployment(spec={"replicas": 1}, image="shop:2", **PRIVILEGED), service(type="NodePort"), role("*")]

    assert risks(shop.converge(definition=risky, **options)) == [
        ("delete", "old"),
        ("privilege", "web"),
        ("rbac", "reader"),
        ("exposure", "web"),
        ("drift", "web"),
        ("scale-down", "web"),
        ("image", "web"),
        ("restart", "web"),
    ]
    harmless = [{**m, "metadata": {**m["metadata"], "labels": {"a": "b"}}} for m in (*risky[:2], role("list"))]
    preview = shop.preview(definition=harmless, **options)
    assert (len(preview.actions), risks(preview)) == (3, [])


def test_a_denied_risk_stops_the_task_before_any_write(shop):
    risky = [config_map(), deployment(**PRIVILEGED), role("get")]

    message = shop.refused(definition=risky, deny=["privilege", "rbac"])

    assert f"- privilege: Deployment {shop.namespace}/web runs privileged (spec.template" in message
    assert f"- rbac: Role {shop.namespace}/reader grants more: get on secrets" in message
    assert "privilege" in shop.refused(definition=risky[1], deny=["privilege"], continue_on_error=True)
    assert "Did you mean privilege?" in shop.refused(definition=config_map(), deny=["privileged"])
    allowed = shop.converge(definition=risky, deny=["*"], allow=[{"rule": "privilege", "name": "w*"}, {"kind": "Role"}])
    assert len(risks(allowed)) == 2


def test_a_restart_for_a_changed_config_map_is_a_risk_in_its_wave(shop):
    def wanted(value):
        settings = obj("v1", "ConfigMap", "settings", {"annotations": {"kubeplan.core/wave": "-1"}}, data={"a": value})
        return [settings, deployment(envFrom=[{"configMapRef": {"name": "settings"}}])]

    shop.run(definition=wanted("1"), restart_on_change=True)
    preview = shop.preview(definition=wanted("2"), restart_on_change=True)

    assert risks(preview) == [("restart", "web")]
    assert [line for line in preview.text.splitlines() if line.startswith("==")] == [
        "== wave -1  (then the run waits for it)",
        "== wave 0",
    ]


def test_what_a_drift_check_skips_is_named_though_nothing_changes(shop):
    wanted = [config_map(), secret(a="b")]
    shop.run(definition=wanted)
    preview = shop.preview(
        definition=wanted, unreadable="skip", kubeconfig=shop.grant("viewer", ["get"], ("configmaps",))
    )
    assert (preview["changed"], preview["plan"]["summary"]["unknown"]) == (False, 1)
    assert f"Secret {shop.namespace}/login" in preview.warned


class Review:
    """A playbook of several tasks, each given as its options."""

    def __init__(self, shop, path):
        self.shop, self.path = shop, path

    def preview(self, *tasks):
        report = RunReport(check_mode=True)
        with self.shop.one_playbook(previewed=True):
            for number, options in enumerate(tasks):
                result = {"failed": False, "tolerated": [], **self.shop.preview(**options)}
                report.add(TaskRun(f"task {number}", "localhost", "k8s_managed"), result)
        self.path.write_text(json.dumps(report.data()))

    def apply(self, *tasks):
        with self.shop.one_playbook():
            return [self.shop.run(**options, expect_report=str(self.path)) for options in tasks]

    def refusal(self, options):
        return self.shop.refused(**options, expect_report=str(self.path))


@pytest.fixture
def review(shop, tmp_path):
    return Review(shop, tmp_path / "plan.json")


FIRST = {"definition": config_map("first", a="2")}
LATER = {"definition": [config_map(a="2", same="1"), secret(password="hunter3"), config_map("new")], "bundle": "later"}
LATER["prune"] = True


def install(shop):
    before = [config_map(a="1", same="1"), secret(password="hunter2"), config_map("old")]
    shop.run(definition=before, bundle="later")


@pytest.mark.parametrize(
    ("meddle", "words"),
    [
        (lambda s: s.edit(config_map(), {"data": {"a": "hotfix"}}), 'data.a: was "1", is now "hotfix"'),
        (lambda s: s.edit(config_map(), {"data": {"same": "x"}}, "an-operator"), "settings has been changed"),
        (lambda s: s.edit(config_map(), {"data": {"more": "x"}}), "last by kubectl-edit"),
        (lambda s: s.edit(config_map(), {"data": {"same": None}}), "settings has been changed"),
        (lambda s: s.edit(secret(), {"stringData": {"password": "hunter9"}}), "login has been changed"),
        (lambda s: s.edit(config_map("old"), {"data": {"a": "x"}}, "an-operator"), "old has been changed"),
        (lambda s: s.create(config_map("new")), 'new exists now (task "task 1")'),
        (lambda s: s.delete(config_map()), "settings is gone"),
    ],
)
def test_a_change_to_a_later_tasks_object_stops_the_first_write(shop, review, meddle, words):
    install(shop)
    review.preview(FIRST, LATER)
    meddle(shop)

    message = review.refusal(FIRST)

    assert words in message
    assert message.count(f"{shop.namespace}/") == 1
    assert not [word for word in ("hunter", "aHVudGVy") if word in message + review.path.read_text()]


def test_a_reviewed_run_goes_through_and_can_be_taken_up_again(shop, review):
    install(shop)
    shop.run(definition=deployment())
    tasks = [
        FIRST,
        {"definition": [crd(shop.group), deployment(image="shop:2")]},
        {"definition": gadget(shop.group)},
        LATER,
        {"definition": config_map("first", b="1"), "state": "patched"},
    ]
    review.preview(*tasks)
    shop.edit(config_map(), {"metadata": {"labels": {"seen": "yes"}}}, manager="some-operator")
    shop.set_status(deployment(), collisionCount=1)

    review.apply(*tasks[:2])
    assert [result["changed"] for result in review.apply(*tasks)] == [False, False, True, True, True]
    with no_writes(shop.plane):
        review.apply(*tasks)


def test_a_refusal_shows_only_what_differs(shop, review):
    install(shop)
    review.preview(LATER)
    settings, login, new = LATER["definition"]

    def differs(*definition):
        return (
            review.refusal({**LATER, "definition": list(definition)}).replace(f"{shop.namespace}/", "").split("\n")[1:]
        )

    assert differs(config_map(a="3", same="1"), login, new) == [
        "ConfigMap settings changes in another way:",
        '    reviewed: ~ data.a: "1" -> "2"',
        '    now:      ~ data.a: "1" -> "3"',
    ]
    assert differs(settings, login, new, config_map("more", k="v")) == [
        "ConfigMap more would be created, which the report does not have:",
        "    + data.k: v",
    ]
    assert differs(settings, login) == ["ConfigMap new would no longer be created."]
    assert differs(settings, secret(password="other"), new) == ["A sensitive value differs, in one of: Secret login."]
    assert "plan" not in shop.run(definition=config_map("other"), expect_report=str(review.path), fails=True)


def test_an_object_that_changes_in_mid_run_is_not_overwritten(shop, review, gate):
    wanted = {"definition": config_map(a="2")}
    shop.run(definition=config_map(a="1"))
    review.preview(wanted)
    gate.on(lambda request: request.is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"a": "hotfix"}})))
    assert "changed during the run" in shop.run(**wanted, expect_report=str(review.path), fails=True)["msg"]
    assert shop.get(config_map())["data"] == {"a": "hotfix"}


def test_a_risk_that_arises_in_mid_run_is_denied_too(shop, gate):
    shop.run(definition=config_map(a="1"))
    gate.on(lambda request: request.is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"a": "hotfix"}})))
    assert "- drift: " in shop.run(definition=config_map(a="2"), deny=["drift"], fails=True)["msg"]
    assert shop.get(config_map())["data"] == {"a": "hotfix"}


def test_a_report_on_another_cluster_or_none_is_an_error(shop, review):
    review.preview(FIRST)
    review.path.write_text(review.path.read_text().replace(shop.plane.url, "https://staging.example"))
    assert "is a report on https://staging.example, and not on" in review.refusal(FIRST)
    assert "expect_report is empty" in shop.run(**FIRST, expect_report="", fails=True)["msg"]
    shop.environ["KUBEPLAN_EXPECT_REPORT"] = ""
    assert "held to no report" in shop.run(**FIRST).warned


def test_what_the_account_may_not_read_is_left_to_its_own_task(shop, review):
    install(shop)
    review.preview(FIRST, LATER)
    kubeconfig = shop.grant("viewer", ["*"], ("configmaps",))
    (result,) = review.apply({**FIRST, "kubeconfig": kubeconfig})
    assert f"may not read Secret {shop.namespace}/login" in result.warned


def test_a_chart_is_reviewed_as_manifests_are(shop, review, tmp_path):
    release = Release(shop, tmp_path)
    objects = [deployment(image="shop:{{ .Values.tag }}"), hook(config_map("before"), "pre-install,pre-upgrade")]
    release.chart(*objects)
    release.run(values={"tag": 1})
    assert "- image: Deployment" in release.refused(values={"tag": 2}, deny=["image"])

    preview, report = release.preview(values={"tag": 2}), RunReport(check_mode=True)
    report.add(TaskRun("chart", "localhost", "helm_managed"), {"failed": False, "tolerated": [], **preview})
    review.path.write_text(json.dumps(report.data()))

    assert risks(preview) == [("image", "web"), ("restart", "web")]
    assert "== pre-upgrade hooks" in preview.text
    held = {"expect_report": str(review.path)}
    assert "shop:1 -> shop:3" in release.refused(values={"tag": 3}, **held)
    assert "values that change: tag, unused" in release.refused(values={"tag": 2, "unused": 1}, **held)
    assert release.run(values={"tag": 2}, **held)["changed"]


def test_a_playbook_is_held_to_its_report_on_every_path_and_host(shop, tmp_path):
    """The first write leaves nothing in the run's memory, and a large plan reaches the report in full."""
    ansible, many = Playbooks(shop.plane, tmp_path), {f"k{n}": "v" * 150 for n in range(1200)}
    ansible.write("files/large.json", json.dumps(config_map("large", **many)))
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    ansible.write("hosts.yml", {"all": {"hosts": dict.fromkeys("ab"), "vars": local}})
    tasks = [
        managed("module", definition=deployment()) | {"when": "inventory_hostname == 'a'", "async": 60, "poll": 1},
        managed("own", definition=config_map("{{ inventory_hostname }}")),
        managed("large", src="large.json") | {"run_once": True},
        managed("quiet", definition=secret(a="hunter2")) | {"run_once": True, "no_log": True},
    ]
    how = {"hosts": "all", "module_defaults": {"group/kubeplan.core.k8s": {"namespace": shop.namespace}}}
    env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": "plan.json,plan.md"}
    shop.edit(obj("v1", "Namespace", shop.namespace), {"metadata": {"labels": {WARN: "restricted"}}})
    previewed = [{name: value for name, value in task.items() if name not in ("async", "poll")} for task in tasks]

    preview = ansible.play(previewed, "-i", "hosts.yml", "--check", env=env, **how)

    approved = (tmp_path / "plan.json").read_text()
    (large,) = (task for task in json.loads(approved)["tasks"] if task["name"] == "large")
    assert (len(large["objects"][0]["changes"]), preview["large"].only["changes_omitted"]) == (1200, 1200)
    assert "complete_plan" not in preview["large"]
    assert "PodSecurity" in approved
    assert "PodSecurity" in (tmp_path / "plan.md").read_text()

    run = ansible.play(tasks, "-i", "hosts.yml", env={**env, "KUBEPLAN_EXPECT_REPORT": "plan.json"}, **how)

    assert all(result["changed"] for result in run.results)
    assert (tmp_path / "plan.json").read_text() == approved


@needs_real_releases
def test_a_real_upgrade_fits_on_two_screens(empty_plane, corpus):
    shop = Workshop(empty_plane)
    old, new = (str(corpus / f"cert-manager/cert-manager-v{version}.yaml") for version in ("1.20.3", "1.21.1"))
    options = {"bundle": "cert-manager", "prune": True, "namespace": None}
    shop.run(src=old, **options)

    lines = shop.preview(src=new, **options).text.splitlines()

    assert len(lines) <= 120
    assert all(words in "\n".join(lines[:40]) for words in ("controller:v1.21.1", "tokenrequest: is deleted"))
    assert any("spec.ports[port=9402" in line for line in lines)
