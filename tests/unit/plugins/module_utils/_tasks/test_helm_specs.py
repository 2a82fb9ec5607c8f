"""Options that are read as helm reads them."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_specs import history_max, timeout_seconds


@pytest.mark.parametrize(("text", "seconds"), [(None, 300), ("1h30m", 5400), ("200ms", 1), ("0s", 365 * 24 * 3600)])
def test_a_timeout_of_zero_is_no_limit(text, seconds):
    assert timeout_seconds({"timeout": text, "wait_timeout": None}) == seconds


@pytest.mark.parametrize(("text", "most"), [("", 10), ("many", 10), ("50", 50), ("0", 0), ("-1", 0)])
def test_helm_max_history(text, most):
    assert history_max({"history_max": None}, {"HELM_MAX_HISTORY": text}) == most
