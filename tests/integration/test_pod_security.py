"""`privilege` against the server's own admission: whatever the baseline standard refuses is a risk."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import risks_of
from support.samples import deployment, obj
from support.steps import step
from support.workshop import Workshop, eventually

CONTEXT = "securityContext"
APPARMOR = "container.apparmor.security.beta.kubernetes.io/app"
CAPABILITIES = """
    ALL AUDIT_CONTROL AUDIT_WRITE BPF CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID IPC_LOCK KILL MKNOD NET_ADMIN
    NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_ADMIN SYS_CHROOT SYS_MODULE SYS_PTRACE SYS_TIME
"""
IPV4 = """
    ip_forward ip_local_port_range ip_local_reserved_ports ip_unprivileged_port_start ping_group_range tcp_fin_timeout
    tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time tcp_rmem tcp_syncookies tcp_tw_reuse tcp_wmem
"""
SYSCTLS = ["kernel.shm_rmid_forced", "kernel.msgmax", "net.core.somaxconn", *(f"net.ipv4.{n}" for n in IPV4.split())]
SELINUX_TYPES = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t", "logreader_t"]
CONFINED = {
    "seccompProfile": {"type": "RuntimeDefault"},
    "appArmorProfile": {"type": "RuntimeDefault"},
    "seLinuxOptions": {"type": "container_t"},
}


def shared_contexts():
    """What both a Pod and a container can set."""
    for field in ("seccompProfile", "appArmorProfile"):
        for profile in ({"type": "Unconfined"}, {"type": "RuntimeDefault"}):
            yield {field: profile}
        yield {field: {"type": "Localhost", "localhostProfile": "own"}}
    for options in [*({"type": name} for name in SELINUX_TYPES), {"user": "u"}, {"role": "r"}, {"level": "s0:c1"}]:
        yield {"seLinuxOptions": options}


def container_fields():
    contexts = [*shared_contexts(), {"privileged": True}, {"privileged": False}, {"procMount": "Default"}]
    contexts += [{"capabilities": {"add": [name]}} for name in CAPABILITIES.split()]
    yield from ({CONTEXT: context} for context in contexts)
    yield from ({"ports": [{"containerPort": 80, "hostPort": port}]} for port in (0, 80))
    for host in ("", "192.0.2.1"):
        for handler in ({way: {"host": host, "port": 80}} for way in ("httpGet", "tcpSocket")):
            yield from ({probe: handler} for probe in ("livenessProbe", "readinessProbe", "startupProbe"))
            yield from ({"lifecycle": {event: handler}} for event in ("postStart", "preStop"))


def workloads():
    for fields in container_fields():
        yield deployment(**fields)
        yield deployment(pod={"initContainers": [{"name": "side", "image": "a", "restartPolicy": "Always", **fields}]})
    for context in shared_contexts():
        yield deployment(pod={CONTEXT: context})
        yield deployment(pod={CONTEXT: context}, securityContext=CONFINED)
    yield from (deployment(pod={CONTEXT: {"sysctls": [{"name": name, "value": "1"}]}}) for name in SYSCTLS)
    yield from (deployment(pod={field: on}) for field in ("hostNetwork", "hostPID", "hostIPC") for on in (True, False))
    for source in ({"hostPath": {"path": "/etc"}}, {"emptyDir": {}}):
        yield deployment(pod={"volumes": [{"name": "data", **source}]})
    yield deployment(pod={"hostUsers": False}, securityContext={"procMount": "Unmasked"})
    yield deployment(pod={"hostNetwork": True, CONTEXT: {"windowsOptions": {"hostProcess": True}}})
    for profile in ("unconfined", "runtime/default", "localhost/own"):
        annotated = deployment()
        annotated["spec"]["template"]["metadata"]["annotations"] = {APPARMOR: profile}
        yield annotated


def is_risky(before, after):
    return any(risk.rule == "privilege" for risk in risks_of([step(before, after)]))


@pytest.fixture(scope="module")
def is_refused(plane):
    shop = Workshop(plane)
    labels = {"pod-security.kubernetes.io/enforce": "baseline"}
    shop.edit(obj("v1", "Namespace", shop.namespace), {"metadata": {"labels": labels}})
    eventually(lambda: shop.get(obj("v1", "ServiceAccount", "default")))

    def ask(workload):
        template = workload["spec"]["template"]
        pod = obj("v1", "Pod", "web", template["metadata"], spec=template["spec"])
        status, answer = plane.request("POST", f"/api/v1/namespaces/{shop.namespace}/pods?dryRun=All", pod)
        assert status == 201 or "violates PodSecurity" in answer["message"], answer
        return status != 201

    eventually(lambda: ask(deployment(pod={"hostPID": True})))
    return ask


def test_a_pod_is_a_privilege_risk_exactly_if_the_baseline_standard_refuses_it(plane, is_refused):
    # An older server refuses a few sysctls that are now safe, and has no check yet for a probe's host.
    is_current = int(plane.request("GET", "/version")[1]["minor"]) == 34
    verdicts = [(workload, is_refused(workload)) for workload in workloads()]

    if not is_current:
        later = ("tcp_rmem", "tcp_wmem", "container_engine_t", "192.0.2.1", "appArmorProfile", "procMount")
        verdicts = [each for each in verdicts if not any(word in str(each[0]) for word in later)]
    assert {refused for _workload, refused in verdicts} == {True, False}
    for before in (None, deployment()):
        assert [workload for workload, refused in verdicts if is_risky(before, workload) != refused] == []


def test_what_a_pod_already_had_is_no_risk():
    for workload in workloads():
        template = workload["spec"]["template"]
        changed = {**template, "spec": {**template["spec"], "priorityClassName": "high"}}
        assert not is_risky(workload, {**workload, "spec": {**workload["spec"], "template": changed}}), workload


def test_moving_from_the_apparmor_annotation_to_the_field_gains_nothing():
    annotated = deployment()
    annotated["spec"]["template"]["metadata"]["annotations"] = {APPARMOR: "unconfined"}

    assert not is_risky(annotated, deployment(securityContext={"appArmorProfile": {"type": "Unconfined"}}))
