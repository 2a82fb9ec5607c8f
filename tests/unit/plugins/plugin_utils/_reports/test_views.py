"""A Markdown report of any size fits in a pull-request comment, and gives up the least useful detail first."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import RULES
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import RunReport, TaskRun
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.views import as_markdown, closing_lines

NOTHING = dict.fromkeys(("to_create", "to_update", "to_replace", "to_delete", "unchanged"), 0)


def entry(action, name, fields, value="b"):
    op = "add" if action == "create" else "update"
    changes = [
        {"op": op, "path": f"data.{name}-{n}", "before": "a", "after": value, "set_by": None} for n in range(fields)
    ]
    identity = {"kind": "ConfigMap", "namespace": "shop", "name": name}
    return {**identity, "action": action, "verified": "server", "changes": changes}


def risk(rule, name, message):
    return {"rule": rule, "kind": "ConfigMap", "namespace": "shop", "name": name, "path": None, "message": message}


def report_of(objects, hosts=1, module="k8s_managed", **more):
    report = RunReport(check_mode=True)
    plan = {"id": "0" * 32, "server": "https://me:hunter2@example.com", "objects": objects}
    plan = {**plan, "summary": {**NOTHING, "to_create": len(objects)}, **more}
    for host in range(hosts):
        task = TaskRun("apply", f"host-{host}", module)
        assert task.is_ours
        report.add(task, {"plan": plan, "failed": False, "tolerated": []})
    return report.data()


def many(action, count, fields, **how):
    return [entry(action, f"{action}{n}", fields, **how) for n in range(count)]


def test_a_small_report_is_complete():
    markdown = as_markdown(report_of(many("create", 3, 3)))
    assert "data.create2-2: b" in markdown
    assert not [word for word in ("hunter2", "Cut to fit", "Risk") if word in markdown]


@pytest.mark.parametrize(
    ("objects", "hosts", "kept", "dropped"),
    [
        pytest.param(many("create", 200, 50) + many("update", 1, 500), 1, "update0-499", "create0-49", id="creates"),
        pytest.param(many("update", 20, 500), 1, "update19-80", "update0-120", id="updates"),
        pytest.param(many("update", 20, 500, value="<&日本>"), 1, "update19-40", "update0-120", id="escapes"),
        pytest.param(many("update", 5000, 1), 1, "5000 to create", "update4999", id="objects"),
        pytest.param(many("update", 20, 1), 2000, "host-0", "host-1999", id="clusters"),
    ],
)
def test_a_large_report_uses_its_room_and_says_what_it_left_out(objects, hosts, kept, dropped):
    markdown = as_markdown(report_of(objects, hosts))
    assert 60_000 < len(markdown.encode()) < 64_000
    assert markdown.count("<details") == markdown.count("</details>")
    assert kept in markdown
    assert dropped not in markdown
    assert markdown.splitlines()[-1].startswith("Cut to fit a comment. Left out: ")


def test_risks_get_the_room_first():
    risks = [risk(rule, f"{rule}{n}", f"{rule} number {n}") for rule in RULES for n in range(660 // len(RULES))]
    objects = [*many("update", 3000, 5), entry("update", "privilege0", 30)]

    markdown = as_markdown(report_of(objects, risks=risks, warnings=["deprecated"]))

    assert len(markdown) < 64_000
    assert all(f"{rule} number 0" in markdown[:4000] for rule in RULES)
    assert all(f"shop/{r['name']}" in markdown for r in risks)
    assert "data.privilege0-29" in markdown
    assert "deprecated" in markdown


def test_a_flood_of_long_risks_still_fits():
    risks = [risk(rule, f"{'n' * 240}{n}", f"{n // 3}{'*' * 500}") for rule in RULES for n in range(300)]
    markdown = as_markdown(report_of(many("update", 1, 1), risks=risks, warnings=["w" * 5000] * 50))
    assert len(markdown) < 64_000
    assert all(f"**{rule}**" in markdown for rule in RULES)


def test_no_changes_is_never_said_without_what_was_skipped():
    report = report_of([entry("unknown", "login", 0)], summary={**NOTHING, "unknown": 1})

    assert (report["status"], report["summary"]["unknown"]) == ("no_changes", 1)
    assert closing_lines(report)[-1] == "Status: no_changes (1 not readable)"
    markdown = as_markdown(report)
    assert markdown.startswith("<!-- kubeplan-report status=no_changes unknown=1 -->")
    assert "no changes (1 not readable)" in markdown
    assert "? ConfigMap shop/login" in markdown


def test_a_release_whose_record_alone_changes_counts():
    report = report_of([], module="kubeplan.core.helm_managed", revision="Release shop: revision 2")
    assert report["status"] == "changes"
    assert "# Release shop: revision 2" in as_markdown(report)


def test_an_address_in_a_risk_cannot_become_a_link():
    markdown = as_markdown(report_of([], risks=[risk("rbac", "a", "ann@a.example www.b.example https://c.example")]))
    assert "ann<!---->&#64;a.example www&#46;b.example https&#58;//c.example" in markdown
