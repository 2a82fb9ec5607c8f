import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.quantities import same_quantity


@pytest.mark.parametrize(
    ("path", "declared", "stored", "equal"),
    [
        (("limits", "cpu"), "1000m", "1", True),
        (("limits", "cpu"), 0.1, "100m", True),
        (("limits", "cpu"), "0.0001", "1m", True),
        (("hard", "memory"), "0.5Gi", "512Mi", True),
        (("emptyDir", "sizeLimit"), "1e3", "1k", True),
        (("limits", "memory"), "1G", "1Gi", False),
        (("limits", "cpu"), True, "1", False),
        (("data", "cpu"), "1000m", "1", False),
    ],
)
def test_quantities_compare_by_value_only_where_they_are_quantities(path, declared, stored, equal):
    assert same_quantity(path, declared, stored) == equal
