"""Whatever file `expect_report` names, it opens or the error says why not."""

import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._report.differences import first_changes
from ansible_collections.kubeplan.core.plugins.module_utils._report.plan_data import plan_data
from ansible_collections.kubeplan.core.plugins.module_utils._report.reviewed import expected_report
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.markdown import as_markdown
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import RunReport, TaskRun
from support.samples import config_map, crd, gadget, obj, secret
from support.steps import plan, step


def report_of(*tasks, **how):
    report = RunReport(check_mode=True)
    for steps in tasks:
        result = {"plan": plan_data(plan(*steps), "id"), "failed": False, "tolerated": []}
        report.add(TaskRun("apply", "localhost", "k8s_managed"), result)
    return report.data(**how)


UPDATE = step(config_map(a="1"), config_map(a="é"))
GOOD = report_of([UPDATE])
TEXT = json.dumps(GOOD, indent=2, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_opens_however_it_was_saved(encoding, tmp_path):
    (tmp_path / "reviewed.json").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    found = expected_report({}, {"KUBEPLAN_EXPECT_REPORT": "reviewed.json"}, [str(tmp_path)])
    assert found == {**GOOD, "name": "reviewed.json"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read: No such file"),
        ("", "is damaged: Expecting value at line 1"),
        (TEXT[:200], "is damaged"),
        (b"\xff\x00\xfe", "is damaged"),
        ("[" * 100_000, "is damaged"),
        (as_markdown(GOOD), "is the Markdown report"),
        ("[]", "is not a report"),
        ({"format_version": "1.2", "resource_changes": []}, "is not a report"),
        ({**GOOD, "format_version": 2}, "does not have format_version 1"),
        ({**GOOD, "tasks": None}, "tasks is missing or has a wrong value"),
        ({**GOOD, "plan_ids": "id"}, "plan_ids is missing or has a wrong value"),
        (TEXT.replace('"op"', '"po"'), "tasks[0].objects[0].changes[0].op is missing"),
        (report_of(finished=False), "did not finish"),
        (report_of([UPDATE], failed_hosts=["a"]), "something failed"),
        ({**GOOD, "check_mode": False, "tasks": [{**GOOD["tasks"][0], "applied": True}]}, "not of a preview"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_report_is_a_clear_error(content, words, tmp_path):
    path = tmp_path / "plan.json"
    if content is not None:
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(KubeplanError) as raised:
        expected_report({"expect_report": str(path)}, {})
    assert str(raised.value).startswith(f"expect_report: {path} ")
    assert words in str(raised.value)


def test_content_in_place_of_a_name_is_not_repeated():
    with pytest.raises(KubeplanError, match=r"^expect_report takes the name of a JSON report, and not its content\.$"):
        expected_report({"expect_report": TEXT}, {})


def test_only_what_a_task_saw_on_the_cluster_is_checked_ahead():
    inside = obj("v1", "ConfigMap", "inside", {"namespace": "shop"})
    tasks = report_of(
        [step(obj("v1", "Namespace", "shop"), None), step(crd("example.com"), None), UPDATE],
        [step(None, inside), step(None, gadget("example.com")), UPDATE, step(None, secret(), event="pre-install")],
    )["tasks"]

    found = first_changes(tasks)

    assert [ref.name for ref in found] == ["shop", "gadgets.example.com", "settings"]
    assert all(task is tasks[0] for task, _entry in found.values())
