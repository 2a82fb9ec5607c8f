"""Label and field selectors, for filtering objects that are not on the server yet."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from .errors import KubeplanError
from .paths import scalar_text
from .values import Json, dig, maps_at

_NAME = r"[\w./-]+"
_REQUIREMENT = re.compile(
    rf"\s*(?:!\s*(?P<lacks>{_NAME})"
    rf"|(?P<key>{_NAME})(?:\s*(?P<operator>==|=|!=)\s*(?P<value>[\w.-]*)"
    r"|\s+(?P<membership>in|notin)\s*\((?P<values>[^()]*)\))?)\s*"
)

_FIELD_REQUIREMENT = re.compile(r"([\w.]+)\s*(==|=|!=)\s*((?:[^,\\]|\\.)*)")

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


def requirements_of(selector: Json) -> list[str]:
    """A LabelSelector, or a Service's plain map of labels, as `label_filter` and the server take it."""
    is_plain = not selector.keys() & {"matchLabels", "matchExpressions"}
    labels = selector if is_plain else selector.get("matchLabels") or {}
    requirements = [f"{key}={value}" for key, value in labels.items()]
    for term in maps_at(selector, "matchExpressions"):
        key, operator = term.get("key"), str(term.get("operator")).lower()
        membership = f"{key} {operator} ({','.join(term.get('values') or ())})"
        requirements.append({"exists": f"{key}", "doesnotexist": f"!{key}"}.get(operator, membership))
    return requirements


def field_filter(selector: str) -> Callable[[Json], bool]:
    """A test of objects against a selector written as for `kubectl --field-selector`."""
    requirements = _FIELD_REQUIREMENT.findall(selector)

    def equals(obj: Json, path: str, wanted: str) -> bool:
        value = dig(obj, *path.split("."))
        # The server compares a field that is not set as its zero.
        return wanted in ("", "false", "0") if value is None else scalar_text(value) == re.sub(r"\\(.)", r"\1", wanted)

    return lambda obj: all(equals(obj, path, wanted) != (operator == "!=") for path, operator, wanted in requirements)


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
