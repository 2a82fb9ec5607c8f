import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path, parse_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.values import ABSENT
from ansible_collections.kubeplan.core.plugins.module_utils._merge.targets import reconcile
from support.written import MARK, merged, owners_of, written

EXTRA = {"data": {"extra": "x"}}
DECLARED = {"data": {"a": "1"}}


def fate(holders, ours=False, **options):
    parts = {"kubeplan": DECLARED} | {
        name: merged(DECLARED, EXTRA) if name == "kubeplan" else EXTRA for name in holders
    }
    swept = reconcile(owners_of(written(parts, "ConfigMap", ours), **options), merged(DECLARED, MARK))
    return "removed" if "extra" not in swept.target["data"] else "listed" if swept.sweep.spared else "silent"


@pytest.mark.parametrize(
    ("holders", "on_ours", "on_adoption", "on_shared"),
    [
        (["kubeplan"], "removed", "removed", "removed"),
        (["kubectl-edit"], "removed", "removed", "listed"),
        (["helm"], "removed", "removed", "listed"),
        (["OpenAPI-Generator"], "listed", "removed", "listed"),
        (["before-first-apply"], "listed", "listed", "listed"),
        (["acme-tool"], "listed", "listed", "listed"),
        (["mesh-operator"], "silent", "silent", "silent"),
        ([""], "silent", "silent", "silent"),
        (["kubeplan", "OpenAPI-Generator"], "removed", "removed", "removed"),
        (["kubeplan", "before-first-apply"], "removed", "removed", "removed"),
        (["kubeplan", "gitops"], "listed", "listed", "listed"),
        (["kubectl", "mesh-operator"], "silent", "silent", "silent"),
    ],
)
def test_the_fate_of_an_undeclared_field(holders, on_ours, on_adoption, on_shared):
    assert [fate(holders, ours=True), fate(holders, adopt=True), fate(holders)] == [on_ours, on_adoption, on_shared]


@pytest.mark.parametrize(
    ("holder", "options", "expected"),
    [
        ("kubectl-edit", {"keep_undeclared": True}, "listed"),
        ("kubeplan", {"keep_undeclared": True}, "removed"),
        ("kubectl-edit", {"ignore_fields": (parse_path("data.extra"),)}, "silent"),
        ("acme-tool", {"hand_managers": ("acme-*",)}, "removed"),
    ],
)
def test_options_change_it(holder, options, expected):
    assert fate([holder], ours=True, **options) == expected


@pytest.mark.parametrize(
    ("holder", "expected"), [("helm", "removed"), ("kubectl-edit", "removed"), ("OpenAPI-Generator", "listed")]
)
def test_a_releases_object_counts_as_ours_without_the_mark(holder, expected):
    assert fate([holder], helm_release=True) == expected


@pytest.mark.parametrize(
    "kept",
    [
        {"spec": {"replicas": 3}},
        {"spec": {"taint": {"timeAdded": "noon"}}},
        {"metadata": {"finalizers": ["example.com/hold"]}},
        {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "noon"}}},
        {"metadata": {"annotations": {"openshift.openshift.io/restartedAt": "noon"}}},
    ],
)
def test_what_is_always_kept(kept):
    owners = owners_of(written({"Mozilla": kept}, ours=True))

    assert reconcile(owners, MARK).target is owners.content


def side(**fields):
    return {"spec": {"containers": [{"name": "side", **fields}]}}


@pytest.mark.parametrize(
    ("other", "take_remnants", "expected"),
    [
        pytest.param("", False, ABSENT, id="with its defaults"),
        pytest.param("kubectl-edit", False, ABSENT, id="with a person's field"),
        pytest.param("mesh-operator", False, side(tty=True)["spec"], id="a controller's field stays, with the key"),
        pytest.param("mesh-operator", True, ABSENT, id="unless the server has refused that"),
    ],
)
def test_an_item_that_is_dropped(other, take_remnants, expected):
    owners = owners_of(written({"kubeplan": side(image="a"), other: side(tty=True)}, ours=True))

    swept = reconcile(owners, MARK, take_remnants)

    assert swept.target.get("spec", ABSENT) == expected
    assert "spec.containers[name=side].image" in map(format_path, swept.sweep.removed) or expected is ABSENT


@pytest.mark.parametrize(("holder", "stays"), [("kubectl-annotate", True), ("helm", False), ("kubeplan", False)])
def test_a_keep_policy_stays_if_a_person_set_it(holder, stays):
    policy = {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}
    parts = {"kubeplan": DECLARED} | {holder: merged(DECLARED, policy) if holder == "kubeplan" else policy}

    swept = reconcile(owners_of(written(parts, "ConfigMap", True)), merged(DECLARED, MARK))

    assert ("helm.sh/resource-policy" in swept.target["metadata"]["annotations"]) == stays
