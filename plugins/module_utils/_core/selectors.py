"""Label selectors, for filtering objects that are not on the server yet."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from .errors import KubeplanError

_NAME = r"[\w./-]+"
_REQUIREMENT = re.compile(
    rf"\s*(?:!\s*(?P<lacks>{_NAME})"
    rf"|(?P<key>{_NAME})(?:\s*(?P<operator>==|=|!=)\s*(?P<value>[\w.-]*)"
    r"|\s+(?P<membership>in|notin)\s*\((?P<values>[^()]*)\))?)\s*"
)

Labels = Mapping[str, str]


def label_filter(selectors: Sequence[str]) -> Callable[[Labels], bool]:
    """A test of labels against all of the selectors, written as for `kubectl -l`."""
    requirements = []
    for index, selector in enumerate(selectors):
        for part in re.split(r",(?![^()]*\))", selector):
            requirement = _REQUIREMENT.fullmatch(part)
            if not requirement:
                raise KubeplanError(
                    f"label_selectors[{index}] is not a selector. "
                    "Write it like app=web, tier!=db, env in (dev, test), app or !app."
                )
            requirements.append(requirement)
    return lambda labels: all(_holds(requirement, labels) for requirement in requirements)


def _holds(requirement: re.Match[str], labels: Labels) -> bool:
    if requirement["lacks"]:
        return requirement["lacks"] not in labels
    label = labels.get(requirement["key"])
    if requirement["operator"]:
        return (label == requirement["value"]) != (requirement["operator"] == "!=")
    if requirement["membership"]:
        listed = label in [value.strip() for value in requirement["values"].split(",")]
        return listed == (requirement["membership"] == "in")
    return requirement["key"] in labels
