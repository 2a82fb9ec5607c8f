"""Finds the manifest files that a file name, a folder or a glob stands for."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence

from .._core.errors import KubeplanError
from .._core.paths import printable
from .reader import check_size

SUFFIXES = (".yaml", ".yml", ".json")


def is_url(src: str) -> bool:
    return src.lower().startswith(("http://", "https://", "ftp://"))


def find_files(src: str, folders: Sequence[str]) -> list[str]:
    """The files for `src` in the first of the folders that has any. Empty when none has it."""
    for folder in folders:
        path = os.path.join(folder, os.path.expanduser(src))
        pattern = os.path.join(glob.escape(folder), os.path.expanduser(src))
        matches = [path] if os.path.exists(path) else sorted(glob.glob(pattern, recursive=True))
        if not matches:
            continue
        files = [file for match in matches for file in (_walk(match, set()) if os.path.isdir(match) else [match])]
        if not files:
            raise KubeplanError(f"src: {printable(path)} holds no file that ends in {', '.join(SUFFIXES)}.")
        return list(dict.fromkeys(map(os.path.normpath, files)))
    return []


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    if os.path.realpath(folder) in visited:
        return
    visited.add(os.path.realpath(folder))
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise _unreadable(folder, error) from None
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, visited)
        elif name.lower().endswith(SUFFIXES):
            yield path


def read_file(path: str) -> bytes:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise KubeplanError(f"{printable(path)}: not a regular file.")
        check_size(printable(path), os.path.getsize(path))
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise _unreadable(path, error) from None


def not_found(src: str, folders: Sequence[str]) -> KubeplanError:
    searched = "" if os.path.isabs(os.path.expanduser(src)) else f" Searched in: {', '.join(folders)}."
    return KubeplanError(printable(f"src: could not find {src}.{searched} Check the path."))


def _unreadable(path: str, error: OSError) -> KubeplanError:
    return KubeplanError(f"{printable(path)}: cannot be read: {error.strerror}.")
