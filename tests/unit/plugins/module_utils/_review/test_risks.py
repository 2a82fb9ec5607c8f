"""Each rule by table: what it must name, and what it must let pass."""

import copy
from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path, parse_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Cause, Deletion
from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import RULES, risks_of
from support.samples import RBAC, config_map, crd, deployment, obj, pod_template, service, volume_claim
from support.steps import step

CONTEXT = "securityContext"


def said(rule, before, after, **more):
    return [risk.message for risk in risks_of([step(before, after, **more)]) if risk.rule == rule]


def rules(before, after, **more):
    return [risk.rule for risk in risks_of([step(before, after, **more)])]


def holds(messages, expected):
    """One message with the expected words, or none if none are expected."""
    return [expected in message for message in messages] == [True] if expected else not messages


CARRIERS = {
    "Pod": ("v1", lambda t: {"spec": t["spec"]}, True),
    "Deployment": ("apps/v1", lambda t: {"spec": {"template": t}}, True),
    "StatefulSet": ("apps/v1", lambda t: {"spec": {"template": t}}, True),
    "DaemonSet": ("apps/v1", lambda t: {"spec": {"template": t}}, True),
    "ReplicaSet": ("apps/v1", lambda t: {"spec": {"template": t}}, False),
    "ReplicationController": ("v1", lambda t: {"spec": {"template": t}}, False),
    "Job": ("batch/v1", lambda t: {"spec": {"template": t}}, False),
    "CronJob": ("batch/v1", lambda t: {"spec": {"jobTemplate": {"spec": {"template": t}}}}, False),
    "PodTemplate": ("v1", lambda t: {"template": t}, False),
    "Rollout": ("argoproj.io/v1alpha1", lambda t: {"spec": {"template": t}}, True),
    "Prometheus": ("monitoring.coreos.com/v1", lambda t: {"spec": t["spec"]}, True),
    "RayCluster": ("ray.io/v1", lambda t: {"spec": {"workerGroupSpecs": [{"template": t}]}}, True),
}


@pytest.mark.parametrize("kind", CARRIERS)
def test_every_kind_with_a_pod_template(kind):
    api_version, around, restarts = CARRIERS[kind]
    plain = obj(api_version, kind, "a", **around(pod_template("a")))
    risky = obj(
        api_version, kind, "a", **around(pod_template("a", image="shop:2", securityContext={"privileged": True}))
    )
    labelled = {**risky, "metadata": {"name": "a", "labels": {"team": "shop"}}}

    assert rules(plain, risky) == ["privilege", "image"] + ["restart"] * restarts
    assert rules(None, risky) == ["privilege"]
    assert rules(None, plain) == rules(risky, labelled) == []
    assert rules(risky, None) == ["delete"]


def test_what_only_looks_like_a_pod_is_none():
    pattern = {"spec": {"containers": [{"name": "*", "image": "!*:latest", CONTEXT: {"privileged": True}}]}}
    assert rules(None, obj("example.com/v1", "Check", "a", spec={"pattern": pattern})) == []


def test_pod_templates_that_swap_places_raise_nothing_but_a_restart():
    groups = [{"template": pod_template("a")}, {"template": pod_template("b", {"hostPID": True}, image="other")}]
    before, after = (obj("ray.io/v1", "RayCluster", "a", spec={"groups": g}) for g in (groups, groups[::-1]))
    assert set(rules(before, after)) <= {"restart"}


def within(pod=None, **context):
    return deployment(pod={CONTEXT: pod} if pod else None, securityContext=context)


def mounting(path, name="host", **mount):
    volumes = [{"name": name, "hostPath": {"path": path}}]
    return deployment(pod={"volumes": volumes}, volumeMounts=[{"name": name, "mountPath": "/h", **mount}])


def enforcing(level):
    return obj("v1", "Namespace", "a", {"labels": {"pod-security.kubernetes.io/enforce": level} if level else {}})


HARDENED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "seccompProfile": {"type": "RuntimeDefault"},
    "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]},
}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (deployment(), deployment(pod={"hostNetwork": True}), "host's network"),
        (None, deployment(pod={"hostPID": True}), "host's processes"),
        (deployment(pod={"hostIPC": True}), deployment(), ""),
        (deployment(pod={"hostUsers": False}), deployment(), "host's users"),
        (None, deployment(ports=[{"containerPort": 80, "hostPort": 80}]), "port of the host: 80"),
        (None, mounting("/var/log", readOnly=True), "mounts a path of the host: /var/log"),
        (mounting("/var/log"), mounting("/var"), "/var"),
        (mounting("/var/log"), mounting("/var/logs"), "/var/logs"),
        (mounting("/var/log"), mounting("/var/log/../lib"), "/var/log/../lib"),
        (mounting("/var/log", readOnly=True), mounting("/var/log"), "can write"),
        (mounting("/var"), mounting("/var/log/", "renamed", readOnly=True), ""),
        (None, within(runAsUser=0), "runs as root"),
        (within(runAsUser=1000), within(runAsUser=0), "runs as root"),
        (within(runAsUser=1000), within(), "may run as root"),
        (within({"runAsNonRoot": True}), within({"runAsNonRoot": True}, runAsNonRoot=False), "may run as root"),
        (within(runAsUser=1000), within({"runAsUser": 0}, runAsUser=1000), ""),
        (within(runAsUser=1000), within({"runAsUser": 2000}), ""),
        (within(runAsUser=0), within(), ""),
        (within(allowPrivilegeEscalation=False), within(), "escalate"),
        (within(readOnlyRootFilesystem=True), within(), "write to its image"),
        (within(seccompProfile={"type": "RuntimeDefault"}), within(), "seccomp"),
        (None, within({"seccompProfile": {"type": "Unconfined"}}), "seccomp"),
        (None, within(appArmorProfile={"type": "Unconfined"}), "AppArmor"),
        (None, within(seLinuxOptions={"type": "spc_t"}), "SELinux"),
        (None, within(procMount="Unmasked"), "/proc"),
        (None, within(windowsOptions={"hostProcess": True}), "process of the host"),
        (None, within(capabilities={"add": ["NET_ADMIN"]}), "capabilities: NET_ADMIN"),
        (within(capabilities={"drop": ["ALL"]}), within(capabilities={"drop": ["ALL"], "add": ["KILL"]}), "KILL"),
        (within(capabilities={"drop": ["ALL"]}), within(), "CHOWN"),
        (within(capabilities={"drop": ["NET_RAW"]}), within(), "capabilities: NET_RAW"),
        (within(capabilities={"add": ["BPF", "SYS_TIME"]}), within(capabilities={"add": ["CAP_SYS_TIME", "BPF"]}), ""),
        (within(capabilities={"add": ["ALL"]}), within(capabilities={"add": ["BPF"]}), ""),
        (within(privileged=True), within(capabilities={"add": ["SYS_ADMIN"]}), ""),
        (within(privileged=True), deployment(name="web", **{CONTEXT: {"privileged": True}}, args=["a"]), ""),
        (None, within(**HARDENED), ""),
        (within(), within(**HARDENED), ""),
        (within(), within(privileged=False), ""),
        (
            deployment(),
            deployment(pod={"initContainers": [{"name": "i", CONTEXT: {"privileged": True}}]}),
            "privileged",
        ),
        (enforcing("restricted"), enforcing("baseline"), "restricted -> baseline"),
        (enforcing("baseline"), enforcing(""), "baseline -> unset"),
        (None, enforcing("privileged"), "Pod Security"),
        (enforcing(""), enforcing("baseline"), ""),
        (enforcing("restricted"), None, ""),
    ],
)
def test_privilege(before, after, expected):
    assert holds(said("privilege", before, after), expected)


def test_a_renamed_container_gains_nothing():
    after = within(privileged=True)
    after["spec"]["template"]["spec"]["containers"][0]["name"] = "renamed"
    assert rules(within(privileged=True), after) == ["restart"]


def role(*grants, **more):
    """Each grant is `verbs resources [groups [names]]`, with commas within a part."""
    fields = ("verbs", "resources", "apiGroups", "resourceNames")
    listed = [{"apiGroups": [""], **{f: part.split(",") for f, part in zip(fields, g.split())}} for g in grants]
    return obj(RBAC, "ClusterRole", "a", **{"rules": listed, **more})


def urls(*paths):
    return role(rules=[{"verbs": ["get"], "nonResourceURLs": list(paths)}])


def binding(name, *subjects):
    listed = [dict(zip(("kind", "name", "namespace"), subject.split())) for subject in subjects]
    return obj(RBAC, "RoleBinding", "a", {"namespace": "shop"}, roleRef={"kind": "Role", "name": name}, subjects=listed)


AGGREGATING = {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]}}
TO_VIEW = {"labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (role("get pods"), role("get,list pods"), "grants more: list on pods"),
        (role("get pods"), role("get pods,secrets"), "grants more: get on secrets"),
        (role("get pods"), role("get pods/log"), "pods/log"),
        (role("get jobs batch"), role("get jobs batch,other"), "jobs.other"),
        (role("get jobs batch a"), role("get jobs batch"), "get on jobs.batch"),
        (role("get jobs batch *"), role("get jobs batch a"), "named a"),
        (role("get pods", "list secrets"), role("get,list pods,secrets"), "get on secrets; list on pods"),
        (role("get,list pods"), role("* pods"), "* on pods"),
        (None, role("get a,b,c,d,e,secrets"), "get on secrets, a, b and 3 more"),
        (urls("/healthz"), urls("/healthz", "/metrics"), "/metrics"),
        (role("* * *"), urls("/metrics"), "/metrics"),
        (role("get pods"), role("get pods", metadata=TO_VIEW), "adds its rules to view"),
        (role(), role(**AGGREGATING), "more roles"),
        (role("get,list pods,secrets"), role("list secrets,pods", "get pods"), ""),
        (role("* * *"), role("get pods/log", "delete jobs batch a"), ""),
        (role("get */scale apps"), role("get deployments/scale apps"), ""),
        (urls("/debug/*"), urls("/debug/pprof"), ""),
        (role(**AGGREGATING), role("get pods", **AGGREGATING), ""),
        (None, role(), ""),
        (role("get pods"), None, ""),
        (None, binding("r", "User ann"), "Role r to User ann"),
        (binding("r", "User ann"), binding("r", "Group ann", "User ann"), "Role r to Group ann"),
        (binding("r", "User ann"), binding("admin", "User ann"), "Role admin to User ann"),
        (binding("r", "ServiceAccount a"), binding("r", "ServiceAccount a other"), "other/a"),
        (binding("r", "User a", "ServiceAccount b", "User c"), binding("r", "ServiceAccount b shop", "User a"), ""),
        (None, binding("r"), ""),
    ],
)
def test_rbac(before, after, expected):
    assert holds(said("rbac", before, after), expected)


def balancer(*ranges, annotations=None, **spec):
    made = service(type="LoadBalancer", loadBalancerSourceRanges=list(ranges), **spec)
    return {**made, "metadata": {"name": "web", "annotations": annotations or {}}}


def ingress(*addresses, annotations=None, kind="Prefix", **spec):
    listed = [
        {"host": host, "http": {"paths": [{"path": f"/{path}", "pathType": kind}]}}
        for host, _slash, path in (address.partition("/") for address in addresses)
    ]
    metadata = {"annotations": annotations or {}}
    return obj("networking.k8s.io/v1", "Ingress", "a", metadata, spec={"rules": listed, **spec})


def route(hosts=("a.example",), path="/", parents=({"name": "inner"},)):
    spec = {"hostnames": list(hosts), "parentRefs": list(parents), "rules": [{"matches": [{"path": {"value": path}}]}]}
    return obj("gateway.networking.k8s.io/v1", "HTTPRoute", "a", {"namespace": "shop"}, spec=spec)


def gateway(*ports, reach="Same"):
    listeners = [{"port": p, "protocol": "HTTP", "allowedRoutes": {"namespaces": {"from": reach}}} for p in ports]
    return obj("gateway.networking.k8s.io/v1", "Gateway", "a", spec={"listeners": listeners})


ALLOWED = "nginx.ingress.kubernetes.io/whitelist-source-range"
INTERNAL = "service.beta.kubernetes.io/aws-load-balancer-internal"
SCHEME = "service.beta.kubernetes.io/aws-load-balancer-scheme"
TWO_PORTS = [{"port": 80}, {"port": 22}]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (service(), service(type="NodePort"), "outside the cluster: NodePort"),
        (service(type="NodePort"), balancer(), "LoadBalancer"),
        (None, balancer(), "LoadBalancer"),
        (service(), service(externalIPs=["192.0.2.1"]), "192.0.2.1"),
        (balancer(), balancer(ports=TWO_PORTS), "22/TCP"),
        (balancer("10.0.0.0/16"), balancer("10.0.0.0/8"), "10.0.0.0/8"),
        (balancer("10.0.0.0/16"), balancer(), "0.0.0.0/0"),
        (balancer(annotations={INTERNAL: "true"}), balancer(), "no longer an internal"),
        (balancer(annotations={SCHEME: "internal"}), balancer(annotations={SCHEME: "internet-facing"}), "internal"),
        (balancer(annotations={INTERNAL: "true"}), balancer(annotations={SCHEME: "internal"}), ""),
        (balancer("10.0.0.0/8", "fd00::/8"), balancer("fd00::/16", "10.1.0.0/16"), ""),
        (balancer(), balancer("10.0.0.0/8", ports=[{"port": 80, "name": "web", "protocol": "TCP"}]), ""),
        (balancer("10.0.0.0/8"), service(type="NodePort"), ""),
        (service(), service(ports=TWO_PORTS), ""),
        (None, service(), ""),
        (balancer("10.0.0.0/8"), None, ""),
        (None, ingress("a.example/"), "serves more: a.example/"),
        (ingress("a.example/api"), ingress("a.example/apis"), "a.example/apis"),
        (ingress("a.example/"), ingress("*.example/"), "*.example/"),
        (ingress("a.example/x", kind="Exact"), ingress("a.example/x"), "a.example/x"),
        (ingress("a.example/"), ingress("a.example/", defaultBackend={"service": {}}), "*/"),
        (ingress("a/", tls=[{"hosts": ["a"]}]), ingress("a/"), "without TLS"),
        (ingress("a/", ingressClassName="inner"), ingress("a/", ingressClassName="outer"), "outer"),
        (ingress("a/", annotations={ALLOWED: "10.0.0.0/8"}), ingress("a/"), "more addresses"),
        (ingress("a/", annotations={ALLOWED: "10.0.0.0/8, ::1"}), ingress("a/", annotations={ALLOWED: "10.0.0.1"}), ""),
        (ingress("a/", annotations={"kubernetes.io/ingress.class": "x"}), ingress("a/", ingressClassName="x"), ""),
        (ingress("*.example/", "b/"), ingress("b/api", "a.example/"), ""),
        (ingress("*.example/"), ingress("*.example/", "admin.inner.example/"), "admin.inner.example/"),
        (ingress("*.example/"), ingress("*.inner.example/"), "*.inner.example/"),
        (route(hosts=["*.example"]), route(hosts=["admin.inner.example"]), ""),
        (None, route(), "a.example/"),
        (route(), route(hosts=()), "*/"),
        (route(path="/api"), route(), "a.example/"),
        (route(), route(parents=[{"name": "outer"}]), "shop/outer"),
        (route(), route(path="/api", parents=[{"name": "inner", "namespace": "shop", "sectionName": "tls"}]), ""),
        (None, obj("gateway.networking.k8s.io/v1alpha2", "TCPRoute", "a", spec={}), "serves more"),
        (None, obj("route.openshift.io/v1", "Route", "a", spec={"host": "a.example"}), "a.example"),
        (gateway(80), gateway(80, 81), "listener: *:81/HTTP"),
        (gateway(80), gateway(80, reach="All"), "more namespaces"),
        (gateway(80, 81, reach="All"), gateway(81, 80), ""),
    ],
)
def test_exposure(before, after, expected):
    assert holds(said("exposure", before, after), expected)


def policy(*ends, ports=(), **spec):
    rule = {"from": list(ends), "ports": list(ports)}
    return obj("networking.k8s.io/v1", "NetworkPolicy", "a", spec={"podSelector": {}, "ingress": [rule], **spec})


def pods(**labels):
    return {"podSelector": {"matchLabels": labels}}


def among(*values):
    return {"podSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": list(values)}]}}


def block(cidr, *holes):
    return {"ipBlock": {"cidr": cidr, "except": list(holes)}}


WEB, BOTH = pods(app="web"), ["Ingress", "Egress"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (policy(WEB), None, "no longer restricts traffic"),
        (policy(ingress=[]), policy(WEB), "allows more ingress"),
        (policy(WEB), policy(), "allows more ingress"),
        (policy(WEB), policy(WEB, pods(app="db")), "allows more"),
        (policy(WEB), policy({**WEB, "namespaceSelector": {}}), "allows more"),
        (policy(WEB), policy(among("web", "db")), "allows more"),
        (policy(WEB, ports=[{"port": 80}]), policy(WEB), "allows more"),
        (policy(ports=[{"port": 80}]), policy(ports=[{"port": 80, "endPort": 90}]), "allows more"),
        (policy(ports=[{"port": 53}]), policy(ports=[{"port": 53, "protocol": "UDP"}]), "allows more"),
        (policy(block("10.0.0.0/8", "10.1.0.0/16")), policy(block("10.0.0.0/8")), "allows more"),
        (policy(WEB, policyTypes=BOTH), policy(WEB, policyTypes=["Ingress"]), "no longer restricts egress"),
        (policy(WEB, policyTypes=BOTH), policy(WEB, egress=[{"to": [WEB]}]), "allows more egress"),
        (policy(WEB), policy(WEB, **pods(app="db")), "some Pods"),
        (None, policy(), "allows all ingress"),
        (None, policy(WEB, policyTypes=["Egress"], egress=[{}]), "allows all egress"),
        (None, policy(WEB, egress=[{}]), ""),
        (None, policy(WEB), ""),
        (None, policy(ingress=[]), ""),
        (policy(), policy(WEB), ""),
        (policy(WEB), policy(WEB, egress=[{"to": [WEB]}]), ""),
        (policy(WEB, block("10.0.0.0/8")), policy(block("10.1.0.0/16"), pods(app="web", tier="1")), ""),
        (policy(block("10.0.0.0/8", "10.1.0.0/16")), policy(block("10.2.0.0/16")), ""),
        (policy(among("web", "db")), policy(WEB), ""),
        (policy({"namespaceSelector": {}}), policy(WEB), ""),
        (policy(ports=[{"port": 80, "endPort": 90}]), policy(ports=[{"port": 85, "protocol": "TCP"}]), ""),
        (policy(ports=[{"protocol": "TCP"}]), policy(ports=[{"port": "web"}]), ""),
        (policy(WEB, **pods(app="db")), policy(WEB), ""),
    ],
)
def test_network_policies(before, after, expected):
    assert holds(said("exposure", before, after), expected)


def webhook(*names, metadata=None, **fields):
    hooks = [{"name": name, "failurePolicy": "Fail", **fields} for name in names]
    return obj("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "a", metadata, webhooks=hooks)


def versions(*served):
    made = crd("example.com")
    made["spec"]["versions"] = [{"name": f"v{n}", "served": is_served} for n, is_served in enumerate(served, 1)]
    return made


def stateful(replicas, when_scaled):
    spec = {"replicas": replicas, "persistentVolumeClaimRetentionPolicy": {"whenScaled": when_scaled}}
    return obj("apps/v1", "StatefulSet", "db", spec={**spec, "volumeClaimTemplates": [volume_claim()]})


def scaler(least):
    return obj("autoscaling/v2", "HorizontalPodAutoscaler", "a", spec={"minReplicas": least})


def operated(**spec):
    return obj("example.com/v1", "Database", "a", spec=spec)


REPLACED = {"action": Action.REPLACE}
TAKES_A_CLAIM = {"deletion": Deletion(Cause.PRUNE, {}, (Ref("", "PersistentVolumeClaim", "shop", "data"),))}
SIDECAR = {"initContainers": [{"name": "proxy", "image": "proxy:1"}]}


@pytest.mark.parametrize(
    ("before", "after", "more", "expected"),
    [
        (volume_claim(), None, {}, ["data-loss"]),
        (volume_claim(), volume_claim(volumeMode="Block"), REPLACED, ["data-loss"]),
        (obj("v1", "Namespace", "a"), None, {}, ["data-loss"]),
        (obj("v1", "PersistentVolume", "a"), None, {}, ["data-loss"]),
        (versions(True), None, {}, ["data-loss"]),
        (versions(True, True), versions(False, True), {}, ["data-loss"]),
        (versions(True, True), versions(True), {}, ["data-loss"]),
        (versions(True, False), versions(True), {}, []),
        (versions(True), versions(True, True), {}, []),
        (stateful(1, "Retain"), None, TAKES_A_CLAIM, ["data-loss", "delete"]),
        (stateful(3, "Delete"), stateful(2, "Delete"), {}, ["data-loss", "scale-down"]),
        (stateful(3, "Retain"), stateful(2, "Retain"), {}, ["scale-down"]),
        (config_map(), None, {}, ["delete"]),
        (config_map(a="1"), config_map(a="2"), REPLACED, ["replace"]),
        (config_map(a="1"), config_map(a="2"), {**REPLACED, "event": "pre-upgrade"}, []),
        (deployment(), deployment(spec={"selector": {}}), REPLACED, ["replace", "restart"]),
        (None, webhook("a"), {}, ["admission"]),
        (webhook("a"), None, {}, ["delete", "admission"]),
        (webhook("a"), webhook("a", failurePolicy="Ignore"), {}, ["admission"]),
        (webhook("a", "b"), webhook("b", "a", metadata={"labels": {"v": "2"}}), {}, []),
        (None, obj("kyverno.io/v1", "ClusterPolicy", "a"), {}, ["admission"]),
        (deployment(spec={"replicas": 3}), deployment(spec={"replicas": 0}), {}, ["scale-down"]),
        (deployment(spec={"replicas": 3}), deployment(), {}, ["scale-down"]),
        (deployment(spec={"replicas": 3}), deployment(spec={"replicas": 10}), {}, []),
        (scaler(3), scaler(2), {}, ["scale-down"]),
        (operated(db={"replicas": 3}), operated(db={"replicas": 1}), {}, ["scale-down"]),
        (operated(replicas=1, **SIDECAR), operated(replicas=2, **SIDECAR), {}, []),
        (operated(image="db:1"), operated(image="db:2"), {}, ["image"]),
        (config_map(image="a", replicas="3"), config_map(image="b", replicas="1"), {}, []),
        (deployment(), deployment(pod=SIDECAR), {}, ["image", "restart"]),
        (deployment(pod=SIDECAR), deployment(), {}, ["restart"]),
        (deployment(), deployment(spec={"paused": True}, args=["a"]), {}, []),
        (deployment(spec={"replicas": 0}), deployment(spec={"replicas": 0}, args=["a"]), {}, []),
        (deployment(), deployment(spec={"minReadySeconds": 5}), {}, []),
        (within(privileged=True), within(privileged=True), {"action": Action.UNKNOWN}, []),
    ],
)
def test_the_other_rules(before, after, more, expected):
    assert rules(before, after, **more) == expected


@pytest.mark.parametrize(("by_hand", "expected"), [(True, ["undoes an edit by k9s to data.a, data.b"]), (False, [])])
def test_drift(by_hand, expected):
    before, after = config_map(a="1", b="1"), config_map(a="2", b="2")
    changes = tuple(change._replace(set_by="k9s", by_hand=by_hand) for change in step(before, after).changes)
    assert said("drift", before, after, changes=changes) == expected


def test_risks_come_worst_first_and_name_their_field():
    found = risks_of([step(deployment(), deployment(image="shop:2")), step(volume_claim(), None)])
    assert [(risk.rule, format_path(risk.path), risk.message) for risk in found] == [
        ("data-loss", "", "is deleted, with its data"),
        ("image", "spec.template.spec.containers[name=app].image", "changes an image: shop:1 -> shop:2"),
        ("restart", "spec.template", "restarts Pods"),
    ]


@pytest.mark.parametrize(
    ("before", "after", "field"),
    [
        (deployment(image="hunter2:1"), deployment(), "spec.template.spec.containers[*].image"),
        (deployment(image="hunter2:1"), deployment(), "spec"),
        (None, mounting("/hunter2"), "spec.template.spec.volumes"),
        (role("get a b hunter2"), role("get,list a b hunter2"), "rules[*].resourceNames"),
        (binding("hunter2"), binding("hunter2", "User ann"), "roleRef.name"),
        (ingress("hunter2/a"), ingress("hunter2/"), "spec.rules[*].host"),
        (route(["hunter2"], "/a"), route(["hunter2"]), "spec.hostnames"),
    ],
)
def test_a_sensitive_value_is_in_no_message(before, after, field):
    secrets = Secrets([parse_path(field)])
    plain, hidden = (
        risks_of([step(before, after)]),
        risks_of([step(before, after, secrets=secrets)], secrets.hide),
    )
    assert "hunter2" in str(plain)
    assert "hunter2" not in str(hidden)
    assert [risk.rule for risk in hidden] == [risk.rule for risk in plain]


SPECIMENS = [
    within({"runAsUser": 1}, **HARDENED),
    mounting("/a"),
    role("get a b c", **AGGREGATING),
    role("get a b c"),
    binding("r", "User a"),
    balancer("10.0.0.0/8", annotations={ALLOWED: "::1"}),
    ingress("a/b"),
    route(),
    gateway(80),
    policy(among("a"), block("10.0.0.0/8", "10.0.0.0/9"), ports=[{"port": 1, "endPort": 2}]),
    webhook("a"),
    versions(True),
    stateful(2, "Delete"),
]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if key not in ("apiVersion", "kind", "metadata"):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("specimen", SPECIMENS, ids=lambda specimen: specimen["kind"])
def test_an_object_that_no_server_has_validated_breaks_no_rule(specimen):
    random = Random(0)
    for _attempt in range(150):
        damaged = copy.deepcopy(specimen)
        container, key = random.choice(list(places(damaged)))
        container[key] = random.choice([None, 7, "x", True, [], [7], [[]], {}, {"x": {}}, [{}]])
        found = rules(specimen, damaged) + rules(damaged, specimen) + rules(None, damaged)
        assert set(found) <= set(RULES)
