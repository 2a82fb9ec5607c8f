"""What the server fills in on a Pod and on a Pod template, and the zeros that it leaves out."""

from __future__ import annotations

import re
from typing import Any

from .default_rules import ASSIGNED, NO_DEFAULT, Atomic, Depending, Implied, Inside, Items, Rules, unstored

_NAME_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = re.compile(
    rf"(?:[A-Za-z0-9][A-Za-z0-9.-]*(?::\d+)?/)?{_NAME_PART}(?:/{_NAME_PART})*"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?P<digest>@sha256:[0-9a-f]{64})?",
    re.ASCII,
)
_TOKEN_VOLUME = re.compile(r"kube-api-access-[a-z0-9]{5}")


def _pull_policy(image: Any) -> str:
    """The server finds no tag in a reference that it cannot parse, and so not `latest` either."""
    found = _IMAGE.fullmatch(str(image or ""))
    latest = found and (found["tag"] == "latest" or not (found["tag"] or found["digest"]))
    return "Always" if latest else "IfNotPresent"


def _is_token(volume_or_mount: dict[str, Any]) -> bool:
    return bool(_TOKEN_VOLUME.fullmatch(str(volume_or_mount.get("name"))))


def _is_default_toleration(toleration: dict[str, Any]) -> bool:
    rest = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    return any(toleration == {"key": f"node.kubernetes.io/{key}", **rest} for key in ("not-ready", "unreachable"))


NESTED_METADATA = Implied({"creationTimestamp": None})
CLAIM_SPEC: Rules = {
    "dataSource": Atomic({"apiGroup": None}),
    "dataSourceRef": Atomic({"apiGroup": None}),
    "volumeMode": "Filesystem",
}
# These sources are alike in a Pod and in a PersistentVolume.
VOLUME_SOURCES: Rules = {
    "azureDisk": Inside({"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared", "readOnly": False}),
    "hostPath": Inside({"type": ""}),
    "iscsi": Inside({"iscsiInterface": "default"}),
    "rbd": Inside({"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"}),
    "scaleIO": Inside({"fsType": "xfs", "storageMode": "ThinProvisioned"}),
}


def _handlers(**more_of_http_get: Any) -> Rules:
    """A container's probes and lifecycle hooks."""
    http = {"httpGet": Inside({"path": "/", "scheme": "HTTP", **unstored(host=""), **more_of_http_get})}
    timing = {"failureThreshold": 3, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1}
    probe = Inside({**http, "grpc": Inside({"service": ""}), **timing, **unstored(initialDelaySeconds=0)})
    return {
        "lifecycle": Inside(dict.fromkeys(("postStart", "preStop"), Inside(http))),
        **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), probe),
    }


_POD_HANDLERS = _handlers(protocol="HTTP1")
_FIELD_SOURCES: Rules = {"fieldRef": Atomic({"apiVersion": "v1"}), "resourceFieldRef": Atomic({"divisor": "0"})}
_VALUE_FROM = Inside({**_FIELD_SOURCES, "fileKeyRef": Atomic({"optional": False})})
_PORT: Rules = {"protocol": "TCP", **unstored(hostIP="", hostPort=0, name="")}
_MOUNT = unstored(readOnly=False, subPath="", subPathExpr="")
_TOLERATION = unstored(effect="", key="", operator="", value="")
_CONTAINER: Rules = {
    "env": Inside({"valueFrom": _VALUE_FROM, **unstored(value="")}),
    "imagePullPolicy": lambda container: _pull_policy(container.get("image")),
    "ports": Inside(_PORT),
    "resources": {},
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "volumeMounts": Inside(_MOUNT),
    **_handlers(),
    **unstored(stdin=False, stdinOnce=False, tty=False, workingDir=""),
}
_PROJECTION: Rules = {
    "downwardAPI": Inside({"items": Inside(_FIELD_SOURCES)}),
    "serviceAccountToken": Inside({"expirationSeconds": 3600}),
}
_VOLUME: Rules = {
    **VOLUME_SOURCES,
    "configMap": Inside({"defaultMode": 0o644}),
    "downwardAPI": Inside({"defaultMode": 0o644, "items": Inside(_FIELD_SOURCES)}),
    "emptyDir": Inside(unstored(medium="")),
    "ephemeral": Inside({"volumeClaimTemplate": Inside({"metadata": NESTED_METADATA, "spec": Inside(CLAIM_SPEC)})}),
    "image": Inside({"pullPolicy": lambda source: _pull_policy(source.get("reference"))}),
    "projected": Inside({"defaultMode": 0o644, "sources": Atomic(_PROJECTION)}),
    "secret": Inside({"defaultMode": 0o644}),
    **dict.fromkeys(("nfs", "persistentVolumeClaim"), Inside(unstored(readOnly=False))),
}
TEMPLATE_SPEC: Rules = {
    "containers": Inside(_CONTAINER),
    "dnsPolicy": "ClusterFirst",
    "initContainers": Inside(_CONTAINER),
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "securityContext": {},
    "serviceAccount": lambda spec: spec.get("serviceAccountName", NO_DEFAULT),
    "terminationGracePeriodSeconds": 30,
    "tolerations": Inside(_TOLERATION),
    "volumes": Inside(_VOLUME),
    **unstored(hostIPC=False, hostNetwork=False, hostPID=False, nodeSelector={}),
    **unstored(hostname="", nodeName="", priorityClassName="", serviceAccountName="", subdomain=""),
}
TEMPLATE = Inside({"metadata": NESTED_METADATA, "spec": Inside(TEMPLATE_SPEC)})


def _pod_containers(spec: dict[str, Any]) -> Inside:
    ports = dict(_PORT)
    if spec.get("hostNetwork"):
        ports["hostPort"] = lambda port: port.get("containerPort")
    requests = Depending(lambda resources: Implied(dict(resources.get("limits") or {})))
    return Inside(
        {
            **_CONTAINER,
            **_POD_HANDLERS,
            "ports": Inside(ports),
            "resources": Implied({"requests": requests}),
            "volumeMounts": Items(_MOUNT, _is_token),
        }
    )


# A Pod gets more than a template does, mostly from admission.
POD_SPEC: Rules = {
    **TEMPLATE_SPEC,
    "containers": Depending(_pod_containers),
    "enableServiceLinks": True,
    "initContainers": Depending(_pod_containers),
    "preemptionPolicy": ASSIGNED,
    "priority": ASSIGNED,
    "serviceAccountName": "default",
    "tolerations": Items(_TOLERATION, _is_default_toleration),
    "volumes": Items(_VOLUME, _is_token),
}
