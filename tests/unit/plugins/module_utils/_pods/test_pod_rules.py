import random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.selectors import label_filter, requirements_of
from ansible_collections.kubeplan.core.plugins.module_utils._pods.budgets import can_spare_one
from ansible_collections.kubeplan.core.plugins.module_utils._pods.taints import Tainting


@pytest.mark.parametrize(
    ("spec", "pods", "expected"),
    [
        ({"maxUnavailable": 0}, 5, False),
        ({"maxUnavailable": "0%"}, 5, False),
        ({"maxUnavailable": "1%"}, 1, True),
        ({"minAvailable": 1}, 1, False),
        ({"minAvailable": 1}, 2, True),
        ({"minAvailable": 0}, 1, True),
        ({"minAvailable": "100%"}, 9, False),
        ({"minAvailable": "67%"}, 3, False),
        ({"minAvailable": "66%"}, 3, True),
        ({}, 1, True),
    ],
)
def test_budgets_round_up_as_their_controller_does(spec, pods, expected):
    assert can_spare_one(spec, pods) is expected


def term(operator, *values):
    return {"matchExpressions": [{"key": "tier", "operator": operator, "values": list(values)}]}


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ({}, True),
        ({"app": "web"}, True),
        ({"matchLabels": {"app": "db"}}, False),
        (term("In", "back", "front"), True),
        (term("NotIn", "front"), False),
        (term("Exists"), True),
        ({"matchLabels": {"app": "web"}, **term("DoesNotExist")}, False),
    ],
)
def test_selectors(selector, expected):
    assert label_filter(requirements_of(selector))({"app": "web", "tier": "front"}) is expected


def taint(key, effect="NoSchedule", **rest):
    return {"key": key, "effect": effect, **rest}


CORDON, AGED = taint("node.kubernetes.io/unschedulable"), taint("a", "NoExecute", timeAdded="2024-01-01T00:00:00Z")


@pytest.mark.parametrize(
    ("tainting", "expected"),
    [
        (Tainting([taint("a", value="new")], adds=True), [taint("a", value="new"), AGED, CORDON]),
        (Tainting([taint("a", "NoExecute", value="")], adds=True), [taint("a"), AGED, CORDON]),
        (Tainting([taint("b")], adds=True, replaces=True), [taint("b"), CORDON]),
        (Tainting([taint("a", value="other")], adds=False), [AGED, CORDON]),
        (Tainting([{"key": "a"}], adds=False), [CORDON]),
    ],
)
def test_taints(tainting, expected):
    assert tainting.applied_to([taint("a"), AGED, CORDON]) == expected


def test_tainting_twice_is_tainting_once():
    chance = random.Random(24)
    kinds = [(key, effect) for key in "abc" for effect in ("NoSchedule", "NoExecute")]

    def some():
        return [taint(*kind, value=chance.choice("xy")) for kind in chance.sample(kinds, chance.randrange(5))]

    for _ in range(300):
        tainting = Tainting(some(), chance.random() < 0.5, chance.random() < 0.5)
        once = tainting.applied_to(some())
        assert tainting.applied_to(once) == once
        assert all((each in once) == tainting.adds for each in tainting.taints)
