"""Tells whether a stored release is what a chart and its values render, where no digest says so."""

from __future__ import annotations

import re

from .._core.errors import KubeplanError
from .._core.values import Json, dig, same, without
from .contents import Contents
from .history import OWN_KEY, description_of
from .relay import ClusterView
from .rendering import Renderer
from .values import leaves

_ROLLBACK = re.compile(r"Rollback to (\d+)")
# From here on, Helm prints a number of a values file with an exponent, and one of --set without.
_SMALLEST_WITH_EXPONENT = 1e6


def still_renders(stored: Contents, renderer: Renderer, view: ClusterView) -> bool:
    release, values, how = stored.release, renderer.values, renderer.how
    config = release.get("config") or {}
    if not (values.assignments or how.reuses_values or same(config, values.merged)):
        return False
    # Rendered as the revision that it was, since templates can print that.
    described, installed_as = description_of(release), dig(release, OWN_KEY, "installed_as")
    version = int(rollback[1]) if (rollback := _ROLLBACK.fullmatch(described)) else release["version"]
    is_install = installed_as or version == 1 or described == "Install complete"
    previous = None if is_install else {**release, "version": version - 1}

    def render(blind: bool = False) -> Contents:
        return Contents(renderer.render(view, previous, blind, install_as=installed_as or 1))

    try:
        seeing = render()
    except KubeplanError:
        return False
    fresh = seeing.release
    if not (same(config, fresh.get("config") or {}) and chart_content(release) == chart_content(fresh)):
        return False
    if _record_tells_all(stored, fresh, renderer) or stored.is_explained_by(seeing, seeing):
        return True
    renderer.let_the_clock_move()
    try:
        return stored.is_explained_by(seeing, render(blind=True))
    except KubeplanError:
        # The chart cannot do without what it looks up.
        return stored.is_explained_by(seeing, render())


def _record_tells_all(stored: Contents, fresh: Json, renderer: Renderer) -> bool:
    """Only the objects can tell of a subchart, a post-renderer, a number's type, or whatever moved our own digest."""
    paths = [*renderer.chart.files, *(document.origin.name.partition("/")[2] for document in stored.objects)]
    numbers = (leaf for _path, leaf in leaves(fresh.get("config") or {}) if isinstance(leaf, (int, float)))
    return (
        same(stored.release["chart"].get("values") or {}, fresh["chart"].get("values") or {})
        and not any(path.startswith("charts/") for path in paths)
        and not any(abs(number) >= _SMALLEST_WITH_EXPONENT for number in numbers)
        and not (renderer.how.post_renderer or renderer.kube_version or dig(stored.release, OWN_KEY, "inputs"))
    )


def chart_content(release: Json) -> Json:
    """Without what differs between Helm's versions, and between a folder and its archive."""
    chart = release["chart"]
    files = {file["name"]: file.get("data") or "" for part in ("templates", "files") for file in chart.get(part) or ()}
    about = without(chart["metadata"], "dependencies")
    return {"about": about, "files": without(files, "requirements.lock"), "schema": chart.get("schema")}
