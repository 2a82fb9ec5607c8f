"""A step that lets a Pod do more than before or, if it is new, more than a Pod that asks for nothing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ..._core.errors import listed
from ..._core.objects import NAMESPACE
from ..._core.paths import Key, Path, value_at
from ..._core.values import Json, dig, maps_at
from ..._model.step import Step
from ..findings import Finding, map_at, sides, text_at, texts_at
from ..pods import CONTAINER_LISTS, Pod, pods_of

_CONTEXT = "securityContext"
_ENFORCE = ("metadata", "labels", "pod-security.kubernetes.io/enforce")
# Without the label the cluster's default holds, which may be stricter than `privileged`.
_LEVELS = {"privileged": 0, "": 1, "baseline": 2, "restricted": 3}
_HOST_NAMESPACES = {"hostNetwork": "network", "hostPID": "processes", "hostIPC": "IPC"}
# What the baseline Pod Security Standard lets a container add, as runtimes grant it unasked.
_USUAL = (
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT"
)
_USUAL_CAPABILITIES = frozenset(_USUAL.split())
# The same standard's lists, as of Kubernetes 1.34.
_SAFE_IPV4 = (
    "ip_local_port_range ip_local_reserved_ports ip_unprivileged_port_start ping_group_range tcp_fin_timeout "
    "tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time tcp_rmem tcp_syncookies tcp_wmem"
)
_SAFE_SYSCTLS = frozenset(["kernel.shm_rmid_forced", *(f"net.ipv4.{name}" for name in _SAFE_IPV4.split())])
_CONFINED_SELINUX_TYPES = ("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t")
# These hold for the Pod's sandbox and for containers that are added later, even if each container sets its own.
_CONFINEMENTS = ("seccompProfile", "appArmorProfile", "seLinuxOptions", "windowsOptions")
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")


def check(step: Step) -> Iterator[Finding]:
    if step.ref.group_kind == NAMESPACE:
        old, new = (text_at(side, *_ENFORCE) for side in sides(step))
        if sides(step)[1] and _LEVELS.get(new, 3) < _LEVELS.get(old, 3):
            yield Finding(_ENFORCE, "loosens Pod Security", f"{old or 'unset'} -> {new or 'unset'}")
    for pod in pods_of(step):
        templates = (value_at(side, pod.path[:-1]) for side in sides(step))
        old_spec, spec = map(_with_annotated_apparmor, (pod.before, pod.after), templates)
        if old_spec != spec:
            yield from _of_spec(Pod(pod.path, old_spec, spec))


def _with_annotated_apparmor(spec: Json, template: Any) -> Json:
    """The older way to turn AppArmor off is an annotation. The server copies it to the container's field too."""
    annotations = map_at(template, "metadata", "annotations")

    def annotated(container: Json) -> Json:
        if annotations.get(f"{_APPARMOR_ANNOTATION}{container.get('name')}") != "unconfined":
            return container
        return {**container, _CONTEXT: {**map_at(container, _CONTEXT), "appArmorProfile": {"type": "Unconfined"}}}

    return {**spec, **{name: list(map(annotated, maps_at(spec, name))) for name in CONTAINER_LISTS if name in spec}}


def _of_spec(pod: Pod) -> Iterator[Finding]:
    yield from _of_pod(pod)
    yield from _of_pod_context(pod)
    for path, former, container in pod.containers():
        yield from _of_handlers(path, former or {}, container)
        yield from _of_container(pod, path, former or {}, container)


def _of_pod(pod: Pod) -> Iterator[Finding]:
    for field, what in _HOST_NAMESPACES.items():
        if pod.after.get(field) is True and pod.before.get(field) is not True:
            yield Finding((*pod.path, field), f"shares the host's {what} ({field})")
    if pod.before.get("hostUsers") is False and pod.after.get("hostUsers") is not False:
        yield Finding((*pod.path, "hostUsers"), "shares the host's users (hostUsers)")
    held = _host_paths(pod.before).values()
    for name, (path, writable) in _host_paths(pod.after).items():
        around = [was_writable for old, was_writable in held if path.is_relative_to(old) and ".." not in path.parts]
        if (path, writable) not in held and (not around or writable > any(around)):
            effect = "can write to a path of the host" if writable else "mounts a path of the host"
            yield Finding((*pod.path, "volumes", Key([("name", name)]), "hostPath"), effect, str(path))


def _of_pod_context(pod: Pod) -> Iterator[Finding]:
    old, new = (map_at(spec, _CONTEXT) for spec in (pod.before, pod.after))
    allowed = _SAFE_SYSCTLS | {text_at(sysctl, "name") for sysctl in maps_at(old, "sysctls")}
    if unsafe := [name for sysctl in maps_at(new, "sysctls") if (name := text_at(sysctl, "name")) not in allowed]:
        yield Finding((*pod.path, _CONTEXT, "sysctls"), "sets an unsafe sysctl", listed(unsafe))
    formers = [map_at(former, _CONTEXT) for _path, former, _container in pod.containers()]
    if old == new or any(context.get("privileged") is True for context in formers):
        return
    for field in _CONFINEMENTS:
        rank, effect = _powers(new)[field]
        if all(rank > _powers(context)[field][0] for context in ({}, old, *formers)):
            yield Finding((*pod.path, _CONTEXT, field), effect)


def _of_handlers(path: Path, former: Json, container: Json) -> Iterator[Finding]:
    """The kubelet sends a probe's or a hook's request from the node, to any host that it names."""
    fields = [(*handler.split("."), way, "host") for handler in _HANDLERS for way in ("httpGet", "tcpSocket")]
    known = {"", *(text_at(former, *field) for field in fields)}
    for field in fields:
        if (host := text_at(container, *field)) not in known:
            yield Finding((*path, *field), "has the node send requests to another host", host)


def _host_paths(spec: Json) -> dict[str, tuple[PurePosixPath, bool]]:
    """Each hostPath volume's path, and whether a container can write to it."""
    volumes = [volume for volume in maps_at(spec, "volumes") if volume.get("hostPath")]
    containers = maps_at(spec, "containers") + maps_at(spec, "initContainers") if volumes else []
    written = [m.get("name") for c in containers for m in maps_at(c, "volumeMounts") if not m.get("readOnly")]
    return {
        text_at(volume, "name"): (PurePosixPath(text_at(volume, "hostPath", "path")), volume.get("name") in written)
        for volume in volumes
    }


def _of_container(pod: Pod, path: Path, former: Json, container: Json) -> Iterator[Finding]:
    if ports := [port for port in _host_ports(container) if port not in _host_ports(former)]:
        yield Finding((*path, "ports"), "takes a port of the host", listed(ports))
    own = map_at(container, _CONTEXT)
    old, new = {**map_at(pod.before, _CONTEXT), **map_at(former, _CONTEXT)}, {**map_at(pod.after, _CONTEXT), **own}
    # A privileged container has all the rest.
    if old == new or old.get("privileged") is True:
        return
    if new.get("privileged") is True:
        yield Finding((*path, _CONTEXT, "privileged"), "runs privileged")
        return
    before, after = _powers(old), _powers(new)
    for field, (rank, effect) in after.items():
        # Being root says more than that it may be.
        if rank > before[field][0] and not (field == "runAsNonRoot" and new.get("runAsUser") == 0):
            holder = path if field in own or field in map_at(former, _CONTEXT) else pod.path
            yield Finding((*holder, _CONTEXT, field), effect)
    if gained := _gained_capabilities(old, new):
        yield Finding((*path, _CONTEXT, "capabilities"), "gains capabilities", listed(gained))


def _host_ports(container: Json) -> list[str]:
    return [text_at(port, "hostPort") for port in maps_at(container, "ports") if port.get("hostPort")]


def _powers(context: Json) -> dict[str, tuple[int, str]]:
    """For each field of a securityContext, how much its value allows, and what a rise to that means."""
    user = context.get("runAsUser")
    may_be_root = not user and context.get("runAsNonRoot") is not True
    return {
        "runAsUser": (user == 0, "runs as root"),
        "runAsNonRoot": (may_be_root, "may run as root"),
        "allowPrivilegeEscalation": (context.get("allowPrivilegeEscalation") is not False, "may escalate privileges"),
        "readOnlyRootFilesystem": (context.get("readOnlyRootFilesystem") is not True, "can write to its image"),
        "seccompProfile": (_unconfined(context.get("seccompProfile")), "runs without a seccomp profile"),
        "appArmorProfile": (_unconfined(context.get("appArmorProfile")) == 2, "runs without an AppArmor profile"),
        "seLinuxOptions": (_selinux_rank(context.get("seLinuxOptions")), "escapes SELinux's rules for containers"),
        "procMount": (context.get("procMount") == "Unmasked", "sees all of /proc"),
        "windowsOptions": (dig(context, "windowsOptions", "hostProcess") is True, "runs as a process of the host"),
    }


def _unconfined(profile: Any) -> int:
    return {"": 1, "Unconfined": 2}.get(text_at(profile, "type"), 0)


def _selinux_rank(options: Any) -> int:
    kind = text_at(options, "type")
    is_custom = kind not in _CONFINED_SELINUX_TYPES or bool(dig(options, "user") or dig(options, "role"))
    return 2 if kind in ("spc_t", "unconfined_t") else int(is_custom)


def _gained_capabilities(old: Json, new: Json) -> list[str]:
    (old_added, old_dropped), (added, dropped) = (
        [{name.upper().removeprefix("CAP_") for name in texts_at(side, "capabilities", how)} for how in ("add", "drop")]
        for side in (old, new)
    )
    if "ALL" in old_added:
        return []
    held = old_added | (set() if "ALL" in old_dropped else _USUAL_CAPABILITIES - old_dropped)
    # Some runtimes grant NET_RAW unasked too.
    undropped = (_USUAL_CAPABILITIES | (old_dropped & {"NET_RAW"})) - dropped
    return sorted(added - held) + ([] if "ALL" in dropped else sorted(undropped - held - added))
