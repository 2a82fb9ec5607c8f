"""Which values count as secret by themselves."""

import base64
import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets, has_hidden
from ansible_collections.kubeplan.core.plugins.module_utils._helm.contents import Contents
from ansible_collections.kubeplan.core.plugins.module_utils._helm.masking import ReleaseSecrets
from support.samples import deployment, obj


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
        ({"secrets": {"stripe": "x"}}, True),
        ({"app": {"extra_secrets": [{"value": "x"}]}}, True),
        ({"secrets": {"name": "login"}}, False),
        ({"imagePullSecrets": ["registry"]}, False),
        ({"existingSecret": "login"}, False),
        ({"secretName": "login"}, False),
        ({"automountServiceAccountToken": False}, False),
        ({"password": ""}, False),
        ({"tolerations": [{"key": "gpu", "value": "yes"}]}, False),
    ],
)
def test_a_value_is_secret_by_its_name_or_its_form(values, is_secret):
    hidden = ReleaseSecrets(Secrets()).hidden_values({"chart": {}, "config": values}, values)

    assert has_hidden(hidden) == is_secret


def test_what_a_secret_repeats_of_names_and_keys_stays_readable():
    texts = {"user": "postgres", "login": "admin", "password": "hunter2"}
    login = obj(
        "v1", "Secret", "db", data={key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
    )
    web = deployment(image="postgres:16", args=["--password=hunter2"])
    masker = ReleaseSecrets(Secrets())
    masker.study(Contents({"chart": {}, "manifest": f"{json.dumps(login)}\n{json.dumps(web)}"}))

    assert masker.secrets.mask(web) == deployment(image="postgres:16", args=["(sensitive)"])
    assert masker.scrub("As admin, read admin-password") == "As (sensitive), read admin-password"
