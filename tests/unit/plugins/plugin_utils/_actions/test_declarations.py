import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._plan.other_tasks import A_RELEASE
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.declarations import Reader, declared_by


@pytest.mark.parametrize("chart", [{"chart_ref": "charts/shop"}, {"chart_ref": None, "revision": 3}])
def test_a_unit_is_a_release_even_if_its_chart_ref_is_null(chart):
    given = {"units": {"shop": {"release_namespace": "web", **chart}}}

    assert declared_by("stack_managed", given, Reader([], None, None)) == {(A_RELEASE, "web", "shop")}
