"""The role automation_account."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._core.values import Json, dig
from .manifests import filled, grant, labelled, manifest
from .variables import Variables

_WRITING = ("write", "read-write", "read_write")
# Named one by one: * would cover Secrets, and pods/exec and nodes/proxy, where a GET runs commands.
_CORE_RESOURCES = (
    "configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods "
    "podtemplates replicationcontrollers resourcequotas serviceaccounts services"
)
# cert-manager's are here so that installing it in the same run does not alter the account's plan.
_STANDING_GROUPS = (
    "admissionregistration.k8s.io apiextensions.k8s.io apiregistration.k8s.io apps autoscaling batch "
    "certificates.k8s.io coordination.k8s.io discovery.k8s.io events.k8s.io flowcontrol.apiserver.k8s.io "
    "networking.k8s.io node.k8s.io policy rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io "
    "storage.k8s.io acme.cert-manager.io cert-manager.io"
)


def account(variables: Variables, present: bool, api_services: Sequence[Json] = ()) -> Json:
    name = variables.name("name", "the ServiceAccount's name")
    namespace = variables.namespace("namespace", "the namespace that holds the account and its token")
    task = {"bundle": f"account-{name}", "namespace": namespace}
    if not present:
        return task
    writes = variables.text("access") in _WRITING
    everything = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}
    rules = ([everything] if writes else _reading_rules(variables, api_services)) + variables.mappings("extra_rules")
    secret = variables.name("token_secret") or f"{name}-token"
    token = manifest("v1", "Secret", secret, namespace, type="kubernetes.io/service-account-token")
    token["metadata"]["annotations"] = {"kubernetes.io/service-account.name": name}
    objects = [labelled(manifest("v1", "ServiceAccount", name, namespace), variables), token]
    targets = variables.namespaces("target_namespaces")
    if "target_namespaces" in variables and not targets:
        variables.complain("target_namespaces", "is empty. Name a namespace, or unset it for the whole cluster.")
    for target in targets or [""]:
        objects += grant(f"kubeplan:{namespace}:{name}", target, rules, (namespace, name))
    returns_token, kubeconfig = variables.flag("return_token"), variables.text("kubeconfig_dest")
    if (returns_token or kubeconfig) and not variables.flag("wait"):
        variables.complain("wait", "must be true for the token to be returned or written to a kubeconfig.")
    return {
        **task,
        "objects": objects,
        "token_secret": secret,
        "discovers_groups": not writes and "api_groups" not in variables,
        "returns_token": returns_token,
        **filled(kubeconfig=kubeconfig),
    }


def _reading_rules(variables: Variables, api_services: Sequence[Json]) -> list[Json]:
    named = variables.texts("api_groups")
    if "*" in named:
        variables.complain("api_groups", "holds *, which would let a reader run commands in Pods. Name each group.")
    # A group with a server of its own may do anything on a GET. One that CRDs make has none.
    served = [dig(service, "spec", "group") for service in api_services if not dig(service, "spec", "service")]
    groups = sorted({*_STANDING_GROUPS.split(), *named, *filter(None, served)})
    core = _CORE_RESOURCES.split() + (["secrets"] if variables.flag("read_secrets") else [])
    return [
        {"apiGroups": api_groups, "resources": resources, "verbs": ["get", "list", "watch"]}
        for api_groups, resources in (([""], core), (groups, ["*"]))
    ]
