"""A result of any size fits an AWX event, and says what it lacks."""

import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets
from ansible_collections.kubeplan.core.plugins.module_utils._model.outcome import Applied
from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.presenting import Presenter
from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.run import Run
from support.samples import config_map, deployment
from support.steps import plan, step

PARAMS = {"field_manager": "kubeplan", "hand_managers": None, "_review": {"wants_complete_plan": True}}
COLOUR = len(json.dumps("\x1b[0;32m\x1b[0m"))


def result_of(steps, **params):
    presenter = Presenter({**PARAMS, **params}, Run({}, diff=True), Secrets())
    identities = [{"changed": True, "method": "update", "result": {**s.expected, "spec": 0, "data": 0}} for s in steps]
    return presenter.finished(presenter.with_plan({"results": identities}, Applied(plan(*steps)), "id"), ["careful"])


def keys(count, value):
    return {f"k{n}": value for n in range(count)}


def deployments():
    names = [f"some-service-{n}" for n in range(1000)]
    risky = {"securityContext": {"privileged": True}}
    return [step(deployment(name), deployment(name, image=f"registry.example/{name}:2", **risky)) for name in names]


LARGE = {
    "fields": lambda: [step(config_map(**keys(10_000, "a")), config_map(**keys(10_000, "b")))],
    "objects": deployments,
    "new objects": lambda: [step(None, config_map(f"c{n}", **keys(20, "é" * 50))) for n in range(1000)],
    "a text": lambda: [step(config_map(a="x\n" * 200_000), config_map(a="y\n" * 200_000))],
    "a line": lambda: [step(config_map(a="x" * 900_000), config_map(a="y" * 900_000))],
}


@pytest.mark.parametrize("what", LARGE)
def test_a_large_result_fits_and_the_report_gets_all(what):
    steps = LARGE[what]()

    result = result_of(steps)

    complete, cut, text = result.pop("complete_plan"), result["plan"], result["diff"]["prepared"]
    assert len(json.dumps(result)) + COLOUR * text.count("\n") < 690_000
    counts = [len(one.changes) for one in steps]
    assert [len(o["changes"]) for o in complete["objects"]] == counts
    assert [len(o["changes"]) + o.get("changes_omitted", 0) for o in cut["objects"]] == counts
    assert len(cut["risks"]) + cut.get("risks_omitted", 0) == len(complete["risks"])
    assert {risk["rule"] for risk in cut["risks"]} == {risk["rule"] for risk in complete["risks"]}
    assert (cut["shortened"], cut["warnings"]) == (True, ["careful"])
    assert text.endswith("unchanged.\n") or "-v shows all" in text


def test_updates_are_listed_for_as_long_as_they_fit():
    result = result_of([step(config_map(**keys(4000, "a")), config_map(**keys(4000, "b")))])
    assert len(result["plan"]["objects"][0]["changes"]) == 4000
    assert "complete_plan" not in result


@pytest.mark.parametrize(("new_fields", "omitted"), [(1, None), (4000, 4000)])
def test_long_values_are_cut_before_new_fields_are_left_out(new_fields, omitted):
    steps = [step(None, config_map(**keys(new_fields, "v"))), step(config_map(a="x"), config_map(a="y" * 300_000))]

    created, updated = result_of(steps)["plan"]["objects"]

    assert created.get("changes_omitted") == omitted
    assert [(change["after"], change["truncated"]) for change in updated["changes"]] == [("y" * 200, True)]


def test_hidden_fields_stay_out_of_risks():
    result = result_of([step(deployment(), deployment(image="hunter2"))], hidden_fields=["spec.template"])
    assert result["plan"]["risks"][0]["rule"] == "image"
    assert "hunter2" not in json.dumps(result)
