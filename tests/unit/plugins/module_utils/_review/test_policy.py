import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._review.policy import read_policy
from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import Risk

RISKS = [
    Risk("privilege", Ref("apps", "DaemonSet", "kube-system", "agent"), (), ""),
    Risk("privilege", Ref("apps", "Deployment", "shop", "web"), (), ""),
    Risk("rbac", Ref("rbac.authorization.k8s.io", "ClusterRole", "", "reader"), (), ""),
]


@pytest.mark.parametrize(
    ("deny", "allow", "refused"),
    [
        (None, None, []),
        (["delete"], None, []),
        (["privilege"], [], ["agent", "web"]),
        (["*"], None, ["agent", "web", "reader"]),
        (["privilege", " rbac"], [{"rule": "privilege", "kind": None}], ["reader"]),
        (["*"], [{"namespace": "kube-*"}, {"name": "w?b"}], ["reader"]),
        (["*"], [{"namespace": "kube-system", "kind": "Deployment"}], ["agent", "web", "reader"]),
        (["*"], [{"namespace": ""}], ["agent", "web"]),
        (["*"], [{"rule": "privilege", "name": ""}], ["agent", "web", "reader"]),
    ],
)
def test_what_is_refused(deny, allow, refused):
    assert [risk.ref.name for risk in read_policy(deny, allow).refused(RISKS)] == refused


@pytest.mark.parametrize(
    ("deny", "allow", "words"),
    [
        (["privileged"], None, 'deny: "privileged" is not a rule. Did you mean privilege?'),
        (["data_loss"], None, "Did you mean data-loss?"),
        ([""], None, 'deny: "" is not a rule'),
        (None, [{"name": "a"}, {"rule": "x*"}], 'allow[1].rule: "x*" is not a rule'),
        (["rbac"], [{"rule": None}], "allow[0] names no rule"),
    ],
)
def test_a_mistake_is_an_error(deny, allow, words):
    with pytest.raises(KubeplanError) as raised:
        read_policy(deny, allow)
    assert words in str(raised.value)


def test_a_null_never_loosens_the_policy():
    allow = [{"rule": "privilege", "name": None}, {"rule": "rbac", "name": None}]

    assert [risk.ref.name for risk in read_policy(["*"], allow, ["allow[0].name"]).refused(RISKS)] == ["agent", "web"]
    with pytest.raises(KubeplanError, match="deny is null"):
        read_policy(None, None, ["deny"])
    with pytest.raises(KubeplanError, match="is not a rule"):
        read_policy([None], None)
