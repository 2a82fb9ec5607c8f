"""A real, disposable control plane on loopback. Its Pods stay Pending, unless nodes.py runs them."""

from __future__ import annotations

import datetime
import http.client
import ipaddress
import json
import select
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .binaries import install_binaries

LOOPBACK = "127.0.0.1"
START_TIMEOUT = 120
# viewer and editor may do nothing until a test binds a role to them.
GROUP_OF = {"admin": "system:masters", "viewer": "viewers", "editor": "editors", "controllers": "system:masters"}
UNAUDITED_USERS = ["controllers", "system:apiserver", "system:aggregator", "system:kube-aggregator"]
_HURRIED_FLAGS = {
    # The data is disposable, and a lone member has nobody to wait for in an election.
    "etcd": {"unsafe-no-fsync": "true", "heartbeat-interval": 10, "election-timeout": 100},
    # At the default rate, deleting one Namespace takes several seconds.
    "kube-controller-manager": {"kube-api-qps": 200, "kube-api-burst": 400},
}


class ControlPlane:
    """etcd, the API server and, with `controllers`, the controller manager. Logs and data go to `folder`.

    Unless `hurried`, they keep the pace that they have in production.
    """

    def __init__(self, folder: Path, controllers: bool = True, hurried: bool = True) -> None:
        self.folder = Path(folder).resolve()
        self.bin = install_binaries()
        self.port, self._etcd_port, self._etcd_peer_port = _free_ports(3)
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.ca = self.folder / "ca.crt"
        self._controllers = controllers
        self._extra_flags = _HURRIED_FLAGS if hurried else {}
        self._authority = Authority()
        self.tls = ssl.create_default_context(cadata=self._authority.pem)
        self._daemons: dict[str, _Daemon] = {}
        self._idle: list[http.client.HTTPSConnection] = []
        self._lock = threading.Lock()
        self._events: list[dict[str, Any]] = []
        self._audit_offset = 0

    def __enter__(self) -> ControlPlane:
        with ExitStack() as on_failure:
            on_failure.callback(self._stop)
            self._write_configuration()
            self._start_etcd()
            self._start_apiserver()
            if self._controllers:
                self._start_controllers()
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def kubeconfig(self, user: str = "admin") -> Path:
        cluster = {"server": self.url, "certificate-authority": str(self.ca)}
        return write_kubeconfig(self.folder / f"{user}.kubeconfig", cluster, user)

    def client_certificate(self, user: str, groups: Sequence[str] = ()) -> tuple[str, str]:
        """Return a certificate and its key, as PEM text, that the server accepts as `user`."""
        return self._authority.issue(user, groups)

    def restart_apiserver(self) -> None:
        """Kill the API server, as a crash would, and return once it is ready again on the same port."""
        self._daemons.pop("kube-apiserver").stop()
        self._close_connections()
        self._start_apiserver()

    def audit(self) -> list[dict[str, Any]]:
        """Return the audit events so far, without the control plane's own. A watch has one at each end."""
        with self._lock, (self.folder / "audit.log").open("rb") as log:
            log.seek(self._audit_offset)
            for line in log:
                if not line.endswith(b"\n"):
                    break  # The server is still writing this one.
                self._events.append(json.loads(line))
                self._audit_offset += len(line)
            return list(self._events)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        user: str = "admin",
        content_type: str | None = None,
        manager: str | None = None,
    ) -> tuple[int, Any]:
        """Return the status and the answer, decoded if it is JSON. A PATCH is a merge patch by default."""
        if manager:
            path += ("&" if "?" in path else "?") + urlencode({"fieldManager": manager})
        if body is not None and not isinstance(body, (str, bytes)):
            body = json.dumps(body, ensure_ascii=False)
        default_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {user}-token", "Content-Type": content_type or default_type}
        connection = self._take_connection()
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            connection.request(method, path, body.encode() if isinstance(body, str) else body, headers)
            response = connection.getresponse()
            text = response.read().decode()
            on_failure.pop_all()
        with self._lock:
            self._idle.append(connection)
        return response.status, json.loads(text) if "json" in response.getheader("Content-Type", "") else text

    def kubectl(self, *words: str | Path, stdin: object = None) -> str:
        """Run kubectl as admin and return its output. `stdin` is text, or a value to send as JSON."""
        own_files = [f"--kubeconfig={self.kubeconfig()}", f"--cache-dir={self.folder / 'kubectl-cache'}"]
        done = subprocess.run(
            [self.bin / "kubectl", *own_files, *words],
            input="" if stdin is None else stdin if isinstance(stdin, str) else json.dumps(stdin),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"kubectl {' '.join(map(str, words))}: {done.stderr.strip()}")
        return done.stdout

    def _write_configuration(self) -> None:
        certificate, key = self._authority.issue(LOOPBACK)
        rules = [{"level": "None", "users": UNAUDITED_USERS}, {"level": "Metadata"}]
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": rules}
        files = {
            self.ca.name: self._authority.pem,
            "server.crt": certificate,
            "server.key": key,
            "accounts.key": _key_pem(_new_key()),
            "tokens.csv": "".join(f"{user}-token,{user},{user},{group}\n" for user, group in GROUP_OF.items()),
            "audit-policy.json": json.dumps(policy),
            "audit.log": "",
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (self.folder / name).write_text(text)

    def _start_etcd(self) -> None:
        clients, peers = (f"http://{LOOPBACK}:{port}" for port in (self._etcd_port, self._etcd_peer_port))
        self._run(
            "etcd",
            {
                "data-dir": "etcd",
                "listen-client-urls": clients,
                "advertise-client-urls": clients,
                "listen-peer-urls": peers,
                "initial-advertise-peer-urls": peers,
                "initial-cluster": f"default={peers}",
            },
        )

    def _start_apiserver(self) -> None:
        self._run(
            "kube-apiserver",
            {
                "etcd-servers": f"http://{LOOPBACK}:{self._etcd_port}",
                "bind-address": LOOPBACK,
                "advertise-address": LOOPBACK,
                "secure-port": self.port,
                "endpoint-reconciler-type": "none",
                # Manifests register webhooks and APIServices; without these two, calls to them leave the machine.
                "service-cluster-ip-range": "127.96.0.0/16",
                "enable-aggregator-routing": "true",
                # A node's name must not be looked up either.
                "kubelet-preferred-address-types": "InternalIP",
                # The stand-in nodes speak no SPDY, to which the streams of kubernetes.core would be translated.
                "feature-gates": "TranslateStreamCloseWebsocketRequests=false",
                "tls-cert-file": "server.crt",
                "tls-private-key-file": "server.key",
                "client-ca-file": self.ca,
                "token-auth-file": "tokens.csv",
                "authorization-mode": "RBAC",
                "allow-privileged": "true",
                "service-account-issuer": "https://kubernetes.default.svc",
                "service-account-key-file": "accounts.key",
                "service-account-signing-key-file": "accounts.key",
                "audit-policy-file": "audit-policy.json",
                "audit-log-path": "audit.log",
                "audit-log-maxsize": 0,
            },
        )
        self._wait_for("/readyz")
        self._wait_for("/api/v1/namespaces/default")

    def _start_controllers(self) -> None:
        self._run(
            "kube-controller-manager",
            {
                "kubeconfig": self.kubeconfig("controllers"),
                "root-ca-file": self.ca,
                "service-account-private-key-file": "accounts.key",
                "leader-elect": "false",
                "secure-port": 0,
            },
        )
        self._wait_for("/api/v1/namespaces/default/serviceaccounts/default")

    def _run(self, name: str, flags: Mapping[str, object]) -> None:
        self._daemons[name] = _Daemon(self.bin / name, {**flags, **self._extra_flags.get(name, {})}, self.folder)

    def _wait_for(self, path: str) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while time.monotonic() < deadline:
            for daemon in self._daemons.values():
                daemon.check_running()
            with suppress(OSError, http.client.HTTPException):
                if self.request("GET", path, user="controllers")[0] == http.HTTPStatus.OK:
                    return
            time.sleep(0.05)
        raise TimeoutError(f"{path} did not answer within {START_TIMEOUT} s. See the logs in {self.folder}.")

    def _take_connection(self) -> http.client.HTTPSConnection:
        with self._lock:
            while self._idle:
                connection = self._idle.pop()
                if is_reusable(connection):
                    return connection
                connection.close()
        return http.client.HTTPSConnection(LOOPBACK, self.port, context=self.tls, timeout=60)

    def _close_connections(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _stop(self) -> None:
        self._close_connections()
        while self._daemons:
            self._daemons.popitem()[1].stop()


class _Daemon:
    """A child process that ends with this one, even if this one is killed."""

    def __init__(self, program: Path, flags: Mapping[str, object], folder: Path) -> None:
        self._log = folder / f"{program.name}.log"
        command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        # Only our death closes this pipe and lets `read` return.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -KILL {self._process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def check_running(self) -> None:
        if self._process.poll() is not None:
            ending = self._log.read_text(errors="replace")[-2000:]
            raise RuntimeError(f"{self._log.stem} exited with status {self._process.returncode}:\n{ending}")

    def stop(self) -> None:
        for process in (self._watchdog, self._process):
            process.kill()
            process.communicate()


class Authority:
    """A certificate authority whose certificates work for clients and for servers on loopback."""

    def __init__(self) -> None:
        self._key = _new_key()
        self._name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "kubeplan test authority")])
        signs_certificates = x509.KeyUsage(True, False, False, False, False, True, False, False, False)
        self.pem = self._sign(self._name, self._key, x509.BasicConstraints(True, None), signs_certificates)

    def issue(self, name: str, groups: Sequence[str] = ()) -> tuple[str, str]:
        """Return a certificate and its key as PEM text."""
        key = _new_key()
        organisations = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
        certificate = self._sign(
            x509.Name([*organisations, x509.NameAttribute(NameOID.COMMON_NAME, name)]),
            key,
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK)), x509.DNSName("localhost")]),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.SERVER_AUTH]),
        )
        return certificate, _key_pem(key)

    def _sign(self, subject: x509.Name, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> str:
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = x509.CertificateBuilder(
            issuer_name=self._name,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - datetime.timedelta(hours=1),
            not_valid_after=now + datetime.timedelta(days=30),
        )
        # Python 3.13 verifies strictly: it wants both key identifiers, and critical basic constraints.
        identifiers = (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        )
        for extension in (*extensions, *identifiers):
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def write_kubeconfig(path: Path, cluster: Mapping[str, str], user: str) -> Path:
    """Write a kubeconfig with the one context `test`, unless it is there: someone may be reading it."""
    text = json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": f"{user}-token"}}],
        }
    )
    if not path.exists() or path.read_text() != text:
        path.touch(mode=0o600)
        path.write_text(text)
    return path


def is_reusable(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has something to read only when the server has closed it."""
    if connection.sock is None:
        return False
    poller = select.poll()
    poller.register(connection.sock, select.POLLIN)
    return not poller.poll(0)


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:  # Holding all at once keeps them distinct.
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _key_pem(key: ec.EllipticCurvePrivateKey) -> str:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    ).decode()
