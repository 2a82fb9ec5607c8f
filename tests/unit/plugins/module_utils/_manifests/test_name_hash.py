import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._manifests.cleaning import name_hash


@pytest.mark.parametrize(
    ("kind", "content", "suffix"),
    [
        ("ConfigMap", {"data": {"b": "2", "a": "1"}}, "dt8b6g8668"),
        ("ConfigMap", {}, "b4ktc7cd7d"),
        ("ConfigMap", {"data": {"a": "\u00e9\u2603\U0001f600"}}, "4bdth8bg92"),
        ("Secret", {"data": {"a": "MQ=="}, "type": "Opaque"}, "ft2ckhdftb"),
    ],
)
def test_name_hashes_equal_those_observed_of_kubernetes_core(kind, content, suffix):
    assert name_hash({"kind": kind, "metadata": {"name": "h"}, **content}) == suffix
