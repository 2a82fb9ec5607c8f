"""Tells a chart that renders alike every time, and so needs no second render to find what it makes anew."""

from __future__ import annotations

import re

from .chart import Chart

# The template functions that draw on chance, the clock, the network or the order of a map, and `tpl`, through which
# any text can call them. They are looked for in all of a template, since a false alarm costs only the second render.
_VARYING = re.compile(
    rb"\b(rand\w+|gen[A-Z]\w+|uuidv4|shuffle|bcrypt|htpasswd|encryptAES"
    rb"|now|ago|date\w*|htmlDate\w*|durationRound|getHostByName|keys|values|APIVersions(?!\.Has\b)|tpl)\b"
)


def may_vary(chart: Chart) -> bool:
    return any(_VARYING.search(data) for path, data in chart.files.items() if "templates/" in path)
