"""Every sample of a built-in kind settles, whether we create it or take it over from kubectl."""

import pytest

from support.controlplane import ControlPlane
from support.samples import RBAC, obj
from support.specimens import each_built_in
from support.workshop import Workshop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A server of its own, since the samples include webhooks and policies. Without controllers, they stay idle."""
    with ControlPlane(tmp_path_factory.mktemp("kinds"), controllers=False) as plane:
        workshop = Workshop(plane)
        workshop.create(obj("v1", "ServiceAccount", "default"))
        workshop.create(
            obj(RBAC, "ClusterRole", "get-all", rules=[{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get"]}])
        )
        subjects = [{"kind": "User", "name": "viewer"}]
        workshop.create(
            obj(
                RBAC,
                "ClusterRoleBinding",
                "get-all",
                roleRef={"kind": "ClusterRole", "name": "get-all"},
                subjects=subjects,
            )
        )
        yield workshop


def remove(shop, sample):
    shop.run(definition=sample, state="absent")
    # No controller is there to finish a deletion.
    shop.plane.request("PATCH", shop.url(sample), {"metadata": {"finalizers": None}})


@each_built_in
def test_a_built_in_kind_settles(shop, sample):
    shop.skip_unless_served(sample)
    shop.create(sample)
    assert shop.preview(definition=sample).only["undeclared"] == []
    assert shop.converge(definition=sample, adopt=True).changes == {
        ("add", 'metadata.annotations["kubeplan.core/managed-by"]')
    }
    remove(shop, sample)
    if sample["kind"] == "Namespace":
        sample = sample | {"metadata": sample["metadata"] | {"name": "another"}}

    assert shop.converge(definition=sample)["changed"]
    assert not shop.preview(definition=sample, kubeconfig=shop.plane.kubeconfig("viewer"))["changed"]
    assert shop.converge(definition=sample, set={"metadata.annotations.new": "yes"}).changes == {
        ("add", "metadata.annotations.new")
    }
    remove(shop, sample)
