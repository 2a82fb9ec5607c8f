"""Reads `src` on the controller: files, folders, globs, vaulted files and URLs. None of it is templated."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from ansible.errors import AnsibleError

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._manifests.documents import SourceText
from ...module_utils._manifests.files import VAULT_HEADER, find_files, is_url, not_found, read_file
from ...module_utils._manifests.reader import MAX_BYTES, decode
from ...module_utils._sources.files import is_vaulted as is_vaulted  # noqa: PLC0414 - the actions ask it here
from .._ansible.private_api import decrypt_vault

_FILE_OPTIONS = ("kubeconfig", "ca_cert", "client_cert", "client_key")
_URL_TIMEOUT_SECONDS = 30
_URL_TRIES = 3


def search_folders(search_path: Sequence[str], subfolder: str = "files") -> list[str]:
    """Where a relative path is looked for: as Ansible does, and last in the current folder."""
    folders = [folder for base in search_path for folder in (os.path.join(base, subfolder), str(base))]
    return list(dict.fromkeys([*folders, os.getcwd()]))


def from_playbook_folder(path: str, loader: Any) -> str:
    return os.path.join(loader.get_basedir(), os.path.expanduser(path))


def load_src(src: str, folders: Sequence[str], loader: Any, environ: Mapping[str, str]) -> list[SourceText]:
    """The texts that one entry of `src` stands for, as they are stored but for a vault."""
    if is_url(src):
        return [download(src, environ)]
    if not (files := find_files(src, folders)):
        raise not_found("src", src, folders)
    return [SourceText(file, read_text(file, loader)) for file in files]


def read_bytes(path: str, loader: Any) -> bytes:
    """A file's content, decrypted if it is vaulted."""
    data = read_file(path)
    try:
        return decrypt_vault(loader, data) if data.startswith(VAULT_HEADER) else data
    except AnsibleError:
        raise KubeplanError(f"{printable(path)}: cannot be decrypted. Give its vault password.") from None


def read_text(path: str, loader: Any) -> str:
    return decode(printable(path), read_bytes(path, loader))


def with_connection_files(options: Json, folders: Sequence[str], loader: Any) -> Json:
    """Relative paths are looked for as `src` is, and a vaulted file is passed on as its text."""
    found = dict(options)
    for option in _FILE_OPTIONS:
        value = options.get(option)
        if not isinstance(value, str) or not value or "\n" in value:
            continue
        candidates = (os.path.join(folder, os.path.expanduser(value)) for folder in folders)
        if path := next(filter(os.path.isfile, candidates), None):
            found[option] = read_text(path, loader) if is_vaulted(path) else path
    return found


def download(url: str, environ: Mapping[str, str]) -> SourceText:
    # Slow to import, and most tasks have no URL.
    import http.client  # noqa: PLC0415

    from ansible.module_utils import urls  # noqa: PLC0415

    try:
        # A password or a signed query must not show in messages.
        address = urlsplit(url)
        name = address._replace(netloc=address.netloc.rpartition("@")[2], query="", fragment="").geturl()
        # With a / in its password, the password would pass for a port and a path.
        _port = address.port
    except ValueError:
        raise KubeplanError("src: a URL is malformed. Check its host and port.") from None
    problem = ""
    for attempt in range(_URL_TRIES):
        time.sleep(attempt / 2)
        try:
            with _environment(environ), urls.open_url(url, timeout=_URL_TIMEOUT_SECONDS) as response:
                data = response.read(MAX_BYTES + 1)
                if len(data) <= MAX_BYTES and getattr(response, "length", None):
                    raise http.client.IncompleteRead(b"")
            return SourceText(name, decode(printable(name), data))
        except (OSError, ValueError, http.client.HTTPException, urls.ConnectionError) as error:
            # These quote parts of the URL.
            is_malformed = isinstance(error, (ValueError, http.client.InvalidURL)) and not isinstance(error, OSError)
            problem = "it holds a character that must be escaped" if is_malformed else str(error).replace(url, name)
            if getattr(error, "code", 500) < 500 and getattr(error, "code", 0) != 429:
                break
    raise KubeplanError(printable(f"src: {name} could not be downloaded: {problem}. Check the URL, or use a file."))


@contextmanager
def _environment(environ: Mapping[str, str]) -> Iterator[None]:
    """Proxy and CA variables from the task's `environment:` reach the download only through os.environ."""
    before = dict(os.environ)
    os.environ.update(environ)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
