"""When well-known custom kinds are ready, in the form of `wait_rules`. The first rule that covers a kind holds.

A kind belongs here if it reports health other than by the usual conditions, or so that a new object with no status
does not pass for ready. `failed` is only for states that its controller does not leave by itself.
"""

from __future__ import annotations

from .._core.values import Json


def _conditions(under: str = "status", **statuses: object) -> Json:
    return {f"{under}.conditions[type={name}].status": status for name, status in statuses.items()}


def _rules(api_version: str, kinds: str, ready: object, failed: object = None) -> list[Json]:
    return [{"api_version": api_version, "kind": kind, "ready": ready, "failed": failed} for kind in kinds.split()]


_READY = _conditions(Ready=True)
_NOT_FALSE, _NOT_TRUE = [True, None], [False, None]

_GATEWAY_API = "gateway.networking.k8s.io"
_GATEWAY = {
    **_conditions(Programmed=True, Accepted=_NOT_FALSE),
    **_conditions("status.listeners[*]", Accepted=_NOT_FALSE, ResolvedRefs=_NOT_FALSE, Programmed=_NOT_FALSE),
}
_ROUTE = [
    _conditions("status.parents[*]", Accepted=True, ResolvedRefs=_NOT_FALSE),
    # No controller answers a route that names no parent.
    {"spec.parentRefs[0]": None, "status.parents[0]": None},
]

_FLUX = [{**_READY, **_conditions(Reconciling=_NOT_TRUE)}, {"spec.suspend": True}]
_STALLED = _conditions(Stalled=True)

_CROSSPLANE = [
    _conditions(Ready=True, Synced=_NOT_FALSE),
    {**_READY, "status.conditions[type=Synced].reason": "ReconcilePaused"},
    # These groups also hold settings, such as ProviderConfig, on which no controller reports.
    {"spec.forProvider": None, **_conditions(Ready=None, Synced=_NOT_FALSE)},
]

# Helm waits for a load balancer's address, so a release does. kubectl and kubernetes.core do not.
RELEASE_RULES = _rules(
    "v1",
    "Service",
    [
        {"status.loadBalancer.ingress": "*"},
        {"spec.externalIPs": "*"},
        {"spec.type": ["ClusterIP", "NodePort", "ExternalName", None]},
    ],
)

KNOWN_KINDS: list[Json] = [
    *_rules(_GATEWAY_API, "GatewayClass", _conditions(Accepted=True)),
    *_rules(_GATEWAY_API, "Gateway ListenerSet", _GATEWAY),
    *_rules(_GATEWAY_API, "*Route", _ROUTE),
    *_rules(
        "monitoring.coreos.com",
        "Prometheus PrometheusAgent Alertmanager ThanosRuler",
        [_conditions(Available=True, Reconciled=_NOT_FALSE), {"spec.paused": True}, {"spec.replicas": 0}],
    ),
    *_rules("argoproj.io", "Application", {"status.health.status": "Healthy", "status.sync.status": "Synced"}),
    *_rules(
        "argoproj.io", "Rollout", [{"status.phase": "Healthy"}, {"spec.paused": True}], {"status.phase": "Degraded"}
    ),
    *_rules("argoproj.io", "Workflow", {"status.phase": "Succeeded"}, {"status.phase": ["Failed", "Error"]}),
    *_rules("tekton.dev", "PipelineRun TaskRun", _conditions(Succeeded=True), _conditions(Succeeded=False)),
    *_rules("*.toolkit.fluxcd.io", "Kustomization HelmRelease GitRepository OCIRepository", _FLUX, _STALLED),
    *_rules("cert-manager.io", "Certificate Issuer ClusterIssuer", _READY),
    *_rules("external-secrets.io", "ExternalSecret", _READY),
    *_rules("bitnami.com", "SealedSecret", _conditions(Synced=True)),
    *_rules("serving.knative.dev", "Service", _READY),
    *_rules("postgresql.cnpg.io", "Cluster", _READY),
    *_rules(
        "kafka.strimzi.io",
        "Kafka KafkaConnect KafkaTopic KafkaUser",
        [_READY, _conditions(ReconciliationPaused=True)],
    ),
    *_rules("rabbitmq.com", "RabbitmqCluster", _conditions(AllReplicasReady=True, ReconcileSuccess=_NOT_FALSE)),
    *_rules(
        "elasticsearch.k8s.elastic.co",
        "Elasticsearch",
        {"status.phase": "Ready", "status.health": ["green", "yellow"]},
        {"status.phase": "Invalid"},
    ),
    *_rules(
        "config.openshift.io", "ClusterOperator", _conditions(Available=True, Progressing=_NOT_TRUE, Degraded=_NOT_TRUE)
    ),
    *_rules("machineconfiguration.openshift.io", "MachineConfigPool", _conditions(Updated=True, Degraded=_NOT_TRUE)),
    *_rules("operators.coreos.com", "ClusterServiceVersion", {"status.phase": "Succeeded"}),
    *_rules("pkg.crossplane.io", "Provider Configuration Function", _conditions(Installed=True, Healthy=True)),
    *_rules("apiextensions.crossplane.io", "CompositeResourceDefinition", _conditions(Established=True)),
    *_rules("*.crossplane.io", "*", _CROSSPLANE),
    *_rules("*.upbound.io", "*", _CROSSPLANE),
]
