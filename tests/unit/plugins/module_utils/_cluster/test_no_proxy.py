import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._connection.settings import bypasses_proxy


@pytest.mark.parametrize(
    ("no_proxy", "bypassed"),
    [("", False), ("*", True), (".example.com", True), ("x, api.example.com", True), ("ample.com", False)],
)
def test_no_proxy(no_proxy, bypassed):
    assert bypasses_proxy("api.example.com", no_proxy) == bypassed
