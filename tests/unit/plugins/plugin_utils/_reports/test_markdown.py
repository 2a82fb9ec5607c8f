"""A Markdown report of any size fits in a pull-request comment, and gives up the least useful detail first."""

import re
from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import RULES
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.fleet import Fleet
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.markdown import as_markdown
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import TaskRun
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.wording import closing_lines
from support.reports import change, entry, everywhere, plan, risk, run_of, upgrade


def filled(action, name, fields, value="b"):
    before = None if action == "create" else "a"
    return entry(action, name, *(change(f"data.{name}-{n}", before, value) for n in range(fields)))


def many(action, count, fields, **how):
    return [filled(action, f"{action}{n}", fields, **how) for n in range(count)]


def report_of(objects, hosts=1, **more):
    made = plan(*objects, server="https://me:hunter2@example.com", **more)
    return run_of({"apply": everywhere(made, hosts)}).data()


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
        pytest.param(many("update", 5000, 1), 1, "5000 to update", "update4999", id="objects"),
        pytest.param(many("update", 20, 1), 2000, "update19-0", "host-999", id="clusters"),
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
    objects = [*many("update", 3000, 5), filled("update", "privilege0", 30)]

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
    report = report_of([entry("unknown", "login")])

    assert (report["status"], report["summary"]["unknown"]) == ("no_changes", 1)
    assert closing_lines(report)[-1] == "Status: no_changes (1 not readable)"
    markdown = as_markdown(report)
    assert markdown.startswith("<!-- kubeplan-report status=no_changes unknown=1 -->")
    assert "no changes (1 not readable)" in markdown
    assert "? ConfigMap shop/login" in markdown


def test_a_release_whose_record_alone_changes_counts():
    report = report_of([], revision="Release shop: revision 2")
    assert report["status"] == "changes"
    assert "# Release shop: revision 2" in as_markdown(report)


def test_an_address_in_a_risk_cannot_become_a_link():
    markdown = as_markdown(report_of([], risks=[risk("rbac", "a", "ann@a.example www.b.example https://c.example")]))
    assert "ann<!---->&#64;a.example www&#46;b.example https&#58;//c.example" in markdown


def test_five_upgrades_on_twenty_like_clusters_stand_once_with_every_risk():
    def bump(name, number):
        own = entry("update", name, change("data.image", "old", "new"), change("data.cluster", "x", f"own-{number}"))
        risks = [risk("image", f"{name}{n}", f"{name} changes image {n}") for n in range(8)]
        objects = [filled("update", f"{name}{n}", 8) for n in range(20)]
        return plan(own, *objects, risks=risks, **upgrade(name, "1.0.0", "1.1.0", revision=number))

    names = ["alpha", "beta", "gamma", "delta", "omega"]
    markdown = as_markdown(run_of({name: {f"c{n}": bump(name, n) for n in range(20)} for name in names}).data())

    assert "Cut to fit" not in markdown
    assert markdown.partition("Risks")[0].count("<code>1.0.0 → 1.1.0</code>") == 5
    assert all(markdown.count(f"{name} changes image {n}") == 1 for name in names for n in range(8))
    assert (markdown.count("data.omega19-7"), markdown.count("data.image"), markdown.count("# Release")) == (1, 5, 5)
    assert "@@ on c7 @@\n~ ConfigMap shop/omega\n    ~ data.cluster: x -> own-7\n" in markdown


@pytest.mark.parametrize("seed", range(30))
def test_the_shares_of_a_cluster_add_up_to_its_own_plan(seed):
    random = Random(seed)

    def any_plan():
        def changes():
            return [
                change(f"data.{key}", "a", random.choice("bbc")) for key in random.sample("wxyz", random.randrange(4))
            ]

        return plan(*(entry(random.choice(["update", "held"]), n, *changes()) for n in random.sample("abcd", 3)))

    def facts(objects):
        return sorted((o["name"], o["action"], c["path"], c["after"]) for o in objects for c in o["changes"])

    plans = {host: any_plan() for host in "pqrst"}
    (part,) = Fleet(run_of({"apply": plans}).data()).parts
    for host, own in plans.items():
        told = [obj for clusters, share in part.shares().items() if host in clusters for obj in share["objects"]]
        assert facts(told) == facts(own["objects"])
        assert {obj["name"] for obj in told} == {obj["name"] for obj in own["objects"]}


def test_a_change_of_one_cluster_never_passes_for_another_when_the_report_is_cut():
    plans = {f"c{n}": plan(entry("update", "a", change("data.own", "x", f"of-c{n}"))) for n in range(4500)}
    markdown = as_markdown(run_of({"apply": plans}).data())
    assert len(markdown) < 64_000
    for place, text in re.findall(r"^@@ on (\S+) @@\n([^@]*)", markdown, re.MULTILINE):
        assert set(re.findall(r"of-(c\d+)", text)) <= {place}


def test_a_host_that_failed_before_its_plan_is_not_among_all_clusters():
    report = run_of({"apply": everywhere(plan(filled("update", "a", 1)), 4)}).data(failed_hosts=["down"])
    assert "on <code>all but down</code>" in as_markdown(report)


def test_one_host_that_loops_over_clusters_keeps_them_apart():
    run = run_of({})
    for server in ("https://east", "https://west"):
        made = plan(entry("update", "a", change("data.to", "x", server[8:])), server=server)
        run.add(TaskRun("apply", "localhost", "k8s_managed"), {"plan": made, "failed": False, "tolerated": []})
    assert "@@ on localhost (https://west) @@\n~ ConfigMap shop/a\n    ~ data.to: x -> west" in as_markdown(run.data())


def test_a_hold_is_no_change_and_is_in_every_form():
    report = report_of([entry("held", "settings", change("data.limit", "a", "b"), note="incident 4471")])
    markdown = as_markdown(report)
    assert markdown.startswith("<!-- kubeplan-report status=no_changes held=1 -->")
    assert "(held: incident 4471; these changes are withheld)\n    ~ data.limit: a -> b" in markdown
    assert "ConfigMap shop/settings on host-0 is held: incident 4471" in closing_lines(report)[-2]


def test_a_stack_is_drawn_once_and_its_names_cannot_leave_their_boxes():
    odd = 'a"]\n```<b>'
    units = [{"name": odd, "action": "unchanged", "needs": []}, {"name": "shop", "action": "update", "needs": [odd]}]
    markdown = as_markdown(report_of([{**filled("update", "a", 1), "unit": "shop"}], hosts=3, units=units))
    (graph,) = re.findall(r"```mermaid\n(.*?)\n```", markdown, re.DOTALL)
    assert graph.splitlines()[1:4] == ['u0["a#34;#93;#92;n#96;#96;#96;#60;b#62;"]', 'u1["shop - update"]', "u0 --> u1"]
    assert "<code>shop</code> on <code>all 3 clusters</code>: 1 to update on each" in markdown


def test_many_releases_do_not_push_the_risks_off_the_first_screen():
    tasks = {f"r{n}": {"a": plan(risks=[risk("rbac", "a", "grants")], **upgrade(f"r{n}", "1", "2"))} for n in range(60)}
    markdown = as_markdown(run_of(tasks).data())
    assert "**rbac**" in markdown[:2500]
    assert "shop/r9: upgrade r9 1 → 2 on a" in markdown
