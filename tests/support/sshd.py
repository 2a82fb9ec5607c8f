"""A real OpenSSH server on loopback, which admits the current user with a key made for the test."""

from __future__ import annotations

import getpass
import os
import pwd
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .conda import install_program
from .controlplane import LOOPBACK
from .workshop import eventually


def can_start_sshd() -> bool:
    """Any user can, but root needs the account and the folder that sshd drops its privileges to."""
    return os.geteuid() != 0 or (os.path.isdir("/var/empty") and any(user.pw_name == "sshd" for user in pwd.getpwall()))


@contextmanager
def ssh_host(folder: Path) -> Iterator[dict[str, Any]]:
    """Yields the inventory variables of the host. Its home is a folder of its own, with no kubeconfig."""
    programs = install_program("openssh", "10") / "bin"
    home = folder / "home"
    home.mkdir(parents=True)
    for key in ("host", "user"):
        subprocess.run([programs / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known_hosts").write_text(f"[{LOOPBACK}]:{port} {(folder / 'host.pub').read_text()}")
    settings = {
        "ListenAddress": f"{LOOPBACK}:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",
        "PidFile": "none",
        "Subsystem": "sftp internal-sftp",
        "SetEnv": f"HOME={home}",
    }
    (folder / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    command = [programs / "sshd", "-D", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
    # A socket's path may be only about 100 characters long, so it cannot go in `folder`.
    with tempfile.TemporaryDirectory() as sockets, subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: server.poll() is not None or _listens(port))
            assert server.poll() is None, (folder / "sshd.log").read_text()
            sharing = f"-o ControlMaster=auto -o ControlPersist=5 -o ControlPath={sockets}/master"
            yield {
                "ansible_connection": "ssh",
                "ansible_host": LOOPBACK,
                "ansible_port": port,
                "ansible_user": getpass.getuser(),
                "ansible_ssh_private_key_file": str(folder / "user"),
                "ansible_ssh_executable": str(programs / "ssh"),
                "ansible_sftp_executable": str(programs / "sftp"),
                "ansible_ssh_args": f"-F none -o UserKnownHostsFile={folder / 'known_hosts'} {sharing}",
                "ansible_python_interpreter": sys.executable,
            }
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0
