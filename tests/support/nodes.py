"""Nodes without containers: a scheduler, and a kubelet on loopback that the real API server calls for logs and exec.

with Nodes(shop.plane, shop.namespace, count=2) as nodes:
    shop.create(deployment())
    pod = nodes.running(1)[0]

A Pod becomes ready, or succeeds if it is not to be restarted. An image named `broken...` crashes, and one named
`missing...` cannot be pulled. A container's log is the Pod's annotation `log.CONTAINER` or else `log`, and that of its
last run is `previous-log`. A command is a process on this machine, started in `nodes.folder`.
"""

from __future__ import annotations

import datetime
import json
import ssl
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from .controlplane import LOOPBACK, ControlPlane

Json = dict[str, Any]

_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
_LEASE_RENEWAL_SECONDS = 10


class Nodes:
    """They run the Pods of `namespace`, or of all if it is None. `names` replaces the `count` made-up names.

    A test may change `start_seconds` and `stop_seconds`, which are how long a Pod takes to be ready and to be gone.
    """

    def __init__(self, plane: ControlPlane, namespace: str | None, count: int = 1, names: tuple[str, ...] = ()) -> None:
        self.plane = plane
        self.names = names or tuple(f"node-{uuid.uuid4().hex[:8]}" for _ in range(count))
        self.start_seconds = self.stop_seconds = 0.0
        # Each command that was sent, with its container's name first.
        self.commands: list[list[str]] = []
        self._pods = f"/api/v1/namespaces/{namespace}/pods" if namespace else "/api/v1/pods"
        self._since: dict[tuple[str, str], float] = {}
        self._stopping = threading.Event()

    def __enter__(self) -> Nodes:
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="container-")))
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(self.plane.folder / "server.crt", self.plane.folder / "server.key")
            protocol = {"subprotocols": ["v4.channel.k8s.io"], "max_size": None, "compression": None}
            kubelet = serve(self._exec, LOOPBACK, 0, ssl=tls, process_request=self._logs, **protocol)
            for name in self.names:
                self._register(name, kubelet.socket.getsockname()[1])
                stack.callback(self._ask, "DELETE", f"/api/v1/nodes/{name}")
                stack.callback(self._ask, "DELETE", f"{_LEASES}/{name}")
            for work, stop in ((kubelet.serve_forever, kubelet.shutdown), (self._work, self._stopping.set)):
                thread = threading.Thread(target=work, daemon=True)
                thread.start()
                stack.callback(thread.join)
                stack.callback(stop)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def running(self, count: int) -> list[Json]:
        """Waits until exactly so many Pods run and stay, and returns them."""
        deadline = time.monotonic() + 60
        while True:
            pods = self._ask("GET", f"{self._pods}?fieldSelector=status.phase%3DRunning")["items"]
            pods = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
            if len(pods) == count:
                return pods
            assert time.monotonic() < deadline, f"{len(pods)} Pods run, not {count}"
            time.sleep(0.05)

    def _ask(self, method: str, path: str, body: Json | None = None) -> Json:
        """The audit log leaves this account out. After a refusal, the next round sees what has changed."""
        return self.plane.request(method, path, body, user="controllers", manager=body and "kubelet")[1]

    def _register(self, name: str, port: int) -> None:
        status = {
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": _now()}],
        }
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}
        self._ask("POST", "/api/v1/nodes", {"metadata": {"name": name, "labels": labels}, "status": status})
        # Every new node is tainted as not ready, and its controller would take seconds to undo that.
        self._ask("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}})
        # The controller sees no renewal of a Lease that it first met without a time, and gives the node up.
        lease = {"holderIdentity": name, "renewTime": _now(".%f")}
        self._ask("POST", _LEASES, {"metadata": {"name": name}, "spec": lease})

    def _work(self) -> None:
        renewed = time.monotonic()
        while not self._stopping.wait(0.15):
            if time.monotonic() - renewed > _LEASE_RENEWAL_SECONDS:
                renewed = time.monotonic()
                for name in self.names:
                    self._ask("PATCH", f"{_LEASES}/{name}", {"spec": {"renewTime": _now(".%f")}})
            for pod in self._ask("GET", self._pods).get("items", ()):
                self._advance(pod)

    def _advance(self, pod: Json) -> None:
        metadata, node = pod["metadata"], pod["spec"].get("nodeName")
        url = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}"
        if node is None:
            if target := self._choose_node(pod):
                binding = {"metadata": {"name": metadata["name"]}, "target": {"name": target}}
                self._ask("POST", f"{url}/binding", binding)
        elif node not in self.names:
            return
        elif "deletionTimestamp" in metadata:
            if self._has_waited(pod, "stop", self.stop_seconds):
                self._ask("DELETE", url, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif "containerStatuses" not in pod["status"] and self._has_waited(pod, "start", self.start_seconds):
            self._ask("PATCH", f"{url}/status", {"metadata": {"uid": metadata["uid"]}, "status": _status(pod["spec"])})

    def _has_waited(self, pod: Json, event: str, seconds: float) -> bool:
        return time.monotonic() - self._since.setdefault((pod["metadata"]["uid"], event), time.monotonic()) >= seconds

    def _choose_node(self, pod: Json) -> str | None:
        """The first node that the Pod's affinity allows and that is not cordoned, which a DaemonSet's Pod tolerates."""
        affinity = pod["spec"].get("affinity", {}).get("nodeAffinity", {})
        terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", ())
        picked = [name for term in terms for field in term.get("matchFields", ()) for name in field["values"]]
        names = [name for name in self.names if not picked or name in picked]
        if any(each.get("key") == "node.kubernetes.io/unschedulable" for each in pod["spec"].get("tolerations", ())):
            return next(iter(names), None)
        specs = ((name, self._ask("GET", f"/api/v1/nodes/{name}").get("spec")) for name in names)
        return next((name for name, spec in specs if spec is not None and not spec.get("unschedulable")), None)

    def _logs(self, connection: Any, request: Any) -> Any:
        address = urlsplit(request.path)
        if not address.path.startswith("/containerLogs/"):
            return None
        namespace, name, container = address.path.split("/")[2:]
        query = {key: values[0] for key, values in parse_qs(address.query).items()}
        notes = self._ask("GET", f"/api/v1/namespaces/{namespace}/pods/{name}")["metadata"].get("annotations", {})
        if query.get("previous") != "true":
            log = notes.get(f"log.{container}", notes.get("log", ""))
        elif (log := notes.get("previous-log")) is None:
            return connection.respond(400, f'previous terminated container "{container}" in pod "{name}" not found')
        lines = log.splitlines(keepends=True)
        log = "".join(lines[max(len(lines) - int(query.get("tailLines", len(lines))), 0) :])
        return connection.respond(200, log[: int(query.get("limitBytes", len(log)))])

    def _exec(self, connection: Any) -> None:
        address = urlsplit(connection.request.path)
        command = parse_qs(address.query, keep_blank_values=True)["command"]
        self.commands.append([address.path.rpartition("/")[2], *command])
        with suppress(ConnectionClosed):
            connection.send(b"\x03" + json.dumps(_run(command, self.folder, connection)).encode())


def _run(command: list[str], folder: Path, connection: Any) -> Json:
    """The Status that ends a command. The first byte of each message is the number of its stream."""
    pipe = subprocess.PIPE
    has_input = "input" in parse_qs(urlsplit(connection.request.path).query)
    try:
        process = subprocess.Popen(
            command, cwd=folder, stdin=pipe if has_input else subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except OSError:
        said = f'unable to start container process: exec: "{command[0]}": executable file not found in $PATH'
        return {"status": "Failure", "reason": "InternalError", "message": said, "code": 500}

    def take_input() -> None:
        with suppress(ConnectionClosed, OSError), process.stdin:
            for message in connection:
                process.stdin.write(message[1:])
                process.stdin.flush()

    def give_output(number: bytes, stream: Any) -> None:
        with suppress(ConnectionClosed), stream:
            for piece in iter(lambda: stream.read1(1 << 16), b""):
                connection.send(number + piece)

    if has_input:
        threading.Thread(target=take_input, daemon=True).start()
    complaints = threading.Thread(target=give_output, args=(b"\x02", process.stderr))
    complaints.start()
    give_output(b"\x01", process.stdout)
    complaints.join()
    if not (code := process.wait()):
        return {"status": "Success"}
    cause = {"reason": "ExitCode", "message": str(code if code > 0 else 128 - code)}
    return {"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": [cause]}}


def _status(spec: Json) -> Json:
    policy = spec["restartPolicy"]
    containers = [_container_status(container, policy) for container in spec["containers"]]
    codes = [each["state"].get("terminated", {}).get("exitCode") for each in containers]
    if any(each["image"].startswith("missing") for each in containers):
        phase = "Pending"
    else:
        phase = "Running" if None in codes else "Failed" if any(codes) else "Succeeded"
    ready = str(all(each["ready"] for each in containers))
    conditions = {"PodScheduled": "True", "Initialized": "True", "ContainersReady": ready, "Ready": ready}
    return {
        "phase": phase,
        "startTime": _now(),
        "conditions": [
            {"type": name, "status": is_so, "lastTransitionTime": _now()} for name, is_so in conditions.items()
        ],
        "containerStatuses": containers,
        "initContainerStatuses": [_container_status(each, "OnFailure") for each in spec.get("initContainers", ())],
    }


def _container_status(container: Json, policy: str) -> Json:
    image = container["image"]
    status = {"name": container["name"], "image": image, "imageID": "", "restartCount": 0}
    crashed = {"terminated": {"exitCode": 1, "reason": "Error"}}
    if image.startswith("missing"):
        state = {"waiting": {"reason": "ImagePullBackOff", "message": f'Back-off pulling image "{image}"'}}
    elif image.startswith("broken") and policy == "Never":
        state = crashed
    elif image.startswith("broken"):
        state = {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off restarting failed container"}}
        status |= {"restartCount": 3, "lastState": crashed}
    elif policy == "Always":
        state = {"running": {"startedAt": _now()}}
    else:
        state = {"terminated": {"exitCode": 0, "reason": "Completed"}}
    return {**status, "state": state, "ready": "running" in state, "started": "running" in state}


def _now(fraction: str = "") -> str:
    return datetime.datetime.now(datetime.timezone.utc).strftime(f"%Y-%m-%dT%H:%M:%S{fraction}Z")
