"""The plan callback, through ansible-playbook."""

import json
import re
import subprocess
from html.parser import HTMLParser

import pytest

from support.playbooks import Playbooks, doc_examples, info, managed
from support.samples import config_map, deployment, secret

HOSTILE = "</pre></details><img src=x>\n```\n[click](https://example.com) @everyone | **bold**\n"


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.opened, self.words = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.opened.append(tag)

    def handle_data(self, data):
        self.words += data


@pytest.fixture
def reported(plane, shop, tmp_path):
    """Runs tasks in the shop's namespace, and returns the output with both reports."""

    def run(tasks, *flags, **how):
        env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": "out/plan.md,out/plan.json"}
        defaults = {"group/kubeplan.core.k8s": {"namespace": shop.namespace}}
        played = Playbooks(plane, tmp_path).play(tasks, *flags, env=env, module_defaults=defaults, **how)
        return played.text, (tmp_path / "out/plan.md").read_text(), json.loads((tmp_path / "out/plan.json").read_text())

    return run


def test_a_preview_without_diff_covers_every_task_and_shows_no_secret(shop, reported):
    shop.run(definition=[deployment(), config_map("same")])
    shop.edit(deployment(), {"metadata": {"labels": {"by": "hand"}}})
    tasks = [
        managed("drifted", definition=[deployment(image="shop:2"), config_map("same")]) | {"changed_when": False},
        managed("looped", definition=config_map("{{ item }}")) | {"loop": ["a", "b", "c"], "when": "item != 'c'"},
        managed("<b>odd</b> | `name` @team", definition=config_map("odd", text=HOSTILE)),
        managed("revealed", definition=secret(password="hunter2"), reveal_secrets=True) | {"register": "made"},
        managed("quiet", definition=config_map("unmentioned")) | {"no_log": True},
        managed("quiet loop", definition=config_map("unmentioned-{{ item }}")) | {"no_log": True, "loop": [1, 2]},
        {"name": "not ours", "debug": {"var": "plan"}, "vars": {"plan": "{{ made.plan }}"}},
    ]
    text, markdown, data = reported(tasks, "--check")

    assert data["summary"] == {"to_create": 4, "to_update": 1, "to_replace": 0, "to_delete": 0, "unchanged": 1}
    assert (data["format_version"], data["status"], data["check_mode"]) == (1, "changes", True)
    assert "Plan: 4 to create, 1 to update, 0 to replace, 0 to delete, 1 unchanged." in text
    assert "Status: changes" in text
    assert markdown.startswith("<!-- kubeplan-report status=changes -->")
    assert "~ spec.template.spec.containers[name=app].image: shop:1 -> shop:2" in markdown
    assert "- metadata.labels.by: hand  (set by kubectl-edit)" in markdown
    assert {task["name"] for task in data["tasks"] if task["hidden"] and task["changed"]} == {"quiet", "quiet loop"}
    assert not re.search("hunter2|aHVudGVyMg|unmentioned", markdown + json.dumps(data))
    page = Tags(markdown)
    assert set(page.opened) == {"details", "summary", "pre", "code", "p"}
    assert page.opened.count("details") == markdown.count("</details>") == 5
    assert "</pre></details><img src=x>" in page.words
    assert "<b>odd</b> | `name` @team" in page.words
    assert not re.search(r"`|\]\(", markdown)


def test_a_run_counts_each_change_once_however_the_task_ran(reported):
    tasks = [
        managed("preview", definition=config_map("approved")) | {"check_mode": True},
        managed("apply", definition=config_map("approved")),
        managed("retried", definition=config_map("retried"))
        | {"register": "tried", "until": "tried is not changed", "delay": 0},
        managed("background", definition=config_map("late")) | {"async": 60, "poll": 0, "register": "job"},
        {"async_status": {"jid": "{{ job.ansible_job_id }}"}, "register": "seen"}
        | {"until": "seen.finished", "delay": 1, "retries": 60},
    ]
    _text, _markdown, data = reported(tasks)
    assert [task["name"] for task in data["tasks"] if task["changed"]] == ["apply", "retried", "background"]
    assert data["summary"]["to_create"] == 3
    assert all(task["applied"] for task in data["tasks"] if task["changed"])


def test_ci_can_tell_no_changes_from_a_plan_that_failed_and_from_a_failed_run(shop, reported):
    shop.run(definition=config_map())
    quiet = [managed("same", definition=config_map()), {"fail": {}, "ignore_errors": True}]
    assert reported(quiet, "--check")[2]["status"] == "no_changes"

    tolerated = [
        managed("ignored", definition={**config_map("typo"), "dta": {}}) | {"ignore_errors": True},
        managed("carried on", definition=[config_map("Bad_Name"), config_map()], continue_on_error=True),
    ]
    _text, markdown, data = reported(tolerated, "--check")
    assert (data["status"], data["failed_hosts"]) == ("error", [])
    assert [error["task"] for error in data["errors"]] == ["ignored", "carried on"]
    assert "did you mean data?" in markdown
    assert "may be incomplete" in markdown

    failing = [
        managed("fine", definition=config_map("new")),
        managed("quiet", definition=config_map("Unmentioned_")) | {"no_log": True, "ignore_errors": True, "loop": [1]},
        {"name": "another module", "fail": {"msg": "not for the report"}},
    ]
    text, markdown, data = reported(failing, "--check", fails=True)
    assert (data["status"], data["failed_hosts"], data["summary"]["to_create"]) == ("error", ["localhost"], 1)
    assert [(error["task"], error["message"]) for error in data["errors"]] == [
        ("quiet", None),
        ("another module", None),
    ]
    assert "Failed: another module on localhost" in text
    assert not re.search("not for the report|Unmentioned", markdown)


def test_the_report_names_the_tasks_that_no_plan_covers(reported):
    tasks = [
        {"name": "skipped by check mode", "command": "true"},
        {"name": "one item skipped by it", "command": "true", "loop": [1, 2], "when": "item == 1"},
        {"name": "would change", "copy": {"content": "a", "dest": "a.txt"}},
        {"name": "forced", "command": "true", "check_mode": False},
        {"name": "only reads", "command": "true", "check_mode": False, "changed_when": False},
        {"name": "not meant", "command": "true", "when": False},
        {"name": "no item meant", "command": "true", "loop": [1], "when": False},
        {"name": "no items", "command": "true", "loop": []},
        {"name": "too quiet", "debug": {"msg": "a", "verbosity": 3}},
        {"name": "a hidden fact", "set_fact": {"a": 1}, "when": False, "no_log": True},
        {"name": "inventory", "add_host": {"name": "another"}},
        managed("ours, not meant", definition=config_map()) | {"when": False},
        managed("ours, hidden", definition=config_map()) | {"when": False, "no_log": True},
        info("a read that may fail", kind="Nothing", api_version="a/b/c") | {"ignore_errors": True},
    ]
    text, markdown, data = reported(tasks, "--check")
    assert [entry["task"] for entry in data["uncovered"]] == [task["name"] for task in tasks[:4]]
    assert (data["tasks"], data["uncovered"][0]["action"]) == ([], "ansible.builtin.command")
    assert markdown.startswith("<!-- kubeplan-report status=no_changes uncovered=4 -->")
    assert "Not covered by this plan: forced (ansible.builtin.command) on localhost" in text


def test_the_report_names_deferred_reads_and_counts_a_previewed_hold_once(shop, reported):
    shop.run(definition=config_map(limit="100"))
    shop.edit(config_map(), {"data": {"limit": "500"}, "metadata": {"annotations": {"kubeplan.core/hold": "fire"}}})
    held = managed("held", definition=config_map(limit="100"))
    tasks = [held, managed("new", definition=deployment()), info("waits", kind="Deployment", name="web", wait=True)]
    text, markdown, data = reported(tasks, "--check", "--diff")
    assert markdown.startswith("<!-- kubeplan-report status=changes held=1 deferred=1 -->")
    assert data["deferred"] == [{"task": "waits", "host": "localhost", "action": "kubeplan.core.k8s_info"}]
    assert all('~ data.limit: "500" -> "100"' in shown for shown in (text, markdown))
    assert reported([held | {"check_mode": True}, held])[2]["summary"]["held"] == 1


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("no_changes", 0),
        ("no_changes held=1 deferred=2", 0),
        ("no_changes unknown=2", 3),
        ("no_changes held=1 uncovered=1", 3),
        ("changes unknown=2", 2),
        ("error unknown=2", 1),
    ],
)
def test_the_documented_script_takes_nothing_unread_for_no_changes(tmp_path, line, code):
    (tmp_path / "plan.md").write_text(f"<!-- kubeplan-report status={line} -->\n")
    verdict = doc_examples("reports.md", "sh")[-1].partition("|| exit 1")[2]
    assert subprocess.run(["sh", "-c", verdict], cwd=tmp_path, check=False).returncode == code


def test_the_documented_script_exits_with_2_for_changes(shop, tmp_path):
    ansible = Playbooks(shop.plane, tmp_path)
    task = managed("new", definition=config_map(), namespace=shop.namespace)
    ansible.write("site.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])
    command = ["sh", "-c", doc_examples("reports.md", "sh")[-1]]
    done = subprocess.run(command, cwd=tmp_path, env=ansible.environment(), input="", capture_output=True, check=False)
    assert done.returncode == 2
    assert b"Status: changes" in done.stdout


def test_a_run_that_is_cut_short_leaves_no_older_verdict(reported, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/plan.json").write_text('{"status": "no_changes"}')
    _text, _markdown, data = reported([{"meta": "noop"}], hosts="{{ undefined_hosts }}", fails=True)
    assert (data["status"], data["finished"]) == ("error", False)
