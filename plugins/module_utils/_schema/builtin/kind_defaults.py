"""What the server fills in on built-in kinds, and the zeros that it leaves out. OpenAPI publishes neither."""

from __future__ import annotations

from typing import Any

from .default_rules import ASSIGNED, NO_DEFAULT, Atomic, Depending, Implied, Inside, Rules, Unstored, unstored
from .pod_defaults import CLAIM_SPEC, NESTED_METADATA, POD_SPEC, TEMPLATE, TEMPLATE_SPEC, VOLUME_SOURCES

_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"
_FLOW_CONTROL = "flowcontrol.apiserver.k8s.io"
_TCP_PORTS = Inside({"protocol": "TCP"})


def rules_for(obj: dict[str, Any]) -> Rules | None:
    """The rules for the object's kind, if it has any."""
    return _KINDS.get((str(obj.get("apiVersion", "")).rpartition("/")[0], str(obj.get("kind"))))


def _spec(**rules: Any) -> Rules:
    return {"spec": Inside(rules)}


def _template_labels(spec: Any) -> Any:
    return (((spec or {}).get("template") or {}).get("metadata") or {}).get("labels", NO_DEFAULT)


def _is_headless(spec: dict[str, Any]) -> bool:
    return spec.get("clusterIP") == "None"


def _default_families(spec: dict[str, Any]) -> Any:
    # IPv6 first may be the cluster's own order, or a choice that would be lost.
    families = spec["ipFamilies"]
    return families if families in (["IPv4"], ["IPv4", "IPv6"]) else NO_DEFAULT


_SERVICE = _spec(
    allocateLoadBalancerNodePorts=True,
    clusterIP=Depending(lambda spec: NO_DEFAULT if _is_headless(spec) else ASSIGNED),
    clusterIPs=ASSIGNED,
    externalTrafficPolicy="Cluster",
    internalTrafficPolicy="Cluster",
    ipFamilies=_default_families,
    ipFamilyPolicy=lambda spec: (
        "RequireDualStack" if _is_headless(spec) and not spec.get("selector") else "SingleStack"
    ),
    ports=Inside({"protocol": "TCP", "targetPort": lambda port: port.get("port"), **unstored(name="", nodePort=0)}),
    sessionAffinity="None",
    sessionAffinityConfig={"clientIP": {"timeoutSeconds": 10800}},
    type="ClusterIP",
    **unstored(externalName="", loadBalancerIP="", publishNotReadyAddresses=False, selector={}),
)

_JOB_UID_LABELS = dict.fromkeys(("controller-uid", "batch.kubernetes.io/controller-uid"), ASSIGNED)
_JOB_LABELS = Implied({**_JOB_UID_LABELS, **dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), ASSIGNED)})
_JOB_TEMPLATE = Inside(
    {"metadata": Implied({**NESTED_METADATA.rules, "labels": _JOB_LABELS}), "spec": Inside(TEMPLATE_SPEC)}
)
_FAILURE_POLICY = Inside(
    {"rules": Atomic({"onExitCodes": Inside({"containerName": None}), "onPodConditions": Inside({"status": "True"})})}
)


def _job_metadata(job: dict[str, Any]) -> Inside:
    """A Job without labels gets those of its template."""
    spec = job.get("spec") or {}
    if (job["metadata"] or {}).get("labels") == _template_labels(spec):
        return Inside({"labels": ASSIGNED})
    return Inside({} if spec.get("manualSelector") else {"labels": _JOB_LABELS})


_JOB: Rules = {
    "metadata": Depending(_job_metadata),
    **_spec(
        backoffLimit=lambda spec: 2**31 - 1 if "backoffLimitPerIndex" in spec else 6,
        completionMode="NonIndexed",
        # `completions` has a default only when `parallelism` is left out too.
        completions=lambda spec: 1 if spec.get("parallelism") == 1 else NO_DEFAULT,
        parallelism=lambda spec: 1 if "completions" in spec else NO_DEFAULT,
        manualSelector=False,
        podFailurePolicy=_FAILURE_POLICY,
        podReplacementPolicy=lambda spec: "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed",
        selector=Depending(
            lambda spec: (
                NO_DEFAULT if spec.get("manualSelector") else Implied({"matchLabels": Implied(_JOB_UID_LABELS)})
            )
        ),
        suspend=False,
        template=Depending(lambda spec: TEMPLATE if spec.get("manualSelector") else _JOB_TEMPLATE),
    ),
}


def _stateful_strategy(spec: dict[str, Any]) -> Any:
    # `type: RollingUpdate` alone gets no `rollingUpdate`, so it differs from leaving the strategy out.
    if "rollingUpdate" not in (spec.get("updateStrategy") or {}):
        return NO_DEFAULT
    return Implied({"type": "RollingUpdate", "rollingUpdate": Implied({"maxUnavailable": 1, "partition": 0})})


def _container_limit(*sources: str) -> Depending:
    """A container's limit falls back, resource by resource, on the first of `sources` that has it."""

    def choose(limit: dict[str, Any]) -> Any:
        fallbacks = {name: value for source in reversed(sources) for name, value in (limit.get(source) or {}).items()}
        return Implied(fallbacks) if limit.get("type") == "Container" else NO_DEFAULT

    return Depending(choose)


def _scaling(*policies: tuple[str, int], **rules: Any) -> Implied:
    listed = [{"type": kind, "value": value, "periodSeconds": 15} for kind, value in policies]
    return Implied({"policies": listed, "selectPolicy": "Max", **rules})


_CPU_METRIC = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}
_SUBJECT_GROUP = Depending(lambda subject: Unstored("") if subject.get("kind") == "ServiceAccount" else _RBAC)
_BINDING: Rules = {
    "roleRef": Atomic({"apiGroup": _RBAC}),
    "subjects": Atomic({"apiGroup": _SUBJECT_GROUP, **unstored(namespace="")}),
}
_CLIENT_CONFIG = Inside({"service": Inside({"port": 443})})
_ANY_SCOPE = Atomic({"scope": "*"})
_MATCHING: Rules = {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}}
_MATCH_RESOURCES = Atomic({**_MATCHING, "resourceRules": _ANY_SCOPE, "excludeResourceRules": _ANY_SCOPE})
_WEBHOOKS: Rules = {
    "webhooks": Inside(
        {
            **_MATCHING,
            "clientConfig": _CLIENT_CONFIG,
            "failurePolicy": "Fail",
            "reinvocationPolicy": "Never",
            "rules": _ANY_SCOPE,
            "timeoutSeconds": 10,
        }
    )
}
_POLICY = _spec(failurePolicy="Fail", matchConstraints=_MATCH_RESOURCES)
_POLICY_BINDING = _spec(matchResources=_MATCH_RESOURCES)
_DEVICE_REQUEST = Inside({"allocationMode": "ExactCount", "count": 1, "tolerations": Inside({"operator": "Equal"})})
_DEVICE_CLAIM = _spec(
    devices=Implied({"requests": Atomic({"exactly": _DEVICE_REQUEST, "firstAvailable": _DEVICE_REQUEST})})
)

_KINDS: dict[tuple[str, str], Rules] = {
    ("", "Endpoints"): {"subsets": Atomic({"ports": _TCP_PORTS})},
    ("", "LimitRange"): _spec(
        limits=Atomic({"default": _container_limit("max"), "defaultRequest": _container_limit("default", "min")})
    ),
    ("", "Namespace"): {
        "metadata": Inside({"labels": Implied({"kubernetes.io/metadata.name": ASSIGNED})}),
        "spec": Implied({"finalizers": ["kubernetes"]}),
    },
    ("", "PersistentVolume"): _spec(persistentVolumeReclaimPolicy="Retain", **CLAIM_SPEC, **VOLUME_SOURCES),
    ("", "PersistentVolumeClaim"): _spec(**{**CLAIM_SPEC, "dataSourceRef": lambda spec: spec.get("dataSource")}),
    ("", "Pod"): _spec(**POD_SPEC),
    ("", "PodTemplate"): {"template": TEMPLATE},
    ("", "ReplicationController"): {
        "metadata": Depending(lambda obj: Inside({"labels": _template_labels(obj.get("spec"))})),
        **_spec(replicas=1, selector=_template_labels, template=TEMPLATE),
    },
    ("", "ResourceQuota"): {"spec": {}},
    ("", "Secret"): {"type": "Opaque"},
    ("", "Service"): _SERVICE,
    (_ADMISSION, "MutatingAdmissionPolicy"): _POLICY,
    (_ADMISSION, "MutatingAdmissionPolicyBinding"): _POLICY_BINDING,
    (_ADMISSION, "MutatingWebhookConfiguration"): _WEBHOOKS,
    (_ADMISSION, "ValidatingAdmissionPolicy"): _POLICY,
    (_ADMISSION, "ValidatingAdmissionPolicyBinding"): _POLICY_BINDING,
    (_ADMISSION, "ValidatingWebhookConfiguration"): _WEBHOOKS,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _spec(
        conversion=Implied({"strategy": "None", "webhook": Inside({"clientConfig": _CLIENT_CONFIG})}),
        names=Inside(
            {
                "listKind": lambda names: f"{names.get('kind')}List",
                "singular": lambda names: str(names.get("kind")).lower(),
            }
        ),
        preserveUnknownFields=Unstored(False),
        versions=Inside({"additionalPrinterColumns": Inside(unstored(priority=0)), **unstored(deprecated=False)}),
    ),
    ("apiregistration.k8s.io", "APIService"): _spec(**_CLIENT_CONFIG.rules, insecureSkipTLSVerify=Unstored(False)),
    ("apps", "DaemonSet"): {
        "metadata": Inside({"annotations": Implied({"deprecated.daemonset.template.generation": ASSIGNED})}),
        **_spec(
            minReadySeconds=Unstored(0),
            revisionHistoryLimit=10,
            template=TEMPLATE,
            updateStrategy=Implied(
                {"type": "RollingUpdate", "rollingUpdate": Implied({"maxSurge": 0, "maxUnavailable": 1})}
            ),
        ),
    },
    ("apps", "Deployment"): _spec(
        minReadySeconds=Unstored(0),
        paused=Unstored(False),
        progressDeadlineSeconds=600,
        replicas=1,
        revisionHistoryLimit=10,
        strategy=Implied(
            {"type": "RollingUpdate", "rollingUpdate": Implied({"maxSurge": "25%", "maxUnavailable": "25%"})}
        ),
        template=TEMPLATE,
    ),
    ("apps", "ReplicaSet"): _spec(minReadySeconds=Unstored(0), replicas=1, template=TEMPLATE),
    ("apps", "StatefulSet"): _spec(
        minReadySeconds=Unstored(0),
        persistentVolumeClaimRetentionPolicy=Implied({"whenDeleted": "Retain", "whenScaled": "Retain"}),
        podManagementPolicy="OrderedReady",
        replicas=1,
        revisionHistoryLimit=10,
        serviceName="",
        template=TEMPLATE,
        updateStrategy=Depending(_stateful_strategy),
        volumeClaimTemplates=Atomic(
            {
                "apiVersion": "v1",
                "kind": "PersistentVolumeClaim",
                "metadata": NESTED_METADATA,
                "spec": Inside(CLAIM_SPEC),
                "status": Implied({"phase": "Pending"}),
            }
        ),
    ),
    ("autoscaling", "HorizontalPodAutoscaler"): _spec(
        behavior=Inside(
            {
                "scaleDown": _scaling(("Percent", 100)),
                "scaleUp": _scaling(("Pods", 4), ("Percent", 100), stabilizationWindowSeconds=0),
            }
        ),
        metrics=[{"type": "Resource", "resource": _CPU_METRIC}],
        minReplicas=1,
    ),
    ("batch", "CronJob"): _spec(
        concurrencyPolicy="Allow",
        failedJobsHistoryLimit=1,
        jobTemplate=Inside({"metadata": NESTED_METADATA, **_spec(podFailurePolicy=_FAILURE_POLICY, template=TEMPLATE)}),
        successfulJobsHistoryLimit=3,
        suspend=False,
    ),
    ("batch", "Job"): _JOB,
    ("discovery.k8s.io", "EndpointSlice"): {
        "endpoints": Atomic({"conditions": {}}),
        "ports": Atomic({"name": "", "protocol": "TCP"}),
    },
    (_FLOW_CONTROL, "FlowSchema"): _spec(matchingPrecedence=1000),
    (_FLOW_CONTROL, "PriorityLevelConfiguration"): _spec(
        limited=Inside(
            {
                "lendablePercent": 0,
                "limitResponse": Inside({"queuing": Inside({"handSize": 8, "queueLengthLimit": 50, "queues": 64})}),
                "nominalConcurrencyShares": 30,
            }
        )
    ),
    ("networking.k8s.io", "IngressClass"): _spec(parameters=Inside({"scope": "Cluster"})),
    ("networking.k8s.io", "NetworkPolicy"): _spec(
        egress=Atomic({"ports": _TCP_PORTS}),
        ingress=Atomic({"ports": _TCP_PORTS}),
        podSelector={},
        policyTypes=lambda spec: ["Ingress", "Egress"] if spec.get("egress") else ["Ingress"],
    ),
    (_RBAC, "ClusterRole"): {"rules": None},
    (_RBAC, "ClusterRoleBinding"): _BINDING,
    (_RBAC, "Role"): {"rules": None},
    (_RBAC, "RoleBinding"): _BINDING,
    ("resource.k8s.io", "DeviceTaintRule"): _spec(taint=Inside({"timeAdded": ASSIGNED})),
    ("resource.k8s.io", "ResourceClaim"): _DEVICE_CLAIM,
    ("resource.k8s.io", "ResourceClaimTemplate"): _spec(metadata=NESTED_METADATA, **_DEVICE_CLAIM),
    ("scheduling.k8s.io", "PodGroup"): _spec(
        disruptionMode={"single": {}}, preemptionPolicy=ASSIGNED, priority=ASSIGNED
    ),
    ("scheduling.k8s.io", "PriorityClass"): {
        "preemptionPolicy": "PreemptLowerPriority",
        **unstored(description="", globalDefault=False),
    },
    ("storage.k8s.io", "CSIDriver"): _spec(
        attachRequired=True,
        fsGroupPolicy="ReadWriteOnceWithFSType",
        podInfoOnMount=False,
        preventPodSchedulingIfMissing=False,
        requiresRepublish=False,
        seLinuxMount=False,
        storageCapacity=False,
        volumeLifecycleModes=["Persistent"],
    ),
    ("storage.k8s.io", "StorageClass"): {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}
