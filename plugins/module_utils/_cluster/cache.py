"""A disk cache for discovery and schemas. Losing it costs only time, so its failures are silent."""

from __future__ import annotations

import json
import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_KEEP_SECONDS = 7 * 24 * 3600
_PREFIX = "kubeplan-"


class Cache:
    def __init__(self, environ: Mapping[str, str], key: str) -> None:
        home = environ.get("XDG_CACHE_HOME") or os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".cache")
        self._folder = environ.get("KUBEPLAN_CACHE_DIR") or os.path.join(home, "kubeplan", "api")
        self._key = key

    def load(self, name: str) -> Any:
        with suppress(OSError, ValueError), open(self._path(name), "rb") as file:
            return json.load(file)
        return None

    def store(self, name: str, data: bytes) -> None:
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            # Written aside and renamed, so that another fork never reads half a file.
            with tempfile.NamedTemporaryFile(dir=self._folder, prefix=_PREFIX, delete=False) as file:
                file.write(data)
            os.replace(file.name, self._path(name))
            for entry in os.scandir(self._folder):
                if entry.name.startswith(_PREFIX) and entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    os.remove(entry.path)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{_PREFIX}{self._key}-{name}.json")
