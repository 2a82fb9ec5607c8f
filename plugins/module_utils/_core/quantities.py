"""Resource quantities, which the server respells: 1000m is stored as 1, and 0.5Gi as 512Mi."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import Any

from .paths import Path

_SCALES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], start=-3)},
    **{f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", start=1)},
}
_QUANTITY = re.compile(r"([+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40}))(?:[eE]([+-]?\d{1,2})|([KMGTPE]i|[numkMGTPE])?)")

_RESOURCE_LISTS = frozenset(
    [
        "limits",
        "requests",
        "hard",
        "capacity",
        "default",
        "defaultRequest",
        "max",
        "min",
        "maxLimitRequestRatio",
        "overhead",
        "podFixed",
    ]
)
_SINGLE_QUANTITIES = frozenset(
    {("emptyDir", "sizeLimit"), ("resourceFieldRef", "divisor"), ("target", "value"), ("target", "averageValue")}
)


def parse_quantity(value: Any) -> Fraction | None:
    match = None if isinstance(value, bool) else _QUANTITY.fullmatch(str(value))
    if not match:
        return None
    number, exponent, suffix = match.groups()
    return Fraction(number) * (Fraction(10) ** int(exponent) if exponent else _SCALES[suffix or ""])


def same_quantity(path: Path, declared: Any, stored: Any) -> bool:
    """Whether this field of a built-in kind is a quantity, and the server would store `declared` as `stored`."""
    if len(path) < 2 or not (path[-2] in _RESOURCE_LISTS or path[-2:] in _SINGLE_QUANTITIES):
        return False
    wanted, held = parse_quantity(declared), parse_quantity(stored)
    if wanted is None or held is None:
        return False
    # Resource lists are rounded up to thousandths.
    return held == wanted or (path[-2] in _RESOURCE_LISTS and held * 1000 == math.ceil(wanted * 1000))
