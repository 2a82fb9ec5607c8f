"""What the last release stored is used with today's code: Helm records, locks, restart counts, bundles and a report."""

import json

import pytest

from support.charts import Release, hook
from support.playbooks import Playbooks, managed
from support.released import WITHOUT_RELEASE, has_release, install_release
from support.samples import config_map, deployment, obj, secret
from support.workshop import Workshop, no_writes

pytestmark = pytest.mark.skipif(not has_release(), reason=WITHOUT_RELEASE)

LICENCE = "teal-Harbour-5521"
CHART = {"values": {"licence": LICENCE, "colour": "green"}, "sensitive_values": ["licence"]}


def bundle(shop, colour):
    web = deployment(spec={"replicas": 0}, envFrom=[{"configMapRef": {"name": "settings"}}])
    options = {"bundle": "shop", "prune": True, "restart_on_change": True, "namespace": shop.namespace}
    return {"definition": [config_map(colour=colour), web], **options}


class Stored:
    """Runs the release once. Each test has a part of its own."""

    def __init__(self, plane, folder):
        self.bundle, self.chart = Workshop(plane), Release(Workshop(plane), folder)
        self.chart.chart(
            config_map(colour="{{ .Values.colour }}", licence="{{ .Values.licence }}"),
            secret(password="{{ randAlphaNum 20 }}"),
            hook(config_map("before"), "pre-install,pre-upgrade"),
        )
        tasks = [managed(colour, **bundle(self.bundle, colour)) for colour in ("red", "green")]
        tasks += [{"kubeplan.core.helm_managed": self.chart.options(**CHART)}]
        self.report = folder / "plan.json"
        reporting = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": str(self.report)}
        ansible = Playbooks(plane, folder, [install_release(folder / "collections")])
        ansible.play(tasks, env=self.chart.variables)
        self.reviewed = {"definition": config_map("reviewed", a="1"), "namespace": self.bundle.namespace}
        ansible.play([managed("new", **self.reviewed)], "--check", env=reporting)


@pytest.fixture(scope="module")
def stored(plane, tmp_path_factory):
    return Stored(plane, tmp_path_factory.mktemp("last-release"))


@pytest.mark.usefixtures("_brief_locks")
def test_its_bundle_is_unchanged_and_goes_on_counting_restarts_past_a_lock_that_it_left(stored):
    shop = stored.bundle
    with no_writes(shop.plane):
        assert not shop.run(**bundle(shop, "green"))["changed"]
    lock = {"kubeplan.core/lock": "ci@runner (process 7) run=0123456789ab beat=3"}
    shop.edit(obj("v1", "ConfigMap", "kubeplan-shop"), {"metadata": {"annotations": lock}}, "kubeplan")

    shop.converge(**bundle(shop, "blue"))

    marks = shop.get(deployment())["spec"]["template"]["metadata"]["annotations"]
    assert marks == {"kubeplan.core/runs-with": "ConfigMap/settings=2"}


def test_its_release_is_unchanged_keeps_its_secrets_and_is_upgraded_and_rolled_back(stored):
    release = stored.chart
    with no_writes(release.shop.plane):
        assert not release.run(**CHART)["changed"]

    upgrade = release.run(values={"licence": "another", "colour": "blue"})
    release.run(revision=1, chart_ref=None)

    assert LICENCE not in json.dumps(upgrade)
    assert release.history() == {1: "superseded", 2: "superseded", 3: "deployed"}
    assert release.shop.get(config_map())["data"] == {"colour": "green", "licence": LICENCE}


def test_its_report_is_read_and_holds_a_run_to_what_it_shows(stored):
    other = {**stored.reviewed, "definition": config_map("reviewed", a="2")}

    assert "data.a" in stored.bundle.refused(**other, expect_report=stored.report)
