"""Imported by an action plugin ahead of the engine, once and before Ansible forks, to spare each run some work."""

from __future__ import annotations

import ssl
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader

_ENGINE = f"{__name__.rsplit('.', 2)[0]}.module_utils._"


class _CachingFinder:
    """Gives the engine's modules Python's own loader. Ansible's keeps no bytecode, and compiles them in every run."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith(_ENGINE) and "." in name[len(_ENGINE) :]):
            return None
        return FileFinder(path[0], (SourceFileLoader, [".py"])).find_spec(name)


def _start_openssl() -> None:
    """OpenSSL loads its algorithms on first use, which each task would otherwise pay for. Nothing is sent."""
    handshake = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="a")
    with suppress(ssl.SSLError):
        handshake.do_handshake()


sys.meta_path.insert(0, _CachingFinder)
_start_openssl()
