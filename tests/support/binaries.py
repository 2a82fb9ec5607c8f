"""Kubernetes' own programs, installed once from conda-forge. Run this file to install them ahead of time."""

from __future__ import annotations

import asyncio
import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

DEFAULT_VERSION = "1.34.3"

# Resolved at import, before the tests move HOME.
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("KUBEPLAN_TOOLS_DIR") or _USER_CACHE / "kubeplan-dev")


def kubernetes_version() -> str:
    return os.environ.get("KUBEPLAN_K8S_VERSION") or DEFAULT_VERSION


def install_binaries() -> Path:
    """Return the folder that holds etcd, kube-apiserver, kube-controller-manager and kubectl."""
    version = kubernetes_version()
    return cached_folder(f"kubernetes-{version}", lambda prefix: asyncio.run(_install(version, prefix))) / "bin"


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """Fill a folder of the cache once, however many processes ask. An interrupted attempt starts over."""
    folder = TOOLS / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    TOOLS.mkdir(parents=True, exist_ok=True)
    with (TOOLS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder


async def _install(version: str, prefix: Path) -> None:
    import rattler  # noqa: PLC0415 - slow to import, and needed on the first run only

    records = await rattler.solve(
        ["conda-forge"],
        [f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd"],
        gateway=rattler.Gateway(cache_dir=TOOLS / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # The server package pulls in the kubelet, which is large and never runs here.
    wanted = [record for record in records if record.name.normalized != "kubernetes-node"]
    await rattler.install(wanted, prefix, cache_dir=TOOLS / "packages", show_progress=False)


if __name__ == "__main__":
    print(f"Kubernetes {kubernetes_version()} is in {install_binaries()}")
