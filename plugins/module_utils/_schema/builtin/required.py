"""The fields that the server really requires of built-in types.

OpenAPI's `required` only says that a Go field lacks `omitempty`. The server accepts many such fields as missing
(a header's `value`, a `roleRef`'s `apiGroup`), so a field counts only if it is listed here as well.
"""

from __future__ import annotations

from ..marks import GO_TYPE, Schema, go_type

_ENFORCED = {
    "AppArmorProfile": "type",
    "CSIPersistentVolumeSource": "driver volumeHandle",
    "CSIVolumeSource": "driver",
    "ClusterRoleBinding": "roleRef",
    "ConfigMapKeySelector": "key",
    "Container": "name",
    "ContainerPort": "containerPort",
    "CronJobSpec": "schedule jobTemplate",
    "CrossVersionObjectReference": "kind name",
    "CustomResourceColumnDefinition": "name type jsonPath",
    "CustomResourceDefinition": "spec",
    "CustomResourceDefinitionNames": "plural kind",
    "CustomResourceDefinitionSpec": "group names scope versions",
    "CustomResourceDefinitionVersion": "name",
    "DaemonSetSpec": "selector template",
    "DeploymentSpec": "selector template",
    "DownwardAPIVolumeFile": "path",
    "EndpointAddress": "ip",
    "EndpointSlice": "addressType",
    "EnvVar": "name",
    "GRPCAction": "port",
    "HTTPGetAction": "port",
    "HTTPHeader": "name",
    "HTTPIngressPath": "pathType backend",
    "HTTPIngressRuleValue": "paths",
    "HorizontalPodAutoscalerSpec": "scaleTargetRef maxReplicas",
    "HostAlias": "ip",
    "HostPathVolumeSource": "path",
    "IPBlock": "cidr",
    "IngressServiceBackend": "name",
    "JobSpec": "template",
    "KeyToPath": "key path",
    "LabelSelectorRequirement": "key operator",
    "LimitRangeItem": "type",
    "LocalVolumeSource": "path",
    "MetricSpec": "type",
    "MutatingWebhook": "name clientConfig sideEffects admissionReviewVersions",
    "NFSVolumeSource": "server path",
    "NodeSelector": "nodeSelectorTerms",
    "NodeSelectorRequirement": "key operator",
    "ObjectFieldSelector": "fieldPath",
    "OwnerReference": "apiVersion kind name uid",
    "PersistentVolumeClaimTemplate": "spec",
    "PersistentVolumeClaimVolumeSource": "claimName",
    "PodAffinityTerm": "topologyKey",
    "PodSpec": "containers",
    "PolicyRule": "verbs",
    "PreferredSchedulingTerm": "weight",
    "ReplicaSetSpec": "selector",
    "ResourceFieldSelector": "resource",
    "ResourceMetricSource": "name target",
    "RoleBinding": "roleRef",
    "RoleRef": "kind name",
    "RuntimeClass": "handler",
    "SeccompProfile": "type",
    "SecretKeySelector": "key",
    "ServiceAccountTokenProjection": "path",
    "ServicePort": "port",
    "StatefulSetSpec": "selector template",
    "StorageClass": "provisioner",
    "Subject": "kind name",
    "Sysctl": "name",
    "TCPSocketAction": "port",
    "TopologySpreadConstraint": "maxSkew topologyKey whenUnsatisfiable",
    "ValidatingWebhook": "name clientConfig sideEffects admissionReviewVersions",
    "Validation": "expression",
    "Volume": "name",
    "VolumeMount": "name mountPath",
    "WeightedPodAffinityTerm": "weight podAffinityTerm",
}


def enforced_fields(schema: Schema) -> list[str]:
    if not str(schema.get(GO_TYPE, "")).startswith("io.k8s."):
        return []
    enforced = _ENFORCED.get(go_type(schema), "").split()
    return [name for name in schema.get("required") or () if name in enforced]
