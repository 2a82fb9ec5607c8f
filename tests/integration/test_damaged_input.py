"""Manifests with random damage get a plan or an explanation, never a traceback. KUBEPLAN_STEPS scales the count."""

import os
from random import Random

import pytest

from support import generators, specimens
from support.samples import RBAC, job, obj
from support.workshop import Workshop

TRIES = int(os.environ.get("KUBEPLAN_STEPS", "240")) // 8


@pytest.fixture(scope="module")
def shop(plane):
    workshop = Workshop(plane)
    workshop.run(definition=generators.gadget_crd(workshop.group))
    workshop.grant("viewer", ["get"])
    return workshop


def sound_manifest(shop, random, kind):
    if kind in generators.KINDS:
        return generators.manifest(random, kind, "damaged", shop.group)
    binding = obj(RBAC, "RoleBinding", "damaged", roleRef={"kind": "ClusterRole", "name": "view"})
    return {"Job": job(), "RoleBinding": binding, "CRD": generators.gadget_crd(shop.group)}[kind]


@pytest.mark.parametrize("kind", [*generators.KINDS, "Job", "RoleBinding", "CRD"])
def test_damage_is_planned_or_explained(shop, kind):
    random, outcomes = Random(kind), set()
    sound = sound_manifest(shop, random, kind)
    shop.run(definition=sound)
    home = obj("v1", "Namespace", f"{shop.namespace}-new")
    ways = [
        {},
        {"on_immutable": "replace_with_data_loss", "ignore_fields": ["spec.ports[*].name"]},
        {"apply": False},
        {"force": True},
        {"state": "patched"},
        {"state": "absent"},
        {"validate": {"strict": True}, "append_hash": True, "label_selectors": ["!x"]},
        {"set": {"metadata.name": "new"}},
        {"namespace": home["metadata"]["name"]},
    ]
    for _try in range(TRIES):
        damaged = specimens.with_value(
            sound, random.choice(list(specimens.paths(sound))), random.choice(specimens.DAMAGE)
        )
        options = random.choice(ways) | {
            "kubeconfig": shop.plane.kubeconfig(random.choice(["admin", "admin", "viewer"]))
        }
        others = (
            [home] if "namespace" in options else [obj(f"{shop.group}/v1", "Gadget", "g", spec={})] * (kind == "CRD")
        )

        result = shop.run(definition=[damaged, *others], check=True, fails=None, **options)

        outcomes.add("explained" if result.get("failed") else "planned")
        assert generators.SECRET_WORD not in str(result)
    assert outcomes == {"planned", "explained"}
