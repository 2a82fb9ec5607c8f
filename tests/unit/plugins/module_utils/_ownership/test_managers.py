import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._ownership.managers import Role, classify


def role(name, subresource="", hand_managers=(), shared_with_helm=False, was_ours=False):
    entry = {"manager": name, "subresource": subresource}
    return classify(entry, "kubeplan", hand_managers, shared_with_helm, was_ours).role


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("kubeplan", Role.US),
        ("kubectl kubectl-edit kubectl.exe oc oc.exe k9s k9s.exe Mozilla GoogleCloudConsole curl", Role.HAND),
        ("OpenAPI-Generator helm helm.exe Terraform terraform-provider-kubectl_v1.14.0", Role.EARLIER_TOOL),
        ("before-first-apply", Role.AMBIGUOUS),
        ("kubeplan-patch kube-controller-manager kubelet helm-controller mesh-operator manager", Role.CONTROLLER),
        ("acme-tool node-fetch Go-http-client ocular helmet", Role.UNKNOWN),
    ],
)
def test_a_name_tells_the_role(names, expected):
    assert {name: role(name) for name in names.split()} == dict.fromkeys(names.split(), expected)


@pytest.mark.parametrize(
    ("name", "circumstances", "expected"),
    [
        ("kubectl", {"subresource": "scale"}, Role.HAND),
        ("kubectl-edit", {"subresource": "status"}, Role.CONTROLLER),
        ("kubeplan", {"subresource": "scale"}, Role.CONTROLLER),
        ("helm", {"shared_with_helm": True}, Role.RELEASE),
        ("helm", {"was_ours": True}, Role.EARLIER_TOOL),
        ("OpenAPI-Generator", {"was_ours": True}, Role.AMBIGUOUS),
        ("OpenAPI-Generator", {"was_ours": True, "hand_managers": ["OpenAPI-*"]}, Role.HAND),
        ("acme-console-v2", {"hand_managers": ["acme-*"]}, Role.HAND),
        ("acme", {"hand_managers": ["acme-*"]}, Role.UNKNOWN),
        ("ui[1]", {"hand_managers": ["ui[1]"]}, Role.HAND),
        ("kube-controller-manager", {"hand_managers": ["*"]}, Role.CONTROLLER),
        ("kubeplan-patch", {"hand_managers": ["kube*"]}, Role.CONTROLLER),
        ("kubeplan-patch", {"hand_managers": ["kubeplan-patch"]}, Role.HAND),
        ("before-first-apply", {"hand_managers": ["*"]}, Role.AMBIGUOUS),
    ],
)
def test_circumstances_change_the_role(name, circumstances, expected):
    assert role(name, **circumstances) is expected
