"""This checkout, and a copy of it that Ansible can use."""

from __future__ import annotations

import shutil
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def install_copy(collections: Path) -> Path:
    """Without bytecode, as ansible-galaxy leaves it, so that the first run pays for compiling."""
    installed = collections / "ansible_collections" / "kubeplan" / "core"
    for part in ("meta", "plugins"):
        shutil.copytree(CHECKOUT / part, installed / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "galaxy.yml", installed)
    return installed
