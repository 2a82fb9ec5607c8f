"""The released collections, from this repository's history."""

from __future__ import annotations

import subprocess
from pathlib import Path

from .checkout import CHECKOUT

FIRST_RELEASE = "c744479daf77b40f09288f6bbde51cf3fffef20b"
RELEASE = "ca86bae99350d4efa718aa353847cf42affac3b5"
WITHOUT_RELEASE = f"needs git and the released commits {FIRST_RELEASE[:7]} and {RELEASE[:7]} in its history"

_GIT = ["git", "-C", str(CHECKOUT)]


def has_release() -> bool:
    """A shallow clone or an unpacked archive has not."""
    try:
        return (
            subprocess.run([*_GIT, "cat-file", "-e", FIRST_RELEASE], capture_output=True, check=False).returncode == 0
        )
    except FileNotFoundError:
        return False


def install_release(collections: Path, commit: str = RELEASE) -> Path:
    """Fills a folder for ANSIBLE_COLLECTIONS_PATH, and returns it."""
    installed = collections / "ansible_collections" / "kubeplan" / "core"
    installed.mkdir(parents=True)
    parts = ["galaxy.yml", "meta", "playbooks", "plugins", "roles"]
    archive = subprocess.run([*_GIT, "archive", commit, *parts], stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-xf", "-", "-C", str(installed)], input=archive, check=True)
    return collections
