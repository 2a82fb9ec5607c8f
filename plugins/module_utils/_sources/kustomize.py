"""Builds a kustomization, whose files may be vaulted or SOPS-encrypted."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path, printable, scalar_text
from .._core.sensitive import Hidden, Secrets
from .._manifests.documents import SourceText, read_documents
from .._manifests.files import KUSTOMIZATION_NAMES, VAULT_HEADER, is_folder, read_file
from .._manifests.reader import decode, read_values
from . import sops
from .mirror import mirror
from .programs import find_program, run_program
from .texts import is_blank

# The keys that name files, in lower case, since kustomize takes any. A plugin's configuration can name more.
_RESOURCE_KEYS = {"resources", "bases", "components"}
_PLUGIN_KEYS = {"generators", "transformers", "validators"}
_FILE_KEYS = {"crds", "configurations", "patchesstrategicmerge", "patches", "path", "paths", "files", "envs", "env"}
# Where kustomize's errors quote their input.
_QUOTES = re.compile(
    r"(?<=with config: )`.*`(?=:)|(?<=\[patch: ).*|(?<=literal sources )\[.*\]|(?<=invalid literal source ).*(?=, exp)"
    r"|(?<=: line )\[.*|(?<=node contents:).*|(?<=unknown anchor )'.*?'|(?<=in object )\{.*\}|(?<=://)[^/\s]+(?=@)",
    re.S,
)


def build(folder: str, environ: Mapping[str, str], read: Callable[[str], bytes]) -> list[SourceText]:
    """The output, and then any resource file that is blank. `read` decrypts a vaulted file."""
    shown = printable(folder)
    if not any(os.path.lexists(os.path.join(folder, name)) for name in KUSTOMIZATION_NAMES):
        raise KubeplanError(f"kustomize: {shown} is no folder with a kustomization.yaml. Give plain manifests as src.")
    program = find_program(["kustomize", "kubectl"], environ, f"build {shown}")
    verb = "kustomize" if os.path.basename(program) == "kubectl" else "build"
    tree = _Tree(environ, read)
    tree.add_folder(root := os.path.realpath(folder))
    with mirror(tree.files, tree.decrypted, tree.links) if tree.decrypted else nullcontext("") as top:
        done = run_program([program, verb, top + root], environ)
    if done.status:
        said = tree.scrubbed(re.sub(r"(?m)^# Warning: .*", "", done.stderr.replace(top, "")))
        raise KubeplanError(f"kustomize: {shown} cannot be built: {done._replace(stderr=said).complaint()}")
    text = decode(shown, done.stdout) or "# no objects"
    return [SourceText(f"{folder} (built)", text, tree.sensitive_paths(text)), *(SourceText(f, "") for f in tree.blank)]


class _Tree:
    """The local files that a kustomization names, by their real paths."""

    def __init__(self, environ: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self._environ = environ
        self._read = read
        self._folders: set[str] = set()
        self._sealed_values: list[tuple[str, Any]] = []
        self.files: dict[str, bytes] = {}
        self.decrypted: set[str] = set()
        self.links: dict[str, str] = {}
        self.blank: list[str] = []

    def add_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders.add(folder)
            for name in KUSTOMIZATION_NAMES:
                self._add(folder, "transformers", name)

    def _add(self, folder: str, key: str, value: Any) -> None:
        if isinstance(value, (dict, list)):
            for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
                self._add(folder, inner.lower(), item)
        elif isinstance(value, str) and key in _PLUGIN_KEYS and "\n" in value:
            self._add(folder, "", _documents(value))
        elif isinstance(value, str) and key in _RESOURCE_KEYS | _PLUGIN_KEYS | _FILE_KEYS:
            self._add_path(folder, key, value.rpartition("=")[2] if key == "files" else value)

    def _add_path(self, folder: str, key: str, name: str) -> None:
        path = os.path.normpath(os.path.join(folder, name))
        # What is missing is a URL, an inline patch, or a fault that kustomize will name.
        if os.path.isabs(name) or not os.path.lexists(path):
            return
        real = os.path.realpath(path)
        if real != path:
            self.links[path] = real
        if is_folder(path):
            if key not in _FILE_KEYS:
                self.add_folder(real)
        elif real not in self.files:
            self.files[real] = self._opened(real)
            text = self.files[real].decode(errors="replace")
            if key in _PLUGIN_KEYS:
                self._add(folder, "", _documents(text))
            elif key in _RESOURCE_KEYS and is_blank(text):
                self.blank.append(path)

    def _opened(self, path: str) -> bytes:
        stored = data = read_file(path)
        if stored.startswith(VAULT_HEADER):
            data = self._read(path)
        if sops.needs_decrypting(text := data.decode(errors="replace")):
            opened = sops.decrypt(path, text, self._environ)
            data = opened.data
            self._sealed_values += opened.named_values
        if data is not stored:
            self.decrypted.add(path)
        return data

    def _secrets(self) -> Secrets:
        secrets = Secrets()
        secrets.learn([value for _key, value in self._sealed_values])
        return secrets

    def scrubbed(self, message: str) -> str:
        secrets = self._secrets()
        texts = (SourceText(path, data.decode(errors="replace")) for path, data in self.files.items())
        for document in read_documents(texts, []):
            secrets.learn_from(document.body)
        return secrets.scrub(_QUOTES.sub("...", message))

    def sensitive_paths(self, output: str) -> list[list[Path]]:
        """Where the encrypted values ended up. One too short to be told from chance counts only under its own key."""
        secrets, named = self._secrets(), {(key, scalar_text(value).strip()) for key, value in self._sealed_values}

        def places(value: Any, path: Path, key: str) -> Iterator[Path]:
            if isinstance(value, dict):
                yield from (place for name, item in value.items() for place in places(item, (*path, name), name))
            elif isinstance(value, list):
                yield from (place for item in value for place in places(item, (*path, ANY), key))
            elif isinstance(value, Hidden) or {(k, scalar_text(value).strip()) for k in (key, "")} & named:
                yield path

        documents = _documents(output) if named else []
        return [list(dict.fromkeys(places(secrets.learn_and_hide(document or {}), (), ""))) for document in documents]


def _documents(text: str) -> list[Any]:
    with suppress(KubeplanError):
        return read_values("", text, last_key_wins=True)
    return []
