"""Which writes the applier makes, and where it stops, on a cluster held in memory."""

import pytest

from support.samples import config_map, deployment, obj

SETTINGS, OTHER, WEB = config_map(), config_map("other"), deployment()
LATE = obj("v1", "ConfigMap", "late", {"annotations": {"kubeplan.core/wave": "1"}})
PRUNING = {"bundle": "shop", "prune": True}


@pytest.mark.parametrize(
    ("objects", "refused", "options", "writes"),
    [
        pytest.param([WEB, SETTINGS], "", {}, ["create settings", "create web"], id="stage by stage"),
        pytest.param([WEB, SETTINGS], "settings", {}, [], id="a failure stops the next stage"),
        pytest.param([WEB, SETTINGS], "settings", {"continue_on_error": True}, ["create web"], id="unless tolerated"),
        pytest.param([LATE, SETTINGS], "settings", {"continue_on_error": True}, [], id="but never the next wave"),
        pytest.param([SETTINGS], "", PRUNING, ["create settings", "delete old"], id="pruning comes last"),
        pytest.param([SETTINGS, WEB], "web", PRUNING, ["create settings"], id="and not after a failure"),
        pytest.param(
            [SETTINGS, WEB], "web", {"on_failure": "rollback"}, ["create settings", "delete settings"], id="rollback"
        ),
    ],
)
def test_the_writes_of_a_run(model, objects, refused, options, writes):
    model.run(definition=config_map("old"), bundle="shop")
    model.plane.refused, model.plane.writes = {refused}, []

    model.run(definition=objects, concurrency=1, fails=None, **options)

    assert [write for write in model.plane.writes if "kubeplan-shop" not in write] == writes


def test_each_object_says_what_became_of_it(model):
    model.plane.refused = {"other"}

    result = model.run(definition=[SETTINGS, OTHER, WEB], concurrency=1, fails=True)

    assert [entry["outcome"] for entry in result["plan"]["objects"]] == ["done", "failed", "pending"]
    assert result["changed"]
