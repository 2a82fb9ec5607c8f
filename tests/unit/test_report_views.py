"""A Markdown report of any size fits in a pull-request comment, and gives up the least useful detail first."""

import pytest

from ansible_collections.kubeplan.core.plugins.plugin_utils._report_views import as_markdown
from ansible_collections.kubeplan.core.plugins.plugin_utils._run_report import RunReport, TaskRun


def entry(action, name, fields):
    op = "add" if action == "create" else "update"
    changes = [
        {"op": op, "path": f"data.{name}-{n}", "before": "a", "after": "b", "set_by": None} for n in range(fields)
    ]
    return {
        "kind": "ConfigMap",
        "namespace": "shop",
        "name": name,
        "action": action,
        "verified": "server",
        "changes": changes,
    }


def report_of(objects, hosts=1):
    report = RunReport(check_mode=True)
    summary = {"to_create": len(objects), "to_update": 0, "to_replace": 0, "to_delete": 0, "unchanged": 0}
    for host in range(hosts):
        plan = {"id": "0" * 32, "server": "https://me:hunter2@example.com", "summary": summary, "objects": objects}
        report.add(TaskRun("apply", f"host-{host}", "k8s_managed"), {"plan": plan, "failed": False, "tolerated": []})
    return as_markdown(report.data())


def many(action, count, fields):
    return [entry(action, f"{action}{n}", fields) for n in range(count)]


@pytest.mark.parametrize(
    ("objects", "hosts", "kept", "dropped"),
    [
        pytest.param(many("create", 3, 3), 1, "data.create2-2: b", "hunter2", id="small"),
        pytest.param(many("create", 200, 50) + many("update", 1, 500), 1, "update0-499", "create0-0", id="creates"),
        pytest.param(many("update", 20, 500), 1, "update19-39", "update19-40", id="updates"),
        pytest.param(many("update", 5000, 1), 1, "5000 to create", "update4999", id="objects"),
        pytest.param(many("update", 20, 1), 2000, "host-0", "host-1999", id="clusters"),
    ],
)
def test_what_a_large_report_keeps(objects, hosts, kept, dropped):
    markdown = report_of(objects, hosts)
    assert len(markdown) < 65_536
    assert markdown.count("<details") == markdown.count("</details>")
    assert kept in markdown
    assert dropped not in markdown
