"""The order of units, on random graphs."""

import random
import threading

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._stack import graph


def random_needs(seed):
    chance = random.Random(seed)
    names = [f"u{number}" for number in range(chance.randint(1, 12))]
    needs = [(name, [other for other in names[:at] if chance.random() < 0.3]) for at, name in enumerate(names)]
    chance.shuffle(needs)
    return dict(needs), chance


def reachable(needs, unit):
    return {found for other in needs[unit] for found in (other, *reachable(needs, other))}


@pytest.mark.parametrize("seed", range(30))
def test_each_unit_comes_after_its_needs(seed):
    needs, chance = random_needs(seed)
    order, some = graph.in_order(needs), {name for name in needs if chance.random() < 0.5}

    assert sorted(order) == sorted(needs)
    for unit in needs:
        assert set(graph.all_needs(needs, unit)) == reachable(needs, unit) <= set(order[: order.index(unit)])
    assert {unit: set(others) for unit, others in graph.among(needs, some).items()} == {
        unit: reachable(needs, unit) & some for unit in some
    }
    assert not list(graph.faults(needs))


@pytest.mark.parametrize("seed", range(30))
def test_all_is_worked_on_but_the_dependents_of_a_failure(seed):
    needs, chance = random_needs(seed)
    failing, limit = {name for name in needs if chance.random() < 0.2}, chance.randint(1, 4)
    ended, slots = [], threading.Semaphore(limit)

    def work(unit):
        assert slots.acquire(blocking=False)
        assert set(needs[unit]) <= set(ended)
        threading.Event().wait(0.001)
        ended.append(unit)
        slots.release()
        return unit not in failing

    graph.work_through(needs, work, limit)

    assert sorted(ended) == sorted(unit for unit in needs if not reachable(needs, unit) & failing)


def test_a_slow_unit_holds_up_only_its_own_dependents():
    last_has_run = threading.Event()

    def work(unit):
        if unit == "last":
            last_has_run.set()
        assert unit != "slow" or last_has_run.wait(10)
        return True

    graph.work_through({"slow": [], "quick": [], "next": ["quick"], "last": ["next"]}, work, 2)

    assert last_has_run.is_set()


def test_a_circle_is_named_in_its_own_direction():
    (fault,) = graph.faults({"a": ["b"], "b": ["c"], "c": ["a"], "d": ["a"]})

    assert "a needs b needs c needs a" in str(fault)
