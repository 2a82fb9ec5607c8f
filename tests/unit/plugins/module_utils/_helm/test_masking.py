"""Which values count as secret by themselves."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets, has_hidden
from ansible_collections.kubeplan.core.plugins.module_utils._helm.masking import Masker


@pytest.mark.parametrize(
    ("values", "is_secret"),
    [
        ({"adminPassword": "x"}, True),
        ({"db": {"pass": 1234}}, True),
        ({"s3": {"secret_key": "x"}}, True),
        ({"password": {"value": "x"}}, True),
        ({"env": [{"name": "API_TOKEN", "value": "x"}]}, True),
        ({"url": "postgres://shop:hunter2@db/shop"}, True),
        ({"url": "https://example.com:8443/a@b"}, False),
        ({"existingSecret": "login"}, False),
        ({"secretName": "login"}, False),
        ({"automountServiceAccountToken": False}, False),
        ({"password": ""}, False),
        ({"tolerations": [{"key": "gpu", "value": "yes"}]}, False),
    ],
)
def test_a_value_is_secret_by_its_name_or_its_form(values, is_secret):
    hidden = Masker(Secrets()).hidden_values({"chart": {}, "config": values}, values)

    assert has_hidden(hidden) == is_secret
