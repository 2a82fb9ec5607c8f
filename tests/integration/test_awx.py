"""The playbooks of docs/awx.md, through ansible-runner, which is what AWX runs."""

import json

import ansible_runner
import pytest

from support.marks import needs_real_releases
from support.playbooks import Playbooks, doc_examples, managed
from support.samples import config_map, secret

APPROVAL, DRIFT_CHECK, SLICED = doc_examples("awx.md", "yaml")
MOST_CHARACTERS_IN_AN_EVENT = 700_000
MOST_CHARACTERS_SHOWN = 1024
MOST_CHARACTERS_IN_A_COMMENT = 65_536


class Awx:
    """Jobs of one project, with a bearer-token credential and no kubeconfig."""

    def __init__(self, plane, folder):
        self.project = Playbooks(plane, folder / "project")
        self.credential = {
            "K8S_AUTH_HOST": plane.url,
            "K8S_AUTH_API_KEY": "admin-token",
            "K8S_AUTH_VERIFY_SSL": "True",
            "K8S_AUTH_SSL_CA_CERT": str(plane.ca),
        }

    def job(self, playbook, flags, fails=False, **extra_vars):
        """The job's events."""
        environment = {name: value for name, value in self.project.environment().items() if name != "KUBECONFIG"}
        done = ansible_runner.run(
            private_data_dir=str(self.project.folder.parent),
            playbook=self.project.write("site.yml", playbook).name,
            cmdline=flags,
            envvars=environment | self.credential,
            extravars=extra_vars,
            suppress_env_files=True,
            quiet=True,
        )
        events = list(done.events)
        assert done.status == ("failed" if fails else "successful"), output(events)[-5000:]
        return events


def output(events):
    return "\n".join(event.get("stdout", "") for event in events)


def artifacts(events):
    return next(event for event in events if event["event"] == "playbook_on_stats")["event_data"]["artifact_data"]


@pytest.fixture
def awx(plane, tmp_path):
    return Awx(plane, tmp_path)


def in_shop(shop, manifest):
    return {**manifest, "metadata": {**manifest["metadata"], "namespace": shop.namespace}}


def test_only_the_approved_plan_is_applied_and_later_drift_fails_a_check(awx, shop):
    awx.project.write("files/settings.yml", in_shop(shop, config_map(colour="green")))
    awx.project.write("files/login.yml", in_shop(shop, secret(password="hunter2")))
    releases = ["settings.yml", "login.yml"]

    preview = awx.job(APPROVAL, "--check --diff -vvv", releases=releases)
    assert "+ data.password: (sensitive)" in output(preview)
    assert "TLS verification" not in output(preview)
    assert shop.get(secret()) is None
    run = awx.job(APPROVAL, "--diff", releases=releases, **artifacts(preview))
    assert shop.get(secret())["data"] == {"password": "aHVudGVyMg=="}

    shop.edit(config_map(), {"data": {"colour": "red"}})
    stale = awx.job(APPROVAL, "--diff", fails=True, releases=releases, **artifacts(preview))
    assert "expect_plan does not list" in output(stale)
    assert shop.get(config_map())["data"] == {"colour": "red"}

    shop.grant("viewer", ["get", "list"])
    # What the credential sets when it has no CA.
    awx.credential = {
        "K8S_AUTH_HOST": shop.plane.url,
        "K8S_AUTH_API_KEY": "viewer-token",
        "K8S_AUTH_VERIFY_SSL": "False",
    }
    drift = awx.job(DRIFT_CHECK, "--check --diff", fails=True, releases=releases)
    assert "data.colour: red -> green  (set by kubectl-edit)" in output(drift)
    assert "K8S_AUTH_VERIFY_SSL" in output(drift)
    assert "InsecureRequestWarning" not in output(drift)
    everything = json.dumps([preview, run, stale, drift])
    assert not [word for word in ("hunter2", "aHVudGVyMg", "admin-token", "viewer-token") if word in everything]


def test_events_of_the_module_path_hold_no_secret(awx, shop):
    awx.project.write("files/login.yml", in_shop(shop, secret(password="hunter2")))
    task = managed("elsewhere", src="login.yml", api_key="{{ token }}") | {"async": 60, "poll": 1}
    events = awx.job([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}], "-vvv", token="admin-token")
    assert len(artifacts(events)["kubeplan_plans"]) == 1
    assert not [word for word in ("hunter2", "aHVudGVyMg", "admin-token") if word in json.dumps(events)]


def test_the_artifacts_of_slices_can_be_merged(awx, shop):
    hosts = {name: {"releases": [f"{name}.yml"]} for name in ("east-1", "west-1")}
    for name in hosts:
        awx.project.write(f"files/{name}.yml", in_shop(shop, config_map(name)))
    variables = {"ansible_connection": "local", "kubeconfig": str(shop.plane.kubeconfig())}
    awx.project.write("fleet.yml", {"clusters": {"hosts": hosts, "vars": variables}})
    awx.credential = {}

    merged = {}
    for name in hosts:
        merged.update(artifacts(awx.job(SLICED, f"-i fleet.yml --check --limit {name}")))
    awx.job(SLICED, "-i fleet.yml", **merged)
    assert all(shop.get(config_map(name)) for name in hosts)


@needs_real_releases
def test_real_releases_stay_under_the_size_limits(empty_plane, corpus, tmp_path):
    awx = Awx(empty_plane, tmp_path)
    settings = "[defaults]\ncallbacks_enabled = kubeplan.core.plan\n[callback_kubeplan]\nreport = plan.md\n"
    awx.project.write("ansible.cfg", settings)
    names = ("kube-prometheus", "gateway-api", "cert-manager/cert-manager-v1.21.1.yaml")
    releases = [str(corpus / name) for name in names]

    preview = awx.job(APPROVAL, "--check --diff", releases=releases)
    report = (awx.project.folder / "plan.md").read_text()
    assert len(report) < MOST_CHARACTERS_IN_A_COMMENT
    assert "+ Deployment monitoring/grafana" in report
    assert "+ Deployment cert-manager/cert-manager-webhook" in report
    for events in (preview, awx.job(APPROVAL, "--diff", releases=releases, **artifacts(preview))):
        results = [event["event_data"] for event in events if event["event"] == "runner_item_on_ok"]
        # ansible-runner empties a result that is too large.
        assert [bool(data["res"].get("plan")) for data in results] == [True] * len(releases)
        assert max(len(json.dumps(data)) for data in results) < MOST_CHARACTERS_IN_AN_EVENT
        plans = [event["stdout"] for event in events if event["event"] == "runner_on_file_diff" and event["stdout"]]
        assert ["Plan: " in text[:MOST_CHARACTERS_SHOWN] for text in plans] == [True] * len(releases)
