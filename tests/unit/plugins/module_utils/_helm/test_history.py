"""Which revisions can have objects on the cluster."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._helm.history import History


@pytest.mark.parametrize(
    ("statuses", "in_effect"),
    [
        ("", []),
        ("superseded deployed", [2]),
        ("superseded deployed failed pending-upgrade", [2, 3, 4]),
        ("failed failed", [1, 2]),
        ("superseded uninstalled", []),
        ("superseded uninstalled failed", [3]),
        ("superseded uninstalling", [2]),
        ("superseded " * 9 + "deployed", [10]),
    ],
)
def test_revisions_in_effect(statuses, in_effect):
    labels = [{"version": str(number), "status": status} for number, status in enumerate(statuses.split(), 1)]
    history = History.of([{"metadata": {"labels": entry}} for entry in reversed(labels)])

    assert [record.version for record in history.in_effect] == in_effect
