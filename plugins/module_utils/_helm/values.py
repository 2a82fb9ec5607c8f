"""A task's values: its files, then release_values, then set_values."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path, find, format_path, printable, value_at
from .._core.values import ABSENT, Json, clone
from .._manifests.files import not_found, read_unvaulted
from .._manifests.reader import check_value, decode, read_as_helm
from .._sources import sops
from .._sources.texts import is_blank

_ASSIGNMENT = re.compile(r"((?:[^=,\\]|\\.)+)=((?:[^,\\]|\\.)*)", re.S)
_EVERYTHING = ((None,),)


class ValuesFile(NamedTuple):
    """Plain JSON, so that the controller can send it to another host."""

    name: str
    text: str
    # The paths of what was encrypted, with None for any key or index.
    encrypted: Sequence[Sequence[Any]] = ()


class Assignment(NamedTuple):
    """One of helm's --set flags, which only helm can apply: it alone makes integers that are not floats."""

    flag: str
    text: str
    # With --set-file, `text` is the key alone.
    content: str | None = None


class Values(NamedTuple):
    merged: Json
    assignments: tuple[Assignment, ...] = ()
    # Where the values stand that came encrypted.
    sensitive: tuple[Path, ...] = ()
    # The names of the files that hold nothing at all.
    blank: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"values_files: {name} is empty, so it sets nothing." for name in self.blank)

    def texts(self) -> Iterator[Any]:
        """All that the task passed, as far as it can be told without helm."""
        yield from (leaf for _path, leaf in leaves(self.merged))
        for _flag, text, content in self.assignments:
            assigned = [value for _key, value in _ASSIGNMENT.findall(text)] + [text.partition("=")[2] or text]
            pieces = [piece for value in assigned for piece in (value, *re.split(r'[,{}\[\]"]', value))]
            yield from [content] if content is not None else pieces + [_unescaped(piece) for piece in pieces]


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def overlaid(lower: Json, upper: Json) -> Json:
    """Maps are merged, and anything else is replaced."""
    both = [key for key, value in upper.items() if isinstance(value, dict) and isinstance(lower.get(key), dict)]
    return {**lower, **upper, **{key: overlaid(lower[key], upper[key]) for key in both}}


def all_values(release: Json) -> Json:
    return overlaid(release["chart"].get("values") or {}, release.get("config") or {})


def files_named(params: Json) -> list[str]:
    """Every file that values come from."""
    assigned = [path for item in params["set_values"] or () for _key, path in _assigned_files(item)]
    return [*(params["values_files"] or ()), *assigned]


def opened(name: str, text: str, vaulted: bool, environ: Mapping[str, str]) -> ValuesFile:
    if not sops.is_encrypted(text):
        return ValuesFile(name, text, _EVERYTHING if vaulted else ())
    plain = sops.decrypt(name, text, environ)
    paths = [[None if segment == ANY else segment for segment in path] for paths in plain.paths for path in paths]
    return ValuesFile(name, plain.text, _EVERYTHING if vaulted or not paths else paths)


def read_task_values(params: Json, shipped: Mapping[str, Sequence[Any]], environ: Mapping[str, str]) -> Values:
    """A file that the controller has not `shipped` is on the host where the task runs."""

    def file_named(name: str) -> ValuesFile:
        if name in shipped:
            return ValuesFile(*shipped[name])
        if not os.path.exists(path := os.path.expanduser(name)):
            raise not_found("values_files", name, [os.getcwd()])
        return opened(name, decode(printable(name), read_unvaulted(path)), False, environ)

    merged: Json = {}
    sensitive: list[Path] = []
    files = [file_named(name) for name in params["values_files"] or ()]
    for file in files:
        for document in values_in(file.name, file.text):
            merged = overlaid(merged, document)
            patterns = [tuple(ANY if segment is None else segment for segment in path) for path in file.encrypted]
            sensitive += paths_under(document, patterns)
    check_value("release_values", params["release_values"])
    merged = overlaid(merged, params["release_values"] or {})
    for path in (path for path, leaf in leaves(merged) if sops.ciphertext_in(leaf) is not None):
        # Charts take further manifests among their values.
        if not any(sops.is_for_an_operator(value_at(merged, path[:depth])) for depth in range(len(path))):
            raise KubeplanError(
                f"The value {format_path(path)} is still encrypted. List its SOPS file in values_files."
            )

    assignments = []
    for item in params["set_values"] or ():
        if item["value_type"] == "raw":
            assignments.append(Assignment("--set", _unquoted(item["value"])))
        elif item["value_type"] != "file":
            assignments.append(Assignment(f"--set-{item['value_type']}", item["value"]))
        for key, name in _assigned_files(item):
            file = file_named(name)
            assignments.append(Assignment("--set-file", key, file.text))
            sensitive += [_path_of(key)] if file.encrypted else []
    blank = [printable(file.name) for file in files if is_blank(file.text)]
    return Values(merged, tuple(assignments), tuple(sensitive), tuple(blank))


def values_in(name: str, text: str) -> list[Json]:
    documents = [found for found in read_as_helm(printable(name), text) if found is not None]
    if not all(isinstance(document, dict) for document in documents):
        raise KubeplanError(f"{printable(name)}: a values file holds a map, such as replicas: 2.")
    return documents


def paths_under(values: Json, patterns: Sequence[Path]) -> list[Path]:
    """The path of each leaf that a pattern names or holds."""
    if not patterns:
        return []
    copy = clone(values)
    for holder, key in [place for pattern in patterns for place in find(copy, pattern)]:
        holder[key] = _ticked(holder[key])
    return [path for path, leaf in leaves(copy) if leaf is ABSENT]


def _ticked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _ticked(item) for key, item in value.items()}
    return list(map(_ticked, value)) if isinstance(value, list) else ABSENT


def _unquoted(text: str) -> str:
    """kubernetes.core reads it as a shell would, so that playbooks have `labels."example\\.com/team"=shop`."""
    with suppress(ValueError):
        if re.search(r"""["']|\\\\""", text) and len(words := shlex.split(text)) == 1:
            return words[0]
    return text


def _assigned_files(item: Json) -> list[tuple[str, str]]:
    if item["value_type"] != "file":
        return []
    if not (pairs := _ASSIGNMENT.findall(item["value"])):
        raise KubeplanError("set_values: with value_type file, a value reads key=path.")
    return [(key, _unescaped(path)) for key, path in pairs]


def _path_of(key: str) -> Path:
    return tuple(
        int(index) if index else _unescaped(name) for index, name in re.findall(r"\[(\d+)\]|((?:[^.\[\\]|\\.)+)", key)
    )


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
