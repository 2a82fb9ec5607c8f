"""Finds the manifest files that a file name, a folder or a glob stands for. What it cannot see into is an error."""

from __future__ import annotations

import glob
import os
import re
import stat
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .._core.errors import KubeplanError
from .._core.paths import printable
from .reader import check_size

SUFFIXES = (".yaml", ".yml", ".json")
KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
VAULT_HEADER = b"$ANSIBLE_VAULT;"

_PATH_LIKE = re.compile(r"[\w./*?\[\]~@+ -]{1,300}")


def is_url(src: str) -> bool:
    return src.lower().startswith(("http://", "https://", "ftp://"))


def find_files(src: str, folders: Sequence[str]) -> list[str]:
    """The files for `src` in the first of the folders that has any. Empty when none has it."""
    for folder in folders:
        path = os.path.join(folder, os.path.expanduser(src))
        matches = [path] if os.path.lexists(path) else _glob(os.path.expanduser(src), folder)
        if not matches:
            continue
        files = [file for match in matches for file in (_walk(match, set()) if is_folder(match) else [match])]
        if not files:
            raise KubeplanError(f"src: {printable(path)} holds no file that ends in {', '.join(SUFFIXES)}.")
        return list(dict.fromkeys(map(os.path.normpath, files)))
    return []


def _glob(pattern: str, folder: str) -> list[str]:
    def matching(part: str) -> list[str]:
        return sorted(glob.glob(os.path.join(glob.escape(folder), part), recursive=True))

    matches = matching(pattern) if "\0" not in pattern else []
    # glob passes over a broken link or an unreadable folder on its way, as if it were empty.
    for part in accumulate(pattern.split("/")[:-1], "{}/{}".format) if matches else ():
        for passed in filter(is_folder, matching(part)):
            _names_in(passed)
    return matches


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    if os.path.realpath(folder) in visited:
        return
    visited.add(os.path.realpath(folder))
    for name in _names_in(folder):
        path = os.path.join(folder, name)
        if is_folder(path):
            yield from _walk(path, visited)
        elif name.lower().endswith(SUFFIXES) or name in KUSTOMIZATION_NAMES:
            yield path


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise _unreadable(folder, error) from None


def is_folder(path: str) -> bool:
    """Unlike os.path.isdir, it raises when it cannot tell."""
    try:
        return stat.S_ISDIR(os.stat(path).st_mode)
    except OSError as error:
        raise _unreadable(path, error) from None


def read_file(path: str) -> bytes:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise KubeplanError(f"{printable(path)}: not a regular file.")
        check_size(printable(path), os.path.getsize(path))
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise _unreadable(path, error) from None


def read_unvaulted(path: str) -> bytes:
    if (data := read_file(path)).startswith(VAULT_HEADER):
        raise KubeplanError(f"{printable(path)}: only the controller can decrypt a vaulted file. Keep it there.")
    return data


def not_found(option: str, path: str, folders: Sequence[str]) -> KubeplanError:
    """Quotes the value only if it is plainly a path. People pass content, and passwords, where a path belongs."""
    expanded = os.path.expanduser(path) if _PATH_LIKE.fullmatch(path) else ""
    parent = os.path.dirname(expanded).rstrip("/")
    is_in_a_folder = parent and any(os.path.isdir(os.path.join(folder, parent)) for folder in folders)
    is_path = is_in_a_folder or expanded.lower().endswith((*SUFFIXES, ".j2", ".tgz"))
    what = path if is_path else "it (the value is not shown, in case it is content and no path)"
    searched = "" if os.path.isabs(expanded) else f" Searched in: {', '.join(folders)}."
    return KubeplanError(printable(f"{option}: could not find {what}.{searched} Check the path."))


def _unreadable(path: str, error: OSError) -> KubeplanError:
    if os.path.islink(path) and not isinstance(error, PermissionError):
        return KubeplanError(f"{printable(path)}: a broken link. Mend it, or remove it if its objects are to go.")
    return KubeplanError(f"{printable(path)}: cannot be read: {error.strerror}.")
