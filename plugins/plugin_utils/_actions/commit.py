"""Finds the commit that a playbook runs from."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping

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


def commit_of(environ: Mapping[str, str], playbook_folder: str) -> str:
    """Empty if nothing tells."""
    named = next(filter(None, (environ.get(name, "").strip() for name in _VARIABLES)), None)
    return printable(named or _checked_out(playbook_folder))[:_LONGEST]


def _checked_out(folder: str) -> str:
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip()
