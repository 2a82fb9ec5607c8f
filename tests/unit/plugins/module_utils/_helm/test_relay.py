"""The relay answers only reads, and only to whoever has its address."""

import json
from types import SimpleNamespace
from urllib.parse import urlsplit

import urllib3

from ansible_collections.kubeplan.core.plugins.module_utils._helm.history import SECRETS
from ansible_collections.kubeplan.core.plugins.module_utils._helm.relay import ClusterView, relayed


def test_only_a_read_at_the_full_address_is_passed_on():
    asked, path = [], "/api/v1/namespaces/shop/secrets/db"
    cluster = SimpleNamespace(get=lambda kind, *place: asked.append(kind.url(*place)) or {"kind": "Secret"})
    view = ClusterView(cluster, [SECRETS])
    with relayed(view) as kubeconfig, urllib3.PoolManager(retries=False) as client:
        address = json.loads(kubeconfig)["clusters"][0]["cluster"]["server"]

        assert client.request("GET", f"http://{urlsplit(address).netloc}{path}").status == 404
        assert client.request("DELETE", address + path).status == 501
        assert asked == []
        assert client.request("GET", address + path).status == 200
    assert (asked, view.secrets_read) == ([path], [{"kind": "Secret"}])
