"""Notes that tasks leave for the later tasks of a run, as lines of text.

A value may be a planned Secret, and the lines pass through files and through the output of modules. So each value is
encrypted, with a key that only the run's processes have.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from .objects import Ref

NO_OBJECT = Ref("", "", "", "")

_NONCE_BYTES = 16
_MOST_KEPT_OPEN = 256
_COMPACT = json.JSONEncoder(check_circular=False, separators=(",", ":"))


class Journal:
    """A line is a topic, an object and a value. A value is opened only when it is asked for, and may not be changed."""

    def __init__(self, key: str = "", lines: Iterable[str] = ()) -> None:
        self._key = key.encode()
        self._values: dict[str, dict[str, list[str]]] = defaultdict(dict)
        # Each object asks for its CRD, which can be megabytes long.
        self._open: Callable[[str], Any] = lru_cache(maxsize=_MOST_KEPT_OPEN)(self._decrypted)
        self.new_lines: list[str] = []
        for line in lines:
            topic, subject, value = line.split("\t", 2)
            self._values[topic].setdefault(subject, []).append(value)

    def subjects(self, topic: str) -> list[Ref]:
        return [Ref(*fields) for fields in json.loads(f"[{','.join(self._values[topic])}]")]

    def has(self, topic: str, ref: Ref) -> bool:
        return bool(self._values[topic]) and _COMPACT.encode(ref) in self._values[topic]

    def values(self, topic: str, ref: Ref = NO_OBJECT) -> list[Any]:
        """What earlier tasks noted, oldest first."""
        return list(map(self._open, self._values[topic].get(_COMPACT.encode(ref), ())))

    def last(self, topic: str, ref: Ref = NO_OBJECT) -> Any:
        values = self._values[topic].get(_COMPACT.encode(ref))
        return self._open(values[-1]) if values else None

    def add(self, topic: str, value: Any, ref: Ref = NO_OBJECT) -> None:
        """Only later tasks see it."""
        nonce = os.urandom(_NONCE_BYTES)
        sealed = base64.b64encode(nonce + self._mixed(nonce, _COMPACT.encode(value).encode())).decode()
        self.new_lines.append(f"{topic}\t{_COMPACT.encode(ref)}\t{sealed}")

    def _decrypted(self, sealed: str) -> Any:
        data = base64.b64decode(sealed)
        return json.loads(self._mixed(data[:_NONCE_BYTES], data[_NONCE_BYTES:]))

    def _mixed(self, nonce: bytes, data: bytes) -> bytes:
        """SHAKE as a stream cipher: a managed host may have nothing but the standard library to encrypt with."""
        stream = hashlib.shake_256(self._key + nonce).digest(len(data))
        return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")
