import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._deletion.stateful_sets import (
    claims_scaled_away,
    deletes_claims,
    grown_templates,
)
from support.samples import obj, volume_claim

NAMES = ["data-db-0", "data-db-1", "data-db-2", "data-db-7", "data-db-01", "data-db-old-1", "logs-db-1"]


def database(size="1Gi", policy="Delete", **spec):
    template = volume_claim(resources={"requests": {"storage": size}})
    spec |= {"volumeClaimTemplates": [template], "persistentVolumeClaimRetentionPolicy": {"whenScaled": policy}}
    return obj("apps/v1", "StatefulSet", "db", spec=spec)


@pytest.mark.parametrize(
    ("after", "lost"),
    [
        ({"replicas": 3}, []),
        ({"replicas": 9}, []),
        ({"replicas": 2}, ["data-db-2"]),
        ({}, ["data-db-1", "data-db-2"]),
        ({"replicas": 0}, ["data-db-0", "data-db-1", "data-db-2"]),
        ({"replicas": 3, "ordinals": {"start": 1}}, ["data-db-0"]),
    ],
)
def test_which_claims_go_with_their_replicas(after, lost):
    before, claims = database(replicas=3), list(map(volume_claim, NAMES))

    assert [claim["metadata"]["name"] for claim in claims_scaled_away(before, database(**after), claims)] == lost
    assert deletes_claims(before, database(**after)) == bool(lost)
    assert not deletes_claims(before, database(policy="Retain", **after))


@pytest.mark.parametrize(
    ("size", "grows"), [("2Gi", True), ("1100M", True), ("1024Mi", False), ("1G", False), ("x", False)]
)
def test_growth(size, grows):
    assert grown_templates(database("1Gi"), database(size)) == ({"data": size} if grows else {})
