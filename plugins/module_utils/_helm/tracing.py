"""Follows a release's secrets through its templates, by a further render in which each has a stand-in."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import Path, format_path, scalar_text, value_at
from .._core.sensitive import MASK, Secrets
from .._core.spellings import SHORTEST_DISTINCT
from .._core.stand_ins import Trace, stand_in, text_of, traces, traces_beyond
from .._core.values import ABSENT, Json, clone, dig, without
from .._sources.masks import MASK_AS_INPUT, mask_in
from .assignments import key_of, pairs_of
from .chart import Chart
from .contents import Contents
from .history import OWN_KEY
from .masking import (
    PATHS,
    TEXTS,
    TRACES,
    Public,
    ReleaseSecrets,
    looks_secret,
    name_at,
    named_as_a_secret,
    texts_of_secret,
)
from .relay import ClusterView
from .rendering import Renderer
from .request import Request
from .values import Assignment, Values, all_values, leaves

_ACTION = re.compile(r"(\{\{.*?\}\})", re.S)

# For each secret value, by its path and its text, what takes its place.
_StandIns = dict[tuple[Path, str], Any]


class TracedSecrets(ReleaseSecrets):
    def __init__(self, secrets: Secrets, request: Request) -> None:
        renderer = self._renderer = request.renderer
        self._texts = list(request.secret_texts)
        super().__init__(secrets, [*request.sensitive_values, *(_given_secrets(secrets, renderer) if renderer else ())])
        if renderer:
            renderer.is_secret = self._is_secret
            if (path := mask_in(renderer.values.merged)) is not None:
                raise KubeplanError(f"The value {format_path(path)} {MASK_AS_INPUT}")

    def study_all(self, stored: Sequence[Contents], planned: Contents | None, is_rendered: bool) -> None:
        """`is_rendered` says that the planned revision is a new render. That then gets a note of its secrets."""
        renderer = self._renderer if is_rendered and planned else None
        looked_up = renderer.occasion.view.secrets_read if renderer and renderer.occasion else []
        untraced = [each for each in stored if each is not planned and dig(each.release, OWN_KEY, TRACES) is None]
        for contents in (each for each in untraced if dig(each.release, OWN_KEY, PATHS) is None):
            self._presume_secret_what_leaves(contents, planned)
        for contents in dict.fromkeys([*stored, *([planned] if planned else [])]):
            self.study(contents, looked_up, is_traced=bool(renderer) and contents is planned)
        if not (renderer and planned):
            return
        found = self._trace(renderer, planned, bool(looked_up))
        self.secrets.follow(found)
        self.has_secrets |= bool(found or renderer.vaulted_files)
        # What the chart's own Secrets hold, a later task finds there.
        own = {text for body in planned.bodies for text in texts_of_secret(body)}
        self.note_in(planned.release, {*self._texts, *self.secrets.texts.hidden_in_fields()} - own, found)
        self.secrets.learn(planned.release[OWN_KEY][TEXTS])
        for contents in untraced:
            self.secrets.follow(self._trace_earlier(renderer, contents))

    def _is_secret(self, path: Path, value: Any) -> bool:
        holder: Any = value
        for segment in reversed(path):
            holder = [None] * segment + [holder] if isinstance(segment, int) else {segment: holder}
        return named_as_a_secret(path) or path in self.declared_paths({"chart": {}, "config": holder})

    def _presume_secret_what_leaves(self, stored: Contents, planned: Contents | None) -> None:
        """Helm's own record does not say which values came encrypted, and the input can no longer say it."""
        old, new = stored.release.get("config") or {}, (planned and planned.release.get("config")) or {}
        public = Public(stored.bodies, stored.release["chart"].get("values"), old)
        texts = ((path, leaf) for path, leaf in leaves(old) if isinstance(leaf, str) and len(leaf) >= SHORTEST_DISTINCT)
        kept = {scalar_text(leaf) for _path, leaf in leaves(new)}
        leaving = [p for p, text in texts if value_at(new, p) is ABSENT and text not in kept and not public.has(text)]
        self.declare(old, leaving)

    def _stand_ins(self, contents: Contents) -> _StandIns:
        release, found = contents.release, {}
        config, declared = release.get("config") or {}, set(self.declared_paths(release))
        public, values = Public(contents.bodies, release["chart"].get("values"), config), all_values(release)
        for path, leaf in leaves(values):
            shown = None
            if path in declared:
                shown = MASK
            elif value_at(config, path) is not ABSENT:
                is_suspect = looks_secret(config, path, leaf) and not public.has(leaf)
                shown = MASK if is_suspect else self.secrets.texts.shown(name_at(values, path), leaf)
            if shown and (other := _stand_in_where_masked(leaf, shown)) != leaf:
                found[path, text_of(leaf)] = other
        return found

    def _trace(self, renderer: Renderer, planned: Contents, looks_up_secrets: bool) -> list[Trace]:
        stand_ins = self._stand_ins(planned)
        if not (stand_ins or looks_up_secrets or renderer.vaulted_files):
            return []
        with suppress(KubeplanError):
            return traces(_shown_parts(planned), _shown_parts(_render(renderer, stand_ins)))
        files = (data for path, data in renderer.chart.files.items() if path not in renderer.vaulted_files)
        given = [leaf for path, leaf in leaves(planned.release.get("config")) if (path, text_of(leaf)) not in stand_ins]
        public = [*(data.decode(errors="replace") for data in files), *map(text_of, given)]
        return traces_beyond(_shown_parts(planned), "\n".join(public))

    def _trace_earlier(self, renderer: Renderer, stored: Contents) -> list[Trace]:
        """Of a revision whose record has no traces, as far as today's chart makes the same of its values."""
        if stand_ins := self._stand_ins(stored):
            how = renderer.how._replace(flags=("--reset-values",))
            earlier = replace(renderer, values=Values(stored.release.get("config") or {}), how=how, warnings=[])
            with suppress(KubeplanError):
                return traces(*(_shown_parts(_render(earlier, each, bool(each))) for each in ({}, stand_ins)))
        return []


def _given_secrets(secrets: Secrets, renderer: Renderer) -> Iterator[Path]:
    """The values that the controller found to be made of a secret. So were their earlier ones, then."""
    values = renderer.values
    for path, leaf in leaves(values.merged) if secrets.texts.reach_fields and values.merged else ():
        if secrets.texts.shown(name_at(values.merged, path), leaf) == MASK:
            yield path
    for assignment in values.assignments if secrets.texts.reach_fields else ():
        pairs = list(pairs_of(assignment)) if secrets.texts.shown("value", assignment.text) else []
        yield from (pair.path + path for pair in pairs for path, _leaf in leaves(pair.value))


def _render(renderer: Renderer, stand_ins: _StandIns, replaces_the_rest: bool = True) -> Contents:
    """As the task's own render went. The rest are the chart's vaulted files and the Secrets that it looks up."""
    if not renderer.occasion:
        raise AssertionError("the task has not rendered its chart")
    view, previous, install_as = renderer.occasion
    # A schema may demand more of a value than its shape.
    files = {path: data for path, data in renderer.chart.files.items() if not path.endswith("values.schema.json")}
    if (defaults := renderer.chart.data("values.yaml")) != (other := _replaced(defaults, stand_ins)):
        files["values.yaml"] = json.dumps(other, default=str).encode()
    for path in (path for path in renderer.vaulted_files if replaces_the_rest and path in files):
        files[path] = _stand_in_file(renderer.chart, path)
    overrides = [
        Assignment("--set-file", key_of("", path), other if isinstance(other, str) else text_of(other))
        for (path, text), other in stand_ins.items()
        if renderer.values.assignments and text_of(value_at(renderer.values.merged, path)) != text
    ]
    values = renderer.values._replace(
        merged=_replaced(renderer.values.merged, stand_ins), assignments=(*renderer.values.assignments, *overrides)
    )
    if previous:
        chart = {**previous["chart"], "values": _replaced(previous["chart"].get("values") or {}, stand_ins)}
        previous = {**previous, "chart": chart, "config": _replaced(previous.get("config") or {}, stand_ins)}
    twin = replace(renderer, chart=Chart(files), values=values, warnings=[])
    return Contents(twin.render(_StandInView(view) if replaces_the_rest else view, previous, install_as=install_as))


class _StandInView(ClusterView):
    def __init__(self, view: ClusterView) -> None:
        self._view = view

    def answer(self, target: str, accepted: str, blind: bool) -> Json:
        answer = self._view.answer(target, accepted, blind)
        if answer.get("kind") == "SecretList":
            return {**answer, "items": [{**item, "data": stand_in(item.get("data"))} for item in answer["items"]]}
        return {**answer, "data": stand_in(answer.get("data"))} if answer.get("kind") == "Secret" else answer


def _stand_in_file(chart: Chart, path: str) -> bytes:
    text, name = chart.files[path].decode(errors="replace"), path.rpartition("/")[2]
    if name == "values.yaml":
        return json.dumps(stand_in(chart.data(path)), default=str).encode()
    if "templates" not in path.split("/"):
        return stand_in(text).encode() if name != "Chart.yaml" else chart.files[path]
    # All that a vaulted template makes is then missing. Other templates need what a helper defines.
    parts = _ACTION.split(text) if name.startswith("_") else []
    return "".join(part if index % 2 else stand_in(part) for index, part in enumerate(parts)).encode()


def _stand_in_where_masked(leaf: Any, shown: str) -> Any:
    if shown == MASK:
        return stand_in(leaf)
    starts = [line.removesuffix(MASK) for line in shown.split("\n")]
    return "\n".join(start + stand_in(line[len(start) :]) for start, line in zip(starts, leaf.split("\n")))


def _replaced(values: Json, stand_ins: _StandIns) -> Json:
    copy: Json = clone(values)
    for path, leaf in list(leaves(values)):
        if (path, text_of(leaf)) in stand_ins:
            value_at(copy, path[:-1])[path[-1]] = stand_ins[path, text_of(leaf)]
    return copy


def _shown_parts(contents: Contents) -> list[Any]:
    """What a plan or a result can show of a release. A Secret's values are hidden whatever they derive from."""
    bodies = [without(b, "data", "stringData") if b.get("kind") == "Secret" else b for b in contents.bodies]
    return [*bodies, {"notes": dig(contents.release, "info", "notes")}]
