"""Previews a chart for a Kubernetes version that the cluster does not run yet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.values import Json
from .._model.step import Step

# One digit is what YAML leaves of an unquoted 1.40.
_VERSION = re.compile(r"v?(\d{1,4})\.(\d{2,4})(?:\.(\d{1,4}))?")
# How the server warns of a deprecated API. A CRD's author can say the same.
_REMOVAL = re.compile(r"(\S+ \w+) is deprecated.*unavailable in v(\d+)\.(\d+)")


class KubeVersion(NamedTuple):
    major: int
    minor: int
    patch: int

    @classmethod
    def parse(cls, text: str) -> KubeVersion:
        if not (found := _VERSION.fullmatch(text.strip())):
            raise KubeplanError('kube_version takes a version in quotes, such as "1.40" or "v1.40.2".')
        return cls(*(int(part or 0) for part in found.groups()))

    def __str__(self) -> str:
        return f"v{self.major}.{self.minor}.{self.patch}"

    def as_answer(self) -> Json:
        """What the server would say at /version."""
        return {"major": str(self.major), "minor": str(self.minor), "gitVersion": str(self)}

    def removed_apis(self, warnings: Iterable[str]) -> dict[str, str]:
        """By `apiVersion Kind`, the server's warning of each API that this version no longer serves."""
        found = filter(None, map(_REMOVAL.search, warnings))
        return {each[1]: each.string[each.start() :] for each in found if (int(each[2]), int(each[3])) <= self[:2]}


def api_of(step: Step) -> str:
    return f"{step.resource.api_version} {step.resource.kind}"


def uses_of(removed: dict[str, str], steps: Sequence[Step]) -> list[KubeplanError]:
    using = (step for step in steps if not step.removes and api_of(step) in removed)
    return [step.manifest.error(f"kube_version: {removed[api_of(step)]}") for step in using]
