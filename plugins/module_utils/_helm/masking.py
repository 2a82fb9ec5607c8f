"""Tells a task's `Secrets` which of a release's values are secret, and hides them in its status."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from .._core.objects import ref_of
from .._core.paths import Path, scalar_text, value_at
from .._core.secret_names import has_the_form_of_a_secret, may_name_a_secret, names_a_group_of_secrets
from .._core.secret_texts import Reach
from .._core.sensitive import MASK, Hidden, Secrets, has_hidden, readings, secret_values
from .._core.spellings import SHORTEST_DISTINCT, Index, spellings_of
from .._core.stand_ins import Trace, field_name, text_of
from .._core.values import ABSENT, Json, canonical, clone, dig
from .chart import Chart
from .contents import Contents
from .history import OWN_KEY
from .values import Values, all_values, leaves, paths_under

_LONGEST_FOLLOWED = 8192
_NAMING_FIELDS = frozenset({"name", "namespace", "secretName", "serviceAccountName", "image", "kind"})
_QUOTED = re.compile(r"""(?<=['"`])[^'"`\n]{3,}(?=['"`])""")
# Under our key in a record, for later tasks: what only the task that made the revision could know to be secret.
PATHS, TEXTS, TRACES = "sensitive_values", "sensitive_texts", "sensitive_traces"


class ReleaseSecrets:
    def __init__(self, secrets: Secrets, sensitive_values: Sequence[Path] = ()) -> None:
        self.secrets = secrets
        self._sensitive_values = [reading for path in sensitive_values for reading in readings(path)]
        self._declared: set[tuple[Path, str]] = set()
        self._in_secrets: list[str] = []
        self.has_secrets = False

    def study(self, contents: Contents, looked_up: Iterable[Json] = (), is_traced: bool = False) -> None:
        """Learns a revision's secrets. `is_traced` says that it is a new one, whose traces are still to come."""
        release, secrets = contents.release, self.secrets
        bodies = [body for body in contents.bodies if _is_named(body)]
        config, values = release.get("config") or {}, all_values(release)
        public = Public(bodies, release["chart"].get("values"), config)
        stored = [text for body in (*bodies, *looked_up) for text in texts_of_secret(body)]
        self._in_secrets += stored
        by_path = {path: value_at(values, path) for path in self.declared_paths(release)}
        self._declared |= {(path, scalar_text(value)) for path, value in by_path.items()}
        declared = [*by_path.values(), *(dig(release, OWN_KEY, TEXTS) or ())]
        suspected = [leaf for path, leaf in leaves(config) if looks_secret(config, path, leaf)]
        whole = [text for text in stored if SHORTEST_DISTINCT <= len(text) <= _LONGEST_FOLLOWED]
        secrets.learn(list(filter(_can_be_secret, declared)))
        secrets.learn([value for value in suspected if not public.has(value)])
        # The lines of a Secret's configuration file are not secret one by one.
        for text in (text for text in whole if not public.has(text)):
            secrets.learn(text, Reach.FIELDS_IF_TELLING if "\n" in text.strip() else Reach.FIELDS)
        secrets.follow(dig(release, OWN_KEY, TRACES) or ())
        for leaf in (*(leaf for _path, leaf in leaves(config) if self._is_in_a_secret(leaf)), *stored):
            if not public.has(leaf):
                secrets.texts.add_word(scalar_text(leaf))
        all_known = is_traced or dig(release, OWN_KEY, TRACES) is not None
        for body in bodies:
            # Whether its kind has namespaces is not known here.
            written = ref_of(body)
            for ref in {written, written._replace(namespace=written.namespace or release.get("namespace", ""))}:
                secrets.declare(ref, body, all_known=all_known)
        is_hidden = (has_hidden(secrets.hide(body)) for body in bodies)
        is_known = (secrets.texts.shown(name_at(config, path), leaf) for path, leaf in leaves(config))
        self.has_secrets |= bool(stored or declared or suspected) or any(is_known) or any(is_hidden)

    def hidden_values(self, release: Json, values: Json) -> Json:
        """The values with each secret one wrapped in Hidden."""
        copy: Json = clone(values)
        declared = set(self.declared_paths(release))
        for path, leaf in list(leaves(values)):
            text = text_of(leaf) if _can_be_secret(leaf) else ""
            if path in declared or self._is_in_a_secret(leaf) or looks_secret(values, path, leaf):
                shown: str | None = MASK
            else:
                shown = self.secrets.texts.shown(name_at(values, path), leaf)
            if shown or (len(text) > 3 and self.scrub(text) != text):
                value_at(copy, path[:-1])[path[-1]] = Hidden(leaf, shown or MASK)
        return copy

    def declared_paths(self, release: Json) -> list[Path]:
        """Of the values that came encrypted or that a task called sensitive, in this run or in the release's own."""
        stored = [tuple(path) for path in dig(release, OWN_KEY, PATHS) or ()]
        values = all_values(release)
        # One that is reused from an earlier revision is as secret as it was there.
        reused = [path for path, text in self._declared if scalar_text(value_at(values, path)) == text]
        return paths_under(values, [*self._sensitive_values, *stored, *reused])

    def declare(self, values: Json, paths: Iterable[Path]) -> None:
        """Has these of the values count as encrypted, in each revision that has them."""
        self._declared |= {(path, scalar_text(value_at(values, path))) for path in paths}

    def note_in(self, release: Json, texts: Iterable[str], traces: Iterable[Trace]) -> None:
        """A record gains no secret by this: only those of the texts are noted that it holds anyway."""
        index = Index()
        for text in texts:
            index.add(text, spellings_of(text))
        hooks = [hook["manifest"] for hook in release.get("hooks") or ()]
        rendered = [release.get("manifest") or "", *hooks, dig(release, "info", "notes") or ""]
        held = {text for _spelling, text in index.found_in("\n".join([*rendered, canonical(release.get("config"))]))}
        known = {PATHS: self.declared_paths(release), TEXTS: sorted(held), TRACES: list(map(list, traces))}
        release[OWN_KEY] = {**release[OWN_KEY], **known}

    def scrub(self, text: str) -> str:
        return self.secrets.scrub(text)

    def _is_in_a_secret(self, leaf: Any) -> bool:
        text = scalar_text(leaf)
        return _can_be_secret(leaf) and any(text in s if len(text) > 3 else text == s for s in self._in_secrets)


def scrub_helm_output(text: str, values: Values, earlier_values: list[Json | None], chart: Chart) -> str:
    """A render that failed does not tell which values are secret, so none is shown."""
    if not text:
        return text
    given = [*values.texts(), *(leaf for _path, leaf in leaves(earlier_values))]
    names = "\n".join([*chart.files, str(chart.data("Chart.yaml").get("name"))])
    texts = {value for value in map(scalar_text, filter(_can_be_secret, given)) if value not in names}
    secrets = Secrets()
    secrets.learn(sorted(texts))
    # A parser quotes the piece of a value at which it stopped.
    return _QUOTED.sub(
        lambda piece: MASK if any(piece[0].removesuffix("...") in t for t in texts) else piece[0], secrets.scrub(text)
    )


class Public:
    """What the chart itself brings, or what names an object or an image, is no secret."""

    def __init__(self, bodies: list[Json], defaults: Json | None, given: Json) -> None:
        others = [body for body in bodies if body.get("kind") != "Secret"] + [body.get("metadata") for body in bodies]
        self._names = "\n".join({str(leaf) for path, leaf in leaves(others) if path[-1] in _NAMING_FIELDS})
        # With reuse_values, helm stores what was given earlier among the defaults.
        self._defaults = {scalar_text(leaf) for path, leaf in leaves(defaults) if value_at(given, path) is ABSENT}

    def has(self, value: Any) -> bool:
        """Also in base64, since whoever learns that form learns the plain one."""
        texts = [scalar_text(value)]
        with suppress(ValueError):
            texts.append(base64.b64decode(texts[0], validate=True).decode())
        return any(each in self._defaults or (len(each) > 3 and each in self._names) for each in texts)


def looks_secret(values: Json, path: Path, leaf: Any) -> bool:
    if not _can_be_secret(leaf):
        return False
    name = name_at(values, path)
    return named_as_a_secret((*path[:-1], name) if name != "value" else path) or has_the_form_of_a_secret(str(leaf))


def named_as_a_secret(path: Path) -> bool:
    names = [segment for segment in path if isinstance(segment, str)] or [""]
    name = names[-2] if names[-1] == "value" and len(names) > 1 else names[-1]
    is_a_reference = re.search(r"(?i)(?:name|namespace|path|type|^key|^existing.*)$", name)
    return may_name_a_secret(name) or (any(map(names_a_group_of_secrets, names[:-1])) and not is_a_reference)


def name_at(values: Json, path: Path) -> str:
    depth = max(at for at, segment in enumerate(path) if isinstance(segment, str))
    return field_name(value_at(values, path[:depth]), path[depth])


def _can_be_secret(value: Any) -> bool:
    return value not in (None, "") and not isinstance(value, bool)


def _is_named(body: Json) -> bool:
    if not (isinstance(body.get("apiVersion"), str) and "kind" in body and isinstance(body.get("metadata"), dict)):
        return False
    return all(isinstance(part, str) for part in ref_of(body))


def texts_of_secret(body: Json) -> list[str]:
    # A chart may expect its user to encode the value.
    encoded = leaves(body.get("data") or {}) if body.get("kind") == "Secret" else ()
    return [*(text for _key, text in secret_values(body)), *(scalar_text(leaf) for _path, leaf in encoded if leaf)]
