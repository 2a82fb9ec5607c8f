"""helm, kustomize, sops, age, conftest and crane, from conda-forge. Run this file to install them ahead of time."""

from __future__ import annotations

import os
from pathlib import Path

from .conda import install_program

HELM_VERSIONS = ("3.19", "4.2")
HELM_VERSION = os.environ.get("KUBEPLAN_HELM_VERSION") or HELM_VERSIONS[-1]

_PACKAGES = {
    "kustomize": ("kustomize", "5"),
    "sops": ("go-sops", "3"),
    "age": ("age", "1"),
    "conftest": ("conftest", "0"),
    "crane": ("crane", "0"),
}


def helm_folder(version: str = HELM_VERSION) -> Path:
    return install_program("kubernetes-helm", version) / "bin"


def folder_of(program: str) -> Path:
    return install_program(*_PACKAGES[program]) / "bin"


def path_with(*folders: Path) -> str:
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


if __name__ == "__main__":
    for folder in (*map(helm_folder, HELM_VERSIONS), *map(folder_of, _PACKAGES)):
        print(f"Installed {folder.parent.name}")
