"""The lookup yaml_template, without Ansible."""

import pytest
from jinja2 import Environment

from ansible_collections.kubeplan.core.plugins.filter.manifests import to_field
from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.plugin_utils._roles.yaml_template import (
    documents,
    with_quoted_expressions,
)


def rendered(source, value):
    environment = Environment(trim_blocks=True)
    environment.filters["kubeplan.core.to_field"] = to_field
    return documents(environment.from_string(with_quoted_expressions(source)).render(value=value))


@pytest.mark.parametrize("value", [0, False, 1e-07, "no", "$merge", "a\n---\nb: {{ c }} #", [""], {"$merge": ""}])
def test_a_value_stays_itself(value):
    assert rendered("a: {{ value }}\nb: [{{- value if true else 1 -}}]", value) == [{"a": value, "b": [value]}]


@pytest.mark.parametrize("value", [None, "", [], {}])
def test_an_empty_field_is_left_out_and_a_written_one_stays(value):
    assert rendered("---\n---\nlist:\n  - a: {{ value }}\n    b: {}", value) == [{"list": [{"b": {}}]}]


def test_a_merge_changes_the_fields_before_it_and_not_those_after():
    source = "a: {x: 1, y: 1}\nb: 1\nc: [1]\n$merge: {{ value }}\nd: 1"
    patch = {"a": {"y": 2}, "b": None, "c": [2], "d": 2}
    assert rendered(source, patch) == [{"a": {"x": 1, "y": 2}, "c": [2], "d": 1}]


@pytest.mark.parametrize(
    ("source", "cause"), [("a: 1\nb: {{ value }}-x", "line 2 .* whole key"), ("$merge: {{ value }}", "takes a dict")]
)
def test_a_mistake_in_the_template_quotes_no_value(source, cause):
    with pytest.raises(KubeplanError, match=cause) as raised:
        rendered(source, "hunter2")
    assert "hunter2" not in str(raised.value)
