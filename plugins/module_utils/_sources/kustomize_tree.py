"""The local files that a kustomization names, decrypted, and the secrets among their values."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import printable, scalar_text
from .._core.stand_ins import Trace, line_start, stand_in
from .._manifests.files import KUSTOMIZATION_NAMES, VAULT_HEADER, is_folder, read_file
from .._manifests.reader import read_values
from . import sops
from .texts import is_blank

# The keys that name files, in lower case, since kustomize takes any. A plugin's configuration can name more.
_RESOURCE_KEYS = {"resources", "bases", "components"}
_PLUGIN_KEYS = {"generators", "transformers", "validators"}
_GENERATOR_KEYS = {"files", "envs", "env"}
_FILE_KEYS = {"crds", "configurations", "patchesstrategicmerge", "patches", "path", "paths", *_GENERATOR_KEYS}
_FILE_KEYS |= {"valuesfile", "additionalvaluesfiles"}
# With these, kustomize can make something else of a value than a copy.
_TRANSFORMING_KEYS = {"replacements", "delimiter", "helmcharts"}


class Tree:
    """Files are known by their real paths."""

    def __init__(self, folder: str, environ: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self._environ = environ
        self._read = read
        self._visited: set[tuple[str, str | None]] = set()
        # Those that a generator takes whole, and so must keep their layout.
        self._embedded: set[str] = set()
        self.root = os.path.realpath(folder)
        self.files: dict[str, bytes] = {}
        self.decrypted: set[str] = set()
        self.links: dict[str, str] = {}
        self.blank: list[str] = []
        # Each with its key, which is empty for a whole file.
        self.secret_values: list[tuple[str, Any]] = []
        self.secret_lines: list[Trace] = []
        self.has_binary_secret = self.has_charts = self.transforms_values = False
        self._add_folder(self.root, None)

    def add_file(self, path: str) -> bool:
        """Whether it is new."""
        known = len(self.files) + len(self.links)
        if os.path.isfile(path):
            self._add_path(os.path.dirname(path), "path", os.path.basename(path), None)
        return len(self.files) + len(self.links) > known

    def with_stand_ins(self) -> dict[str, bytes]:
        secret = {scalar_text(value) for _key, value in self.secret_values}

        def replaced(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: replaced(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(replaced, value))
            return stand_in(value) if scalar_text(value) in secret else value

        files = dict(self.files)
        for path in self.decrypted - self._embedded:
            documents = documents_in(text := files[path].decode(errors="replace"))
            if documents and all(isinstance(document, (dict, list)) for document in documents):
                files[path] = "\n---\n".join(json.dumps(replaced(document)) for document in documents).encode()
            else:
                files[path] = sops.ASSIGNMENT.sub(lambda line: f"{line[1]}={replaced(line[2])}", text).encode()
        return files

    def public_text(self) -> str:
        return "\n".join(data.decode(errors="replace") for p, data in self.files.items() if p not in self.decrypted)

    def _add_folder(self, folder: str, plugins_of: str | None) -> None:
        """A folder's resources can be plugins, whose paths start from the kustomization that they are `plugins_of`."""
        if (folder, plugins_of) in self._visited:
            return
        self._visited.add((folder, plugins_of))
        for name in KUSTOMIZATION_NAMES:
            if text := self._add_path(folder, "kustomization", name, None):
                for document in (document for document in documents_in(text) if isinstance(document, dict)):
                    self._add(folder, "", document, plugins_of)
                    self._add_charts(folder, {key.lower(): value for key, value in document.items()})

    def _add(self, folder: str, key: str, value: Any, plugins_of: str | None) -> None:
        self.transforms_values |= key in _TRANSFORMING_KEYS
        if isinstance(value, (dict, list)):
            for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
                known = len(self.blank)
                self._add(folder, inner.lower(), item, plugins_of)
                if key == "secretgenerator" and self.blank[known:]:
                    raise _blank_secret(self.blank[known])
        elif isinstance(value, str) and key in _PLUGIN_KEYS and "\n" in value:
            self._add(folder, "", documents_in(value), None)
        elif isinstance(value, str) and key in _RESOURCE_KEYS | _PLUGIN_KEYS | _FILE_KEYS:
            plugins_of = folder if key in _PLUGIN_KEYS else plugins_of if key in _RESOURCE_KEYS else None
            text = self._add_path(folder, key, value.rpartition("=")[2] if key == "files" else value, plugins_of)
            if text and plugins_of:
                self._add(plugins_of, "", documents_in(text), None)

    def _add_path(self, folder: str, key: str, name: str, plugins_of: str | None) -> str | None:
        """Returns the text of a file."""
        path = os.path.normpath(os.path.join(folder, name))
        # What is missing is a URL, an inline patch, or a fault that kustomize will name.
        if os.path.isabs(name) or not os.path.lexists(path):
            return None
        real = os.path.realpath(path)
        if real != path:
            self.links[path] = real
        if is_folder(path):
            if key in _RESOURCE_KEYS | _PLUGIN_KEYS:
                self._add_folder(real, plugins_of)
            return None
        if real not in self.files:
            self.files[real] = self._opened(real, key)
        text = self.files[real].decode(errors="replace")
        if key == "files":
            self._embedded.add(real)
        if key not in ("kustomization", "chart") and is_blank(text):
            self.blank.append(path)
        return text

    def _add_charts(self, folder: str, kustomization: dict[str, Any]) -> None:
        charts, settings = kustomization.get("helmcharts"), kustomization.get("helmglobals")
        if not (charts and isinstance(charts, list)):
            return
        self.has_charts = True
        home = os.path.join(folder, str((isinstance(settings, dict) and settings.get("chartHome")) or "charts"))
        for chart in (chart for chart in charts if isinstance(chart, dict)):
            for name in (f"{chart.get('name')}", f"{chart.get('name')}-{chart.get('version')}"):
                for inside, file in _files_under(os.path.join(home, name)):
                    self._add_path(inside, "chart", file, None)

    def _opened(self, path: str, key: str) -> bytes:
        stored = data = read_file(path)
        is_vaulted = stored.startswith(VAULT_HEADER)
        if is_vaulted:
            data = self._read(path)
        if sops.needs_decrypting(text := data.decode(errors="replace")):
            opened = sops.decrypt(path, text, self._environ)
            data, is_vaulted = opened.data, is_vaulted or opened.is_whole
            self.secret_values += () if is_vaulted else opened.named_values
            public = set(map(str.strip, text.splitlines()))
            lines = {line.strip() for line in opened.text.splitlines()} - public if key == "files" else ()
            self.secret_lines += [Trace(line, "line", _start_if_in(line, text)) for line in sorted(lines) if line]
        if is_vaulted:
            self.has_binary_secret |= "\ufffd" in (text := data.decode(errors="replace"))
            self.secret_values += _all_values(text, key)
        if data is not stored:
            self.decrypted.add(path)
        return data


def _all_values(text: str, key: str) -> list[tuple[str, Any]]:
    """Those of a file that is encrypted as a whole."""
    if key in ("env", "envs"):
        return sops.ASSIGNMENT.findall(text)
    documents = documents_in(text)
    if key == "kustomization":
        return list(_given_in_place(documents, ""))
    if key == "files" or not documents or not all(isinstance(document, (dict, list)) for document in documents):
        return [("", text)]
    return list(sops.values_of(documents))


def _given_in_place(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    """The values that a kustomization holds itself."""
    if key == "valuesinline":
        yield from sops.values_of(value)
    elif isinstance(value, (dict, list)):
        for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _given_in_place(item, inner.lower())
    elif key == "literals":
        name, _sign, literal = str(value).partition("=")
        yield name, literal.strip("\"'")
    elif key in ("patch", "patchesstrategicmerge"):
        documents = [document for document in documents_in(str(value)) if isinstance(document, (dict, list))]
        yield from (pair for pair in sops.values_of(documents) if pair[0] not in ("op", "path"))


def _start_if_in(line: str, encrypted: str) -> str:
    return line_start(line) if line_start(line) in encrypted else ""


def _files_under(folder: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for inside, folders, files in os.walk(folder, followlinks=True):
        if os.path.realpath(inside) in seen:
            folders.clear()
            continue
        seen.add(os.path.realpath(inside))
        yield from ((inside, file) for file in files)


def _blank_secret(path: str) -> KubeplanError:
    return KubeplanError(
        f"kustomize: {printable(path)} holds nothing at all, as when whatever writes it has failed, and would empty "
        "a Secret. If that is meant, take the file out of secretGenerator, or give its key under literals."
    )


def documents_in(text: str) -> list[Any]:
    with suppress(KubeplanError):
        return read_values("", text, last_key_wins=True)
    return []
