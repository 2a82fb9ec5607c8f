"""Which live objects belong in no repository, because the cluster makes them by itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from .._core.objects import NAMESPACE, SECRET, SERVICE, Ref, is_terminating, ref_of
from .._core.values import Json, dig
from .authorship import made_by_control_plane
from .origin import Origin

BUILT_IN = "built in"
_CONFIG_MAP = ("", "ConfigMap")
_SERVICE_ACCOUNT = ("", "ServiceAccount")

# Records of what is running. They are read only when `kinds` names them.
RUNTIME_KINDS = frozenset(
    {
        ("", "Event"),
        ("", "Node"),
        ("apps", "ControllerRevision"),
        ("certificates.k8s.io", "CertificateSigningRequest"),
        ("certificates.k8s.io", "PodCertificateRequest"),
        ("cilium.io", "CiliumIdentity"),
        ("coordination.k8s.io", "Lease"),
        ("coordination.k8s.io", "LeaseCandidate"),
        ("events.k8s.io", "Event"),
        ("networking.k8s.io", "IPAddress"),
        ("resource.k8s.io", "ResourceSlice"),
        ("storage.k8s.io", "CSINode"),
        ("storage.k8s.io", "CSIStorageCapacity"),
        ("storage.k8s.io", "VolumeAttachment"),
    }
)

# What the control plane and the add-on manager put on their objects. It counts only if they put it there.
_BUILT_IN_MARKS = (
    ("annotations", "apf.kubernetes.io/autoupdate-spec"),
    ("labels", "addonmanager.kubernetes.io/mode"),
    ("labels", "kube-aggregator.kubernetes.io/automanaged"),
    ("labels", "kubernetes.io/bootstrapping"),
)
_ISSUED = ("annotations", "cert-manager.io/certificate-name")
_PROVISIONED = ("metadata", "annotations", "pv.kubernetes.io/provisioned-by")
_CLAIM_UID = ("spec", "claimRef", "uid")
# Patterns for namespace/name.
_BUILT_IN_NAMES = {
    _CONFIG_MAP: r".*/(kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)",
    ("", "Endpoints"): "default/kubernetes",
    ("discovery.k8s.io", "EndpointSlice"): "default/kubernetes",
    ("networking.k8s.io", "ServiceCIDR"): "/kubernetes",
    ("scheduling.k8s.io", "PriorityClass"): "/system-.*",
    SERVICE: "default/kubernetes",
}
# Every cluster has these, but people add to them.
_IMPLICIT_NAMES = {NAMESPACE: "/(default|kube-system|kube-public|kube-node-lease)", _SERVICE_ACCOUNT: ".*/default"}


def reason_to_skip(live: Json, hand_managers: Sequence[str]) -> str | None:
    ref, origin = ref_of(live), Origin(live, hand_managers)
    if (owners := live["metadata"].get("ownerReferences")) and origin.is_from_its_owner:
        return f"owned by a {dig(owners[0], 'kind')}"
    if is_terminating(live):
        return "being deleted"
    if is_helm_record(live):
        return "the record of a Helm release"
    if _is_bundle_parent(live):
        return "the record of a bundle"
    if ref.group_kind == SECRET and _is_marked(live, origin, _ISSUED):
        return "issued by cert-manager"
    if _is_provisioned(live, origin):
        return "provisioned for a claim"
    if any(_is_marked(live, origin, mark) for mark in _BUILT_IN_MARKS):
        return BUILT_IN
    is_bootstrap_token = ref.group_kind == SECRET and live.get("type") == "bootstrap.kubernetes.io/token"
    if (is_bootstrap_token or _is_named(ref, _BUILT_IN_NAMES)) and not origin.is_from_a_manifest:
        return BUILT_IN
    if made_by_control_plane(live):
        return BUILT_IN if _is_named(ref, _IMPLICIT_NAMES) else "made by the control plane"
    return None


def is_helm_record(live: Json) -> bool:
    """Helm's ConfigMap driver has no type to go by."""
    if ref_of(live).group_kind == SECRET:
        return live.get("type") in ("helm.sh/release.v1", "kubeplan.core/leftovers")
    is_labelled = dig(live, "metadata", "labels", "owner") == "helm"
    return ref_of(live).group_kind == _CONFIG_MAP and is_labelled and list(live.get("data") or ()) == ["release"]


def is_untouched_built_in(manifest: Json, controller_accounts: Callable[[], set[str]]) -> bool:
    """Whether this manifest only names an object that the cluster has anyway. Such an object has no managedFields."""
    if manifest.keys() != {"apiVersion", "kind", "metadata"} or manifest["metadata"].keys() - {"name", "namespace"}:
        return False
    ref = ref_of(manifest)
    in_system = ref.group_kind == _SERVICE_ACCOUNT and ref.namespace == "kube-system"
    return _is_named(ref, _IMPLICIT_NAMES) or (in_system and ref.name in controller_accounts())


def _is_bundle_parent(live: Json) -> bool:
    """kubectl can also keep an ApplySet on an object that has content of its own."""
    if not dig(live, "metadata", "labels", "applyset.kubernetes.io/id"):
        return False
    is_ours = str(dig(live, "metadata", "annotations", "applyset.kubernetes.io/tooling")).startswith("kubeplan/")
    return is_ours or (ref_of(live).group_kind in (_CONFIG_MAP, SECRET) and not live.keys() & {"data", "binaryData"})


def _is_marked(live: Json, origin: Origin, mark: tuple[str, str]) -> bool:
    return dig(live, "metadata", *mark) not in (None, "false") and not origin.declares("metadata", *mark)


def _is_provisioned(live: Json, origin: Origin) -> bool:
    """A provisioner makes the volume for one claim, and so knows its uid. A static volume is bound afterwards."""
    if not (dig(live, *_PROVISIONED) and dig(live, *_CLAIM_UID)) or origin.declares(*_PROVISIONED):
        return False
    return origin.has_one_writer(_PROVISIONED, _CLAIM_UID) or ref_of(live).name.endswith(str(dig(live, *_CLAIM_UID)))


def _is_named(ref: Ref, patterns: dict[tuple[str, str], str]) -> bool:
    return ref.group_kind in patterns and bool(re.fullmatch(patterns[ref.group_kind], f"{ref.namespace}/{ref.name}"))
