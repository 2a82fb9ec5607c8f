"""Tells which of a release's values are secret, and keeps them out of its status, its notes and helm's own words."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from .._core.paths import Path, scalar_text, value_at
from .._core.sensitive import MASK, Hidden, Secrets, has_hidden
from .._core.values import ABSENT, Json, clone, dig
from .chart import Chart
from .contents import Contents
from .history import OWN_KEY
from .values import Values, all_values, leaves, paths_under

# From this length on, Secrets finds a value within any text.
_DISTINCT = 6
_LONGEST_FOLLOWED = 8192
_SECRET_NAME = re.compile(
    r"(?!existing).*(pass(word|wd|phrase)?|pwd|secret|token|credentials?|salt"
    r"|(api|access|private|secret|encryption|license|master|signing|ssh)[-_]?key)",
    re.I,
)
_SECRET_TEXT = re.compile(r"://[^/\s:]*:[^/\s]+@|PRIVATE KEY-----")
_NAMING_FIELDS = frozenset({"name", "namespace", "secretName", "serviceAccountName", "image", "kind"})
_QUOTED = re.compile(r"""(?<=['"`])[^'"`\n]{3,}(?=['"`])""")


class Masker:
    """Shows each release to `secrets`, so that the plan hides the same values wherever a chart has put them."""

    def __init__(self, secrets: Secrets, sensitive_values: Sequence[Path] = (), texts: Sequence[Any] = ()) -> None:
        self._secrets = secrets
        self._sensitive_values = tuple(sensitive_values)
        # Also knows values that merely stand somewhere in a Secret. Hiding those in other objects would hide too much.
        self._in_secrets = Secrets()
        self._short: set[str] = set()
        self._short_in_secrets: set[str] = set()
        self._declared: set[tuple[Path, str]] = set()
        self._secret_texts: list[str] = []
        self._given_texts = list(texts)
        self.has_secrets = False

    def study(self, contents: Contents, looked_up: Iterable[Json] = ()) -> None:
        release, bodies = contents.release, contents.bodies
        config = release.get("config") or {}
        public = _Public(bodies, release["chart"].get("values"), config)
        stored = [text for body in (*bodies, *looked_up) for text in _secret_texts(body)]
        for body in filter(lambda body: isinstance(body.get("metadata"), dict), bodies):
            if self._secrets.covers(body):
                self.has_secrets |= has_hidden(self._secrets.learn_and_hide(body))
        self._secret_texts += stored
        self._in_secrets.learn([text for text in stored if len(text) <= _LONGEST_FOLLOWED])
        values = all_values(release)
        by_path = {path: value_at(values, path) for path in self._declared_paths(release)}
        self._declared |= {(path, scalar_text(value)) for path, value in by_path.items()}
        declared = [*by_path.values(), *self._declared_texts(release)]
        suspected = [leaf for path, leaf in leaves(config) if _looks_secret(config, path, leaf)]
        self.has_secrets |= bool(stored or declared or suspected)
        whole = [text for text in stored if _DISTINCT <= len(text) <= _LONGEST_FOLLOWED]
        self._learn(declared + [value for value in suspected + whole if not public.has(scalar_text(value))])
        for _path, leaf in leaves(config):
            if self._is_in_a_secret(leaf) and not public.has(scalar_text(leaf)):
                self._in_secrets.learn(leaf)
        self._short_in_secrets |= {text for text in stored if len(text) < _DISTINCT and not public.has(text)}

    def _learn(self, values: Iterable[Any]) -> None:
        texts = {scalar_text(value) for value in values if value not in (None, "") and not isinstance(value, bool)}
        self._secrets.learn(sorted(texts))
        self._short |= {text for text in texts if len(text) < _DISTINCT}

    def short_secrets_in(self, body: Json) -> tuple[Path, ...]:
        """A value that is too short to be told within any text is found where it stands alone."""
        if not self._short:
            return ()
        texts = ((path, leaf) for path, leaf in leaves(body) if isinstance(leaf, str) and path[-1] != "name")
        # Within a text, a plain word or a very short value would be found all over.
        distinct = [short for short in self._short if len(short) > 3 and not short.isalpha()]
        return tuple(path for path, leaf in texts if leaf in self._short or _without_words(leaf, distinct) != leaf)

    def masked_object(self, body: Json) -> Json:
        copy: Json = clone(self._secrets.learn_and_mask(body))
        for path in self.short_secrets_in(copy):
            value_at(copy, path[:-1])[path[-1]] = MASK
        return copy

    def hidden_values(self, release: Json, values: Json) -> Json:
        """The values with each secret one wrapped in Hidden."""
        copy: Json = clone(values)
        declared = set(self._declared_paths(release))
        for path, leaf in list(leaves(values)):
            text = "" if isinstance(leaf, bool) or leaf is None else scalar_text(leaf)
            is_known = self._is_in_a_secret(leaf) or (len(text) > 3 and self.scrub(text) != text)
            if path in declared or is_known or _looks_secret(values, path, leaf):
                value_at(copy, path[:-1])[path[-1]] = Hidden(leaf)
        return copy

    def _declared_paths(self, release: Json) -> list[Path]:
        """Of the values that came encrypted or that a task called sensitive, in this run or in the release's own."""
        stored = [tuple(path) for path in dig(release, OWN_KEY, "sensitive_values") or ()]
        values = all_values(release)
        # One that is reused from an earlier revision is as secret as it was there.
        reused = [path for path, text in self._declared if scalar_text(value_at(values, path)) == text]
        return paths_under(values, [*self._sensitive_values, *stored, *reused])

    def _declared_texts(self, release: Json) -> list[Any]:
        return list(dict.fromkeys([*self._given_texts, *(dig(release, OWN_KEY, "sensitive_texts") or ())]))

    def note_in(self, release: Json) -> None:
        """Has a new record tell later tasks what only this one can know to be secret."""
        known = {"sensitive_values": self._declared_paths(release), "sensitive_texts": self._declared_texts(release)}
        release[OWN_KEY] = {**release[OWN_KEY], **known}

    def scrub(self, text: str) -> str:
        words = [short for short in self._short | self._short_in_secrets if len(short) > 2]
        return _without_words(self._in_secrets.scrub(self._secrets.scrub(text)), words)

    def _is_in_a_secret(self, leaf: Any) -> bool:
        text = scalar_text(leaf)
        if leaf in (None, "") or isinstance(leaf, bool):
            return False
        return any(text in stored if len(text) > 3 else text == stored for stored in self._secret_texts)


def scrub_helm_output(text: str, values: Values, earlier_values: list[Json | None], chart: Chart) -> str:
    """A render that failed does not tell which values are secret, so none is shown."""
    if not text:
        return text
    given = [*values.texts(), *(leaf for _path, leaf in leaves(earlier_values))]
    names = "\n".join([*chart.files, str(chart.data("Chart.yaml").get("name"))])
    texts = {scalar_text(value) for value in given if value not in (None, "") and not isinstance(value, bool)}
    texts = {value for value in texts if value not in names}
    secrets = Secrets()
    secrets.learn(sorted(texts))
    text = _without_words(secrets.scrub(text), [value for value in texts if 3 < len(value) < _DISTINCT])
    # A parser quotes the piece of a value at which it stopped.
    return _QUOTED.sub(lambda piece: MASK if any(piece[0].removesuffix("...") in t for t in texts) else piece[0], text)


class _Public:
    """What the chart itself brings, or what names an object or an image, is no secret."""

    def __init__(self, bodies: list[Json], defaults: Json | None, given: Json) -> None:
        others = [body for body in bodies if body.get("kind") != "Secret"] + [body.get("metadata") for body in bodies]
        self._names = "\n".join({str(leaf) for path, leaf in leaves(others) if path[-1] in _NAMING_FIELDS})
        # With reuse_values, helm stores what was given earlier among the defaults.
        self._defaults = {scalar_text(leaf) for path, leaf in leaves(defaults) if value_at(given, path) is ABSENT}

    def has(self, text: str) -> bool:
        """Also in base64, since whoever learns that form learns the plain one."""
        texts = [text]
        with suppress(ValueError):
            texts.append(base64.b64decode(text, validate=True).decode())
        return any(each in self._defaults or (len(each) >= _DISTINCT - 2 and each in self._names) for each in texts)


def _looks_secret(values: Json, path: Path, leaf: Any) -> bool:
    if leaf in (None, "") or isinstance(leaf, bool):
        return False
    # An item of an env list has its name beside its value.
    name = dig(value_at(values, path[:-1]), "name") or path[-2:][0] if path[-1] == "value" else path[-1]
    return bool(_SECRET_NAME.fullmatch(str(name)) or _SECRET_TEXT.search(str(leaf)))


def _secret_texts(body: Json) -> Iterator[str]:
    if body.get("kind") != "Secret":
        return
    yield from (scalar_text(leaf) for _path, leaf in leaves(body.get("stringData") or {}) if leaf)
    for _path, leaf in leaves(body.get("data") or {}):
        # A chart may expect its user to encode the value.
        yield from [scalar_text(leaf)] if leaf else []
        with suppress(ValueError, TypeError):
            yield base64.b64decode(leaf).decode()


def _without_words(text: str, words: Iterable[str]) -> str:
    for word in (word for word in words if word in text):
        # The user "admin" is no part of the key "admin-password".
        joined = "[A-Za-z0-9-]" if word.isalpha() else "[A-Za-z0-9]"
        text = re.sub(f"(?<!{joined}){re.escape(word)}(?!{joined})", MASK, text)
    return text
