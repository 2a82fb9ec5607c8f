import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._merge.reverting import Reversal, reverted_entries
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape


def env(**values):
    return {"env": [{"name": name, "value": value} for name, value in values.items()]}


@pytest.mark.parametrize(
    ("before", "written", "now", "expected", "overtaken"),
    [
        ({"a": 1}, {"a": 2, "b": 2}, {"a": 2, "b": 2}, {"a": 1}, []),
        ({"a": 1, "b": 1}, {"b": 1}, {"b": 3, "c": 3}, {"a": 1, "b": 3, "c": 3}, []),
        ({"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 3, "b": 2}, {"a": 3, "b": 1}, ["spec.a"]),
        ({"a": 1}, {"a": 2}, {}, {}, ["spec.a"]),
        ({"a": 1}, {"a": 2}, {"a": 1}, {"a": 1}, []),
        ({}, {"m": {"a": 2}}, {"m": {"a": 2, "b": 3}}, {"m": {"b": 3}}, []),
        ({"args": [1]}, {"args": [1, 2]}, {"args": [1, 2, 3]}, {"args": [1, 2, 3]}, ["spec.args"]),
        (env(A=1, B=1), env(B=2, C=2), env(B=2, C=2, D=3), env(A=1, B=1, D=3), []),
        (env(A=1), env(A=2), env(A=3), env(A=3), ["spec.env[name=A].value"]),
    ],
)
def test_only_our_write_is_taken_back(before, written, now, expected, overtaken):
    reversal = Reversal(Shape(built_in=True))

    assert reversal.reverted(before, written, now, UNCLAIMED, ("spec",)) == expected
    assert list(map(format_path, reversal.overtaken)) == overtaken


def test_claims_go_back_too_and_those_made_since_stay():
    def entries(**fields):
        return [{"manager": manager, "fieldsV1": {name: {} for name in tree}} for manager, tree in fields.items()]

    before, written = entries(us="a", person="b", other="c"), entries(us="ab")

    assert reverted_entries("us", before, written, entries(us="ab", other="d")) == entries(
        us="a", person="b", other="cd"
    )
