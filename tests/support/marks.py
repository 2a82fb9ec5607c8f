"""Reasons to skip that several test files share."""

from __future__ import annotations

import pytest

from support.binaries import kubernetes_version

# The corpus's cert-manager and Gateway API use CRD features that older servers refuse.
RELEASES_FIT = int(kubernetes_version().split(".")[1]) >= 32

needs_real_releases = pytest.mark.skipif(not RELEASES_FIT, reason="these releases need Kubernetes 1.32")
