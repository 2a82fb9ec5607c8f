"""Brings a folder up to date with an export, and leaves alone what the export did not write."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from .._core.errors import KubeplanError
from .._core.objects import Ref
from .._core.paths import printable
from .._core.values import Json, same
from .._manifests.files import VAULT_HEADER
from .._manifests.reader import read_values

# The list of what the export wrote. Its leading dot keeps it out of a folder given as `src`.
RECORD = ".kubeplan-export.json"
_PRIVATE = 0o600
_CHECKSUM = b"# The export tells an edit by this checksum: "
_SOPS_VALUE = b"ENC[AES256_GCM,"


@dataclass(frozen=True)
class File:
    """`path` is relative to the folder. A playbook has no `ref`."""

    path: str
    text: str
    ref: Ref | None = None
    private: bool = False
    # The object has ownerReferences, which the manifest lacks.
    has_owner: bool = False


@dataclass
class Changes:
    """What updating one folder takes. Nothing is touched until `carry_out`."""

    folder: Path
    created: list[File] = field(default_factory=list)
    updated: list[File] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    record: dict[str, Json] = field(default_factory=dict)
    record_changed: bool = False

    def carry_out(self) -> None:
        try:
            # New files are recorded first, so that an interrupted run still knows its files on the next.
            if self.record_changed:
                self._write_record({**self.record, **_read_record(self.folder)})
            for file in self.created + self.updated:
                _write(self.folder / file.path, file.text, file.private)
            for path in self.removed:
                _remove(self.folder, path)
            if self.record_changed:
                self._write_record(self.record)
        except OSError as error:
            raise _unusable(error) from None

    def _write_record(self, record: dict[str, Json]) -> None:
        entries = ",\n".join(f"  {json.dumps(path)}: {json.dumps(record[path])}" for path in sorted(record))
        _write(self.folder / RECORD, f"{{\n{entries}\n}}\n", private=False)


class Destination:
    def __init__(self, folder: Path, force: bool) -> None:
        self._force = force
        self._before = _read_record(folder)
        self.changes = Changes(folder, record=dict(self._before))

    def put(self, file: File, selectors: Sequence[str] = ()) -> None:
        changes, found, before = self.changes, self._read(file.path), self._before.get(file.path)
        file, proof = _with_checksum(file)
        if found is None:
            changes.created.append(file)
        elif found != file.text.encode() and not (file.ref and _says_the_same(found, file.text)):
            if objection := self._objection(before, found):
                self._warn(file.path, f"{objection}, so it was left alone. To overwrite it, delete it or set force.")
                return
            changes.updated.append(file)
        else:
            if file.private and (changes.folder / file.path).stat().st_mode & 0o777 != _PRIVATE:
                changes.updated.append(replace(file, text=found.decode()))
            if before is not None and found != file.text.encode() and _is_as_written(before, found):
                # The file stays in the spelling that an earlier export gave it.
                proof = {name: before[name] for name in proof if name in before}
        facts = {"object": list(file.ref or ()), "selectors": list(selectors), "has_owner": file.has_owner}
        self._note(file.path, {**proof, **{name: fact for name, fact in facts.items() if fact}})

    def remove_gone(self, is_gone: Callable[[Ref, list[str]], bool]) -> None:
        """Drop the files of objects that `is_gone` confirms, given the selectors that they were exported with."""
        for path, entry in self._before.items():
            if "object" not in entry or not is_gone(Ref(*entry["object"]), entry.get("selectors", [])):
                continue
            found = self._read(path)
            if found is not None and not _is_as_written(entry, found):
                self._warn(path, "was edited or encrypted, so it stays, though its object is no longer exported.")
                continue
            self.changes.removed += [] if found is None else [path]
            self._note(path, None)

    def _objection(self, entry: Json | None, found: bytes) -> str | None:
        if self._force:
            return None
        if entry is None:
            return "was not written by the export"
        if _is_as_written(entry, found):
            return None
        return "is encrypted" if _is_encrypted(found) else "was edited"

    def _note(self, path: str, entry: Json | None) -> None:
        self.changes.record_changed |= self._before.get(path) != entry
        if entry is None:
            del self.changes.record[path]
        else:
            self.changes.record[path] = entry

    def _warn(self, path: str, text: str) -> None:
        self.changes.warnings.append(printable(f"{self.changes.folder / path} {text}"))

    def _read(self, path: str) -> bytes | None:
        folder = self.changes.folder
        if os.path.realpath(folder / path) != os.path.normpath(Path(os.path.realpath(folder), path)):
            problem = "is reached through a symbolic link, which the export does not follow. Remove the link."
            raise KubeplanError(printable(f"dest: {folder / path} {problem}"))
        return _read(folder / path)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _says_the_same(found: bytes, text: str) -> bool:
    try:
        return same(read_values("", found.decode()), read_values("", text))
    except (KubeplanError, UnicodeDecodeError):
        return False


def _with_checksum(file: File) -> tuple[File, Json]:
    """The file as it is written, and what the record keeps to tell later whether it was edited."""
    checksum = _hash(file.text.encode())
    if not file.private:
        return file, {"sha256": checksum}
    # In the record, a Secret's checksum would let a reader guess its values.
    return replace(file, text=f"{file.text}{_CHECKSUM.decode()}{checksum}\n"), {"holds_checksum": True}


def _is_as_written(entry: Json, found: bytes) -> bool:
    # Git and editors on Windows change these without being asked.
    found = found.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    if "sha256" in entry:
        return bool(entry["sha256"] == _hash(found))
    if entry.get("holds_checksum"):
        text, _mark, checksum = found.rpartition(_CHECKSUM)
        return checksum.strip() == _hash(text).encode()
    # A Secret's file from version 0.1 has no checksum.
    return not _is_encrypted(found)


def _is_encrypted(found: bytes) -> bool:
    return found.startswith(VAULT_HEADER) or _SOPS_VALUE in found


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unusable(error) from None


def _read_record(folder: Path) -> dict[str, Json]:
    try:
        record = json.loads(_read(folder / RECORD) or "{}")
    except ValueError:
        record = None
    if not (isinstance(record, dict) and all(_is_entry(*pair) for pair in record.items())):
        remedy = "Restore it, or delete it and export again with force."
        raise KubeplanError(printable(f"{folder / RECORD} is damaged. {remedy}"))
    return record


def _is_entry(path: str, entry: object) -> bool:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts or not isinstance(entry, dict):
        return False
    ref = entry.get("object", [""] * len(Ref._fields))
    return isinstance(ref, list) and [type(part) for part in ref] == [str] * len(Ref._fields)


def _write(path: Path, text: str, private: bool) -> None:
    """All or nothing, and a private file is never readable by others in between."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with os.fdopen(
            os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _PRIVATE if private else 0o666), "wb"
        ) as file:
            file.write(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for parent in list(PurePosixPath(path).parents)[:-1]:
            (folder / parent).rmdir()


def _unusable(error: OSError) -> KubeplanError:
    remedy = "Name a folder that this user can write to."
    return KubeplanError(printable(f"dest: cannot use {error.filename or 'the folder'}: {error.strerror}. {remedy}"))
