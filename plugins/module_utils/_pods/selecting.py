"""Which Pods belong to an object, and which object controls one."""

from __future__ import annotations

from .._core.values import Json, maps_at

_OPERATORS = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}


def requirements_of(selector: Json) -> list[str]:
    """A LabelSelector, or a Service's plain map of labels, as `label_selectors` would have it."""
    is_plain = all(isinstance(value, str) for value in selector.values())
    labels = selector if is_plain else selector.get("matchLabels") or {}
    return [f"{key}={value}" for key, value in labels.items()] + [
        _OPERATORS[each["operator"]].format(each["key"], ",".join(each.get("values") or ()))
        for each in maps_at(selector, "matchExpressions")
    ]


def controller_of(obj: Json) -> Json:
    """Its owner reference, which is empty if nothing controls the object."""
    return next((owner for owner in maps_at(obj, "metadata", "ownerReferences") if owner.get("controller")), {})
