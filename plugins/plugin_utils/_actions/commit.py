"""Finds the commit that a playbook runs from."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...module_utils._core.paths import printable

# Ours, AWX's, and those of GitHub, GitLab, Jenkins, Buildkite, CircleCI, Azure and Bitbucket.
_VARIABLES = (
    "KUBEPLAN_COMMIT",
    "PROJECT_REVISION",
    "GITHUB_SHA",
    "CI_COMMIT_SHA",
    "GIT_COMMIT",
    "BUILDKITE_COMMIT",
    "CIRCLE_SHA1",
    "BUILD_SOURCEVERSION",
    "BITBUCKET_COMMIT",
)
_LONGEST = 100


def commit_of(environ: Mapping[str, str], search_path: Sequence[str]) -> str:
    """Empty if nothing tells. The search path ends with the playbook's folder."""
    named = next(filter(None, (environ.get(name, "").strip() for name in _VARIABLES)), None)
    return printable(named or _checked_out(_project_folder(search_path)))[:_LONGEST]


def _project_folder(search_path: Sequence[str]) -> str:
    """A playbook that the collection ships is not in the user's repository. The stack is, or the current folder."""
    shipped = (Path(__file__).parents[3] / "playbooks").resolve()
    if Path(search_path[-1]).resolve() != shipped:
        return search_path[-1]
    return next((folder for folder in search_path if Path(folder).resolve() != shipped), os.getcwd())


def _checked_out(folder: str) -> str:
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip()
