"""kubernetes.core, for comparing behaviour and speed side by side."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from .binaries import cached_folder

VERSION = "6.5.0"
# The community package carries the collection, so that no Galaxy server is needed.
ANSIBLE_PACKAGE = "ansible==14.2.0"
ANSIBLE_PACKAGE_PYTHON = "3.12"

# Read at import, before the tests move HOME away from pip's configuration.
_USER_HOME = str(Path.home())


def install_kubernetes_core() -> Path:
    """Return a folder for ANSIBLE_COLLECTIONS_PATH that holds kubernetes.core and nothing else."""
    return cached_folder(f"kubernetes.core-{VERSION}", _unpack)


def _unpack(folder: Path) -> None:
    # The wheel is only unpacked, so an older Python may fetch it too.
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", f"--python-version={ANSIBLE_PACKAGE_PYTHON}"]
    with tempfile.TemporaryDirectory() as downloads:
        subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, f"--dest={downloads}", ANSIBLE_PACKAGE],
            env={**os.environ, "HOME": _USER_HOME},
            check=True,
        )
        with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as wheel:
            members = [name for name in wheel.namelist() if name.startswith("ansible_collections/kubernetes/core/")]
            wheel.extractall(folder, members)
