import copy
from dataclasses import replace
from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path, value_at
from ansible_collections.kubeplan.core.plugins.module_utils._core.values import ABSENT, same
from ansible_collections.kubeplan.core.plugins.module_utils._merge.diff import diff
from ansible_collections.kubeplan.core.plugins.module_utils._model.plan import (
    Phase,
    Plan,
    Purpose,
    ReleaseChange,
    Revision,
    Unit,
)
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Cause, Deletion
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from ansible_collections.kubeplan.core.plugins.module_utils._report.plan_data import plan_data, with_new_schemas
from ansible_collections.kubeplan.core.plugins.module_utils._report.text import plan_text, step_lines
from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import RULES, Risk, risks_of
from support import generators
from support.samples import config_map, crd, deployment, fields, job, obj
from support.steps import plan, step


def lines(before, after):
    return [line[4:] for line in step_lines(step(*(obj("v1", "Thing", "a", spec=s) for s in (before, after))))[1:]]


def text_of(made, unfold=False):
    data = plan_data(made, "id", risks_of(made.steps))
    return plan_text(with_new_schemas(data, made) if unfold else data, unfold).splitlines()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a": 1}, {"a": "1"}, ['~ spec.a: 1 -> "1"']),
        ({"a": ""}, {"a": " x"}, ['~ spec.a: "" -> " x"']),
        ({}, {"a": "\x1b[2J"}, ['+ spec.a: "\\u001b[2J"']),
        ({"a": 1}, {"a": 1, "b": {}}, ["+ spec.b: {}"]),
        ({"a": {}}, {"a": {"b": 1}}, ["+ spec.a.b: 1"]),
        ({"a": 1}, {"a": {"b": 1}}, ["- spec.a: 1", "+ spec.a.b: 1"]),
        ({"args": ["a", "c", "d"]}, {"args": ["a", "b", "c", "d"]}, ["+ spec.args[1]: b"]),
        ({"args": ["a", "b"]}, {"args": ["b", "a"]}, ['~ spec.args: ["a", "b"] -> ["b", "a"]']),
        ({"env": []}, {"env": [{"name": "A", "value": "x"}]}, ["+ spec.env[name=A].value: x"]),
        ({"env": [{"name": "A"}, {"name": "A"}]}, {"env": [{"name": "A"}]}, ["- spec.env[1].name: A"]),
        (
            {"ports": [{"port": 80}]},
            {"ports": [{"port": 80, "name": "w"}]},
            ["+ spec.ports[port=80,protocol=TCP].name: w"],
        ),
    ],
)
def test_one_changed_field_is_one_line(before, after, expected):
    assert lines(before, after) == expected


def test_a_long_text_shows_its_changed_lines_with_context():
    text = "".join(f"line {n}\n" for n in range(1, 100))

    assert lines({"a": text}, {"a": text.replace("line 50\n", "\tnew\x07\n")}) == [
        "~ spec.a:",
        "    @@ line 48 @@",
        "      line 48",
        "      line 49",
        "    - line 50",
        "    + \tnew\\u0007",
        "      line 51",
        "      line 52",
    ]


def test_a_long_line_that_differs_at_both_ends_shows_only_those_parts():
    middle = ",".join(f"panel{number}" for number in range(500))

    assert [line.strip() for line in lines({"a": f"v1,{middle},red"}, {"a": f"v2,{middle},blue"})] == [
        "~ spec.a:",
        *("@@ part 1 @@", "- v1,", "+ v2,"),
        *("@@ part 502 @@", "- red", "+ blue"),
    ]


def test_a_long_line_shows_where_it_differs():
    (line,) = lines({"a": f"{'x' * 900}OLD{'y' * 900}"}, {"a": f"{'x' * 900}NEW{'y' * 900}"})

    assert "OLD" in line
    assert "NEW" in line
    assert len(line) < 220


@pytest.mark.parametrize("seed", range(3))
def test_the_diff_of_a_text_leads_from_the_old_to_the_new(seed):
    random = Random(seed)
    for _attempt in range(100):
        old = [f"l{random.randrange(9)}" for _line in range(random.randrange(2, 40))]
        new = [edit for line in old for edit in random.choices([[line], [], [line, "x"]], [8, 1, 1])[0]] + ["end"]
        result, taken = [], 0
        for line in (line[4:] for line in lines({"a": "\n".join(old)}, {"a": "\n".join(new)})[1:]):
            if line.startswith("@@"):
                skipped = int(line.split()[2]) - 1 - len(result)
                result, taken = result + old[taken : taken + skipped], taken + skipped
                continue
            assert line[0] == "+" or old[taken] == line[2:]
            result, taken = result + [line[2:]] * (line[0] != "-"), taken + (line[0] != "+")
        assert result + old[taken:] == new


def test_a_large_new_object_is_folded_until_asked_for():
    new = plan(step(None, config_map(**{f"k{n}": "v\n" * 50 for n in range(100)})))

    assert text_of(new)[-3] == "    # 40 more fields (-v shows them)"
    assert len(text_of(new, unfold=True)) == 5 + 100 * 51


def test_a_huge_plan_leads_with_its_summary_and_keeps_every_update():
    created = [step(None, config_map(f"c{c}", **{f"k{n}": "v" * 300 for n in range(50)})) for c in range(100)]

    text = text_of(plan(*created, step(config_map(a="1"), config_map(a="2"))))

    assert text[0] == "Plan: 100 to create, 1 to update, 0 to replace, 0 to delete, 0 unchanged."
    assert '    ~ data.a: "1" -> "2"' in text
    assert text.count("    # 50 fields (-v shows them)") == 100


def labelled(manifest, version):
    return {**manifest, "metadata": {**manifest["metadata"], "labels": {"version": version}}}


def relabelled(before, after=None):
    return step(labelled(before, "old"), labelled(after or before, "new"))


def test_risks_come_first_and_a_repeated_change_takes_one_line():
    made = plan(
        relabelled(config_map("a")),
        relabelled(config_map("b")),
        relabelled(deployment(), deployment(image="shop:2")),
        step(config_map("old"), None),
    )

    assert text_of(made)[2:] == [
        "Risks: 1 delete, 1 image, 1 restart.",
        "! delete     ConfigMap old: is deleted",
        "! image      Deployment web: changes an image: shop:1 -> shop:2",
        "! restart    Deployment web: restarts Pods",
        "",
        "~ Deployment web",
        "    ~ spec.template.spec.containers[name=app].image: shop:1 -> shop:2",
        "- ConfigMap old",
        "~ each of ConfigMap a, ConfigMap b, Deployment web",
        "    ~ metadata.labels.version: old -> new",
    ]
    assert text_of(made, unfold=True).count("    ~ metadata.labels.version: old -> new") == 3


def test_folding_hides_no_value_author_or_note():
    steps = [step(config_map(f"c{n}", a="1"), config_map(f"c{n}", a="2")) for n in range(12)]
    steps[0] = step(config_map("c0", a="1"), config_map("c0", a="3"))
    steps[1] = replace(steps[1], changes=(steps[1].changes[0]._replace(set_by="k9s"),))
    steps[2] = replace(steps[2], note="being deleted")

    text = text_of(plan(*steps))

    assert text[2:7] == [
        "~ ConfigMap c0",
        '    ~ data.a: "1" -> "3"',
        "~ ConfigMap c1",
        '    ~ data.a: "1" -> "2"  (set by k9s)',
        "~ ConfigMap c2  (being deleted)",
    ]
    assert text[7:] == ["~ each of 10 objects: 10 ConfigMap (-v names them)", '    ~ data.a: "1" -> "2"']


def test_the_first_screen_has_every_rule_and_every_new_message():
    risks = [
        Risk(rule, Ref("", "A", "", f"n{n}"), (), "odd" if n == 99 else rule) for rule in RULES for n in range(100)
    ]
    data = plan_data(plan(), "id", risks)

    text = plan_text(data).splitlines()

    assert len(text) < 30
    assert all(any(line.startswith(f"! {rule} ") for line in text) for rule in RULES)
    assert all(f"! {rule:<10} A n99: odd" in text for rule in list(RULES)[:5])
    assert text[-2].startswith("# and 96 data-loss, 96 delete")
    assert plan_text(data, unfold=True).count("A n98") == len(RULES)


def test_a_crd_takes_a_line_for_each_new_field_and_one_for_its_descriptions():
    described = {"type": "string", "description": "old"}
    old = fields(a=described, b=described, description=described, gone=fields(x="string", y="string"), bare=fields())
    del old["properties"]["bare"]["properties"]
    new = copy.deepcopy(old)
    new["properties"].update(
        a={"type": "string", "description": "new", "maxLength": 3},
        b={"type": "string"},
        deep={"type": "array", "items": fields(x=described, y=fields(z=described))},
        bare=fields(first=described),
    )
    del new["properties"]["gone"]
    made = plan(step(crd("example.com", old), crd("example.com", new)))

    assert sorted(line.strip() for line in text_of(made)[3:]) == [
        "+ spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.a.maxLength: 3",
        "+ spec.versions[0]: field spec.bare.first (-v shows its schema)",
        "+ spec.versions[0]: field spec.deep (-v shows its schema)",
        "- spec.versions[0]: field spec.gone (-v shows its schema)",
        "~ 2 descriptions in the schema (-v shows each)",
    ]
    assert sum("description" in line for line in text_of(made, unfold=True)) == 5


def test_a_new_crd_takes_one_line_until_asked_for():
    made = plan(step(None, crd("example.com"), changes=()))
    assert text_of(made)[3:] == ["    # Gadget, Namespaced, in v1 (-v shows the schema)"]
    assert "    + spec.names.kind: Gadget" in text_of(made, unfold=True)


def test_phases_and_what_a_deletion_takes_along():
    takes = tuple(Ref("", "Pod", "shop", f"p{n}") for n in range(10))
    deletion = Deletion(Cause.PRUNE, {"propagationPolicy": "Foreground"}, takes)
    hook = step(None, job(), event="pre-upgrade", changes=())
    phases = (
        Phase(Purpose.HOOKS, "pre-upgrade hooks", (hook,), waits=True),
        Phase(Purpose.WAVE, "wave -1", (replace(step(job(), job()), action=Action.UNCHANGED),), waits=True),
        Phase(Purpose.WAVE, "wave 0", (step(None, config_map(a="b")),)),
        Phase(Purpose.REMOVAL, "", (step(deployment(), None, deletion=deletion),)),
    )
    made = Plan("https://cluster", phases, revision=Revision("Release shop: revision 2", None))

    text = text_of(made)

    assert text[5:15] == [
        "# Release shop: revision 2",
        "== pre-upgrade hooks  (then the run waits for it)",
        "+ Job migrate",
        "== wave -1  (nothing changes; then the run waits for it)",
        "== wave 0",
        "+ ConfigMap settings",
        "    + data.a: b",
        "== removals",
        "- Deployment web  (its dependents go first)",
        "    - takes along Pod shop/p0",
    ]
    assert "    - takes along 2 more Pod (-v names them)" in text
    assert [(o.get("hook"), o["wave"]) for o in plan_data(made, "id")["objects"][:2]] == [("pre-upgrade", 0), (None, 0)]


@pytest.mark.parametrize("seed", range(5))
def test_adding_an_object_names_the_same_fields_as_removing_it(seed):
    random = Random(seed)
    for _attempt in range(200):
        kind = random.choice(generators.KINDS)
        thing, shape = generators.manifest(random, kind, "a", "example.com"), Shape(built_in=kind != "Gadget")
        thing["metadata"]["finalizers"] = ["a", "b"]

        added, removed = diff({}, thing, UNCLAIMED, shape), diff(thing, {}, UNCLAIMED, shape)

        assert {change.op for change in added} == {"add"}
        assert [(c.path, c.after, c.within) for c in added] == [(c.path, c.before, c.within) for c in removed]


@pytest.mark.parametrize("seed", range(5))
def test_a_diff_is_empty_only_for_equal_objects_and_tells_the_truth(seed):
    random = Random(seed)
    for _attempt in range(200):
        kind = random.choice(generators.KINDS)
        before = generators.manifest(random, kind, "a", "example.com")
        after = generators.blend(random, before, generators.manifest(random, kind, "a", "example.com"))

        changes = diff(before, after, UNCLAIMED, Shape(built_in=kind != "Gadget"))

        assert bool(changes) != same(before, after)
        for change in (change for change in changes if not isinstance(change.after, list)):
            side, value = (before, change.before) if change.after is ABSENT else (after, change.after)
            assert same(value_at(side, change.path), value), format_path(change.path)


def test_a_hook_of_two_events_lists_its_fields_once():
    events = ("pre-upgrade", "post-upgrade")
    phases = [Phase(Purpose.HOOKS, event, (step(None, config_map(a="b"), event=event),)) for event in events]

    assert text_of(Plan("https://cluster", tuple(phases)))[2:7] == [
        "== pre-upgrade",
        "+ ConfigMap settings",
        "    + data.a: b",
        "== post-upgrade",
        "+ ConfigMap settings  (fields as above)",
    ]


def test_a_held_object_shows_its_reason_and_what_is_withheld():
    held = step(config_map(limit="500"), config_map(limit="100"), action=Action.HELD, note="incident 4471")
    text = plan_text(plan_data(plan(held), "id")).splitlines()
    assert text[0] == "Plan: 0 to create, 0 to update, 0 to replace, 0 to delete, 0 unchanged, 1 held."
    assert text[-2:] == [
        "= ConfigMap settings  (held: incident 4471; these changes are withheld)",
        '    ~ data.limit: "500" -> "100"',
    ]


@pytest.mark.parametrize(
    ("action", "note", "line"),
    [
        (Action.EVICT, "", "- Pod a  (evicted)"),
        (Action.RUN, "runs psql", "> Pod a  (runs psql)"),
        (Action.COPY, "", "> Pod a  (copies files)"),
    ],
)
def test_an_operation_is_counted_and_named(action, note, line):
    text = plan_text(plan_data(plan(step(obj("v1", "Pod", "a"), None, action=action, note=note)), "id")).splitlines()
    assert f"0 to delete, 1 to {action.value}, 0 unchanged." in text[0]
    assert text[-1] == line


def test_a_stack_names_the_unit_of_each_object_and_is_silent_on_units_at_rest():
    resting = step(config_map("a"), config_map("a"), action=Action.UNCHANGED)
    phases = (
        Phase(Purpose.WAVE, "", (resting,), waits=True, unit="base"),
        Phase(Purpose.WAVE, "", (step(config_map("b", x="a"), config_map("b", x="b")),), wave=0, unit="shop"),
    )
    revision = Revision(
        "Stack platform\nRelease a/shop", None, (ReleaseChange("a", "shop", "upgrade", "web", "1", "2"),)
    )
    units = (Unit("base", "unchanged"), Unit("shop", "update", ("base",)))
    data = plan_data(Plan("https://cluster", phases, revision=revision, units=units), "id")

    assert [entry["unit"] for entry in data["objects"]] == ["base", "shop"]
    assert data["units"][1] == {"name": "shop", "action": "update", "needs": ["base"]}
    assert (data["releases"][0]["before"], data["releases"][0]["after"]) == ("1", "2")
    assert plan_text(data).splitlines()[2:-1] == [
        "# Stack platform",
        "# Release a/shop",
        "# Unit shop: update (needs base)",
        "== shop: objects",
        "~ ConfigMap b",
    ]
