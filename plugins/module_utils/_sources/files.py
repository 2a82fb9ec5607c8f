"""`src` and `kustomize`, read on the machine that has the files: the controller, or the host where the task runs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json, dig
from .._manifests.documents import SourceText
from .._manifests.files import KUSTOMIZATION_NAMES, VAULT_HEADER, find_files, is_folder, not_found, read_unvaulted
from .._manifests.reader import decode, read_values
from . import kustomize, sops
from .source import Input
from .texts import Texts, wholly_sensitive

# Flux's Kustomization is a manifest, and often stands in a file of the same name.
_MANIFEST_SIGN = re.compile(r"""apiVersion["']?: *["']?(?!kustomize\.config\.k8s\.io)\w""")


def listed_paths(value: Any, option: str) -> dict[str, str]:
    """An option's paths, each under the name that messages give it."""
    paths = {f"{option}[{at}]": path for at, path in enumerate(value)} if isinstance(value, list) else {option: value}
    for name, path in paths.items():
        if not (isinstance(path, str) and path.strip()):
            raise KubeplanError(f"{name} must be a path, and not an empty one. Give a manifest as definition.")
        if "\n" in path.strip() or "\0" in path:
            raise KubeplanError(f"{name} takes the names of files, not their content. Give the text as definition.")
    return {name: path.rstrip("\n") for name, path in paths.items()}


def file_options(params: Json) -> dict[str, str]:
    given = (option for option in ("src", "kustomize") if params[option] is not None)
    return {name: path for option in given for name, path in listed_paths(params[option], option).items()}


def needs_only_names(params: Json) -> bool:
    return params["state"] in ("absent", "released")


def is_vaulted(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(VAULT_HEADER)) == VAULT_HEADER
    except OSError:
        # With become, the module may still be able to read it.
        return False


class Machine(NamedTuple):
    folders: Sequence[str]
    environ: Mapping[str, str]
    # A task that only deletes or releases objects needs no key, unless their names are encrypted too.
    only_names: bool = False
    read_file: Callable[[str], bytes] = read_unvaulted

    def load(self, option: str, path: str) -> list[SourceText]:
        """The plain texts for one of `file_options`; none if this machine has nothing of that name."""
        if option == "kustomize":
            return self._build(path)
        files = find_files(path, self.folders)
        texts = [SourceText(file, decode(printable(file), self.read_file(file))) for file in files]
        for text in texts:
            if os.path.basename(text.name) in KUSTOMIZATION_NAMES and not _MANIFEST_SIGN.search(text.text):
                folder = printable(os.path.dirname(text.name))
                raise KubeplanError(f"{option}: {folder} holds a kustomization. Build it with the option kustomize.")
        opened = map(self.decrypted, texts)
        return [wholly_sensitive(text) if is_vaulted(text.name) else text for text in opened]

    def decrypted(self, source: SourceText) -> SourceText:
        if not sops.needs_decrypting(source.text):
            # kubectl ends a file's last line, which gives a last block of text its newline.
            return source if source.text.endswith("\n") else SourceText(source.name, f"{source.text}\n")
        sealed = read_values(printable(source.name), source.text)
        names = [dig(document, key) for document in sealed for key in ("apiVersion", "kind", "metadata", "items")]
        if self.only_names and sops.ciphertext_in(names) is None:
            return source
        opened = sops.decrypt(source.name, source.text, self.environ)
        plain = SourceText(source.name, opened.text, opened.paths)
        return wholly_sensitive(plain) if opened.is_whole else plain

    def _build(self, path: str) -> list[SourceText]:
        candidates = (os.path.join(folder, os.path.expanduser(path)) for folder in self.folders)
        if not (found := next(filter(os.path.lexists, candidates), None)):
            return []
        if not is_folder(found) and os.path.basename(found) in KUSTOMIZATION_NAMES:
            found = os.path.dirname(found)
        return kustomize.build(os.path.normpath(found), self.environ, self.read_file)


class Files(NamedTuple):
    machine: Machine
    paths: Mapping[str, str]

    def read(self) -> Input:
        texts: list[SourceText] = []
        errors: list[KubeplanError] = []
        for option, path in self.paths.items():
            try:
                if not (found := self.machine.load(option, path)):
                    raise not_found(option, path, self.machine.folders)
                texts += found
            except KubeplanError as error:
                errors.append(error)
        return Texts(texts, errors).read()
