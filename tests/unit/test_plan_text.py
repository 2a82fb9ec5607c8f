import json
from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path, value_at
from ansible_collections.kubeplan.core.plugins.module_utils._core.values import ABSENT, same
from ansible_collections.kubeplan.core.plugins.module_utils._merge.diff import diff
from ansible_collections.kubeplan.core.plugins.module_utils._model.manifest import Manifest
from ansible_collections.kubeplan.core.plugins.module_utils._model.plan import Phase, Plan, Purpose
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Step
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from ansible_collections.kubeplan.core.plugins.module_utils._report.plan_data import plan_data
from ansible_collections.kubeplan.core.plugins.module_utils._report.text import plan_text, step_lines
from support import generators


def step(before, after, action="update"):
    resource = Resource("", "v1", "Thing", "things", True)
    manifest = Manifest(resource, Ref("", "Thing", "shop", "a"), {"metadata": {"name": "a"}})
    return Step(manifest, Action(action), changes=diff(before, after, UNCLAIMED, Shape(built_in=True)))


def plan_of(steps):
    return Plan("https://cluster", (Phase(Purpose.WAVE, "", tuple(steps)),))


def lines(before, after):
    return [line[4:] for line in step_lines(step({"spec": before}, {"spec": after}))[1:]]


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


def test_a_long_line_shows_where_it_differs():
    (line,) = lines({"a": f"{'x' * 900}OLD{'y' * 900}"}, {"a": f"{'x' * 900}NEW{'y' * 900}"})

    assert "OLD" in line
    assert "NEW" in line
    assert len(line) < 220


def test_a_large_new_object_is_folded_until_asked_for():
    new = step({}, {"data": {f"k{n}": "v\n" * 50 for n in range(100)}}, "create")

    assert step_lines(new)[-1] == "    # 40 more fields (-v shows them)"
    assert len(step_lines(new, unfold=True)) == 1 + 100 * 51


def test_a_huge_plan_leads_with_its_summary_and_keeps_every_update():
    created = [step({}, {"data": {f"k{n}": "v" * 300 for n in range(50)}}, "create") for _ in range(100)]
    plan = plan_of([*created, step({"a": 1}, {"a": 2})])

    text, data = plan_text(plan), plan_data(plan, "id")

    assert text.startswith("Plan: 100 to create, 1 to update, 0 to replace, 0 to delete, 0 unchanged.\n")
    assert "~ a: 1 -> 2" in text
    assert len(text) + len(str(data)) < 100_000
    assert (data["objects"][0]["changes_omitted"], data["objects"][-1]["changes"][0]["after"]) == (50, 2)


@pytest.mark.parametrize("value", [0, "v" * 200])
def test_new_fields_are_listed_for_as_long_as_they_fit(value):
    def entry(fields):
        new = step({}, {"a": {f"{n:04}": value for n in range(fields)}}, "create")
        return plan_data(plan_of([new]), "id")["objects"][0]

    one, two = (len(json.dumps([entry(fields)])) for fields in (1, 2))
    most = 1 + (250_000 - one) // (two - one)

    assert len(entry(most)["changes"]) == most
    assert "changes_omitted" not in entry(most)
    assert (entry(most + 1)["changes"], entry(most + 1)["changes_omitted"]) == ([], most + 1)


@pytest.mark.parametrize(("new_fields", "omitted"), [(1, None), (3000, 3000), (9000, 9000)])
def test_long_values_are_cut_before_new_fields_are_left_out(new_fields, omitted):
    new = step({}, {"a": {f"field-{n:020}": 0 for n in range(new_fields)}}, "create")
    plan = plan_of([new, step({"a": "x"}, {"a": "y" * 300_000})])

    created, updated = plan_data(plan, "id")["objects"]

    assert created.get("changes_omitted") == omitted
    assert [(change["after"], change["truncated"]) for change in updated["changes"]] == [("y" * 200, True)]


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
