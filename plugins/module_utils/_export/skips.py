"""Which live objects belong in no repository, because the cluster makes them by itself."""

from __future__ import annotations

import re

from .._core.objects import NAMESPACE, SECRET, SERVICE, Ref, is_terminating, ref_of
from .._core.values import Json, dig
from .authorship import made_by_control_plane

BUILT_IN = "built in"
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

# Labels and annotations that say who made an object.
_MARKS = {
    "addonmanager.kubernetes.io/mode": BUILT_IN,
    "apf.kubernetes.io/autoupdate-spec": BUILT_IN,
    "kube-aggregator.kubernetes.io/automanaged": BUILT_IN,
    "kubernetes.io/bootstrapping": BUILT_IN,
    "applyset.kubernetes.io/id": "the record of a bundle",
    "cert-manager.io/certificate-name": "issued by cert-manager",
    "pv.kubernetes.io/provisioned-by": "provisioned for a claim",
}
_SECRET_TYPES = {"bootstrap.kubernetes.io/token": BUILT_IN, "helm.sh/release.v1": "the record of a Helm release"}
# Patterns for namespace/name.
_BUILT_IN_NAMES = {
    ("", "ConfigMap"): r".*/(kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)",
    ("", "Endpoints"): "default/kubernetes",
    ("discovery.k8s.io", "EndpointSlice"): "default/kubernetes",
    ("networking.k8s.io", "ServiceCIDR"): "/kubernetes",
    ("scheduling.k8s.io", "PriorityClass"): "/system-.*",
    SERVICE: "default/kubernetes",
}
_SYSTEM_ACCOUNTS = (
    ".*-controller|.*-cleaner|.*-collector|.*-publisher|bootstrap-signer|horizontal-pod-autoscaler"
    "|persistent-volume-binder"
)
# Every cluster has these, but people add to them.
_IMPLICIT_NAMES = {
    NAMESPACE: "/(default|kube-system|kube-public|kube-node-lease)",
    _SERVICE_ACCOUNT: f".*/default|kube-system/({_SYSTEM_ACCOUNTS})",
}


def reason_to_skip(live: Json) -> str | None:
    ref, metadata = ref_of(live), live["metadata"]
    if metadata.get("ownerReferences"):
        return f"owned by a {dig(metadata['ownerReferences'][0], 'kind')}"
    if is_terminating(live):
        return "being deleted"
    marks = {**(metadata.get("labels") or {}), **(metadata.get("annotations") or {})}
    marked = next((reason for mark, reason in _MARKS.items() if marks.get(mark, "false") != "false"), None)
    if marked:
        return marked
    if ref.group_kind == SECRET and live.get("type") in _SECRET_TYPES:
        return _SECRET_TYPES[live["type"]]
    if _is_named(ref, _BUILT_IN_NAMES):
        return BUILT_IN
    if made_by_control_plane(live):
        return BUILT_IN if _is_named(ref, _IMPLICIT_NAMES) else "made by the control plane"
    return None


def is_untouched_built_in(manifest: Json) -> bool:
    """Whether this manifest only names an object that every cluster has anyway."""
    is_bare = manifest.keys() == {"apiVersion", "kind", "metadata"}
    return (
        is_bare
        and manifest["metadata"].keys() <= {"name", "namespace"}
        and _is_named(ref_of(manifest), _IMPLICIT_NAMES)
    )


def _is_named(ref: Ref, patterns: dict[tuple[str, str], str]) -> bool:
    return ref.group_kind in patterns and bool(re.fullmatch(patterns[ref.group_kind], f"{ref.namespace}/{ref.name}"))
