import base64

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.journal import Journal
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref

REF = Ref("", "Secret", "shop", "tab\tand\nnewline")


def lines_of(*values):
    journal = Journal("key")
    for value in values:
        journal.add("planned", value, REF)
    return journal.new_lines


def test_a_later_task_reads_the_values_in_order():
    later = Journal("key", lines_of({"a": "\u00e9\n"}, None, [1]))

    assert (later.subjects("planned"), later.subjects("other")) == ([REF], [])
    assert (later.values("planned", REF), later.last("planned", REF)) == ([{"a": "\u00e9\n"}, None, [1]], [1])


def test_a_line_tells_nothing_of_its_value_without_the_key():
    first, second = lines_of("hunter2" * 9, "hunter2" * 9)

    assert first != second
    assert "\n" not in first
    assert b"hunter2" not in base64.b64decode(first.rpartition("\t")[2])
    with pytest.raises(ValueError, match=r"decode|Expecting|Extra"):
        Journal("another key", [first]).last("planned", REF)
