"""Copies files into a container and out of it: only those that differ, and piece by piece."""

from __future__ import annotations

import hashlib
import io
import os
import posixpath
import re
import shlex
import shutil
import stat
import tarfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO, NamedTuple

from .._cluster.writes import Writes
from .._core.errors import KubeplanError, listed
from .._core.paths import printable
from .._core.values import Json
from .container import Container

_PIECE_BYTES = 1 << 18
_MOST_COMPLAINT = 1000

# These need a POSIX shell and no find, which many images lack. Without sha256sum, every file counts as different.
_SAME_FILE = 'same() { [ -f "$1" ] && [ "$(sha256sum 2>/dev/null < "$1")" = "$2  -" ]; }'
# For each entry: its type, its path below $1 and its checksum, each ended by a NUL.
_INVENTORY = r"""
list() {
  if [ -n "$2" ] && [ -L "$1$2" ]; then printf 'other\0%s\0\0' "$2"
  elif [ -f "$1$2" ]; then printf 'file\0%s\0%s\0' "$2" "$(sha256sum 2>/dev/null < "$1$2")"
  elif [ -d "$1$2" ]; then
    [ -r "$1$2" ] && [ -x "$1$2" ] || { echo "$1$2: Permission denied" >&2; exit 1; }
    printf 'folder\0%s\0\0' "$2"
    for path in "$1$2"/* "$1$2"/.[!.]* "$1$2"/..?*; do list "$1" "$2/${path##*/}"; done
  elif [ -e "$1$2" ]; then printf 'other\0%s\0\0' "$2"
  fi
}
list "$1" ""
"""


class _Source(NamedTuple):
    """A local file, folder or link. Its name is its path below the top of the copy, led by a slash."""

    header: tarfile.TarInfo
    open: Callable[[], BinaryIO]
    checksum: str


@dataclass
class Upload:
    container: Container
    remote_path: str
    local_path: str | None
    # What is copied if there is no local path.
    content: bytes
    preserves: bool
    warnings: list[str] = field(default_factory=list)

    def perform(self, writes: Writes, _progress: Callable[[str], None]) -> Json | None:
        with _naming_local_faults():
            sources = self._sources()
            destination = self.remote_path
            names_folder = destination.endswith("/") and sources[0].header.isfile()
            if names_folder or self._shell(writes, '[ ! -d "$1" ] || echo folder', destination):
                if self.local_path is None:
                    raise KubeplanError(
                        "When content is specified, remote path should not be an existing directory. Name a file in it."
                    )
                # Where the first run has made the folder, the second must not put another copy inside it.
                if len(sources) > 1 and not self._differing(writes, sources, destination):
                    return None
                destination = posixpath.join(destination, _last_name(self.local_path))
            if differing := self._differing(writes, sources, destination):
                self._send(writes, differing, *posixpath.split(posixpath.normpath(destination)))
        return {"copied": len(differing)} if differing else None

    def _sources(self) -> list[_Source]:
        if self.local_path is None:
            header, opener = tarfile.TarInfo(""), partial(io.BytesIO, self.content)
            header.size, header.mode = len(self.content), 0o600
            return [_Source(header, opener, _checksum(opener))]
        if not (sources := list(self._walk(os.path.realpath(self.local_path), ""))):
            raise KubeplanError(f"{printable(self.local_path)} is neither a file nor a folder. Check local_path.")
        return sources

    def _walk(self, path: str, name: str) -> Iterator[_Source]:
        facts, header = os.lstat(path), tarfile.TarInfo(name)
        header.mode, header.uid, header.gid = stat.S_IMODE(facts.st_mode), facts.st_uid, facts.st_gid
        if stat.S_ISREG(facts.st_mode):
            header.size = facts.st_size
        elif stat.S_ISLNK(facts.st_mode):
            header.type, header.linkname = tarfile.SYMTYPE, os.readlink(path)
        elif stat.S_ISDIR(facts.st_mode):
            header.type = tarfile.DIRTYPE
        else:
            self.warnings.append(f"{printable(path)} is no file, folder or link, and was not copied.")
            return
        yield _Source(header, _opener(path), _checksum(_opener(path)) if header.isfile() else "")
        for child in sorted(os.listdir(path)) if header.isdir() else ():
            yield from self._walk(os.path.join(path, child), f"{name}/{child}")

    def _differing(self, writes: Writes, sources: list[_Source], destination: str) -> list[_Source]:
        lines = [_SAME_FILE]
        for number, source in enumerate(sources):
            path = shlex.quote(_as_operand(destination + source.header.name))
            if source.header.isdir():
                test = f"[ -d {path} ]"
            elif source.header.issym():
                test = f'[ "$(readlink {path})" = {shlex.quote(source.header.linkname)} ]'
            else:
                test = f"same {path} {source.checksum}"
            lines.append(f"if {test}; then echo {number}; fi")
        script = os.fsencode("\n".join([*lines, "exit 0\n"]))
        same = set(_run(self.container, writes, ["sh"], _pieces(io.BytesIO(script))).split())
        return [source for number, source in enumerate(sources) if b"%d" % number not in same]

    def _send(self, writes: Writes, sources: list[_Source], folder: str, name: str) -> None:
        headers = []
        for source in sources:
            source.header.name = (name or ".") + source.header.name
            headers.append(source.header.tobuf(tarfile.GNU_FORMAT))

        def archive() -> Iterator[bytes]:
            for header, source in zip(headers, sources):
                yield header
                yield from _exactly(source) if source.header.size else ()
            yield bytes(tarfile.RECORDSIZE)

        size = sum(len(header) + _padded(source.header.size) for header, source in zip(headers, sources))
        flags = "" if self.preserves else "--no-same-permissions --no-same-owner"
        script = f'mkdir -p "$1" && head -c {size + tarfile.RECORDSIZE} | tar {flags} -xmf - -C "$1"'
        self._shell(writes, script, folder or ".", archive())

    def _shell(self, writes: Writes, script: str, path: str, stdin: Iterable[bytes] = ()) -> bytes:
        return _run(self.container, writes, ["sh", "-c", script, "sh", _as_operand(path)], stdin)


class _Entry(NamedTuple):
    """What a container says that it has. Its name is as a `_Source`'s."""

    type: str
    name: str
    checksum: str


@dataclass
class Download:
    container: Container
    remote_path: str
    local_path: str
    warnings: list[str] = field(default_factory=list)

    def perform(self, writes: Writes, _progress: Callable[[str], None]) -> Json | None:
        entries, destination = self._inventory(writes), self.local_path
        with _naming_local_faults():
            if os.path.isdir(destination) or (destination.endswith("/") and entries[0].type == "file"):
                if len(entries) > 1 and all(_is_at(destination + entry.name, entry) for entry in entries):
                    return None
                destination = os.path.join(destination, _last_name(self.remote_path))
            # All paths are checked before the first is written.
            places = {entry: self._place(destination + entry.name) for entry in entries}
            differing = [entry for entry in entries if not _is_at(places[entry], entry)]
            for entry in differing:
                if entry.type == "folder":
                    os.makedirs(places[entry], exist_ok=True)
                else:
                    self._fetch(writes, entry, places[entry])
        return {"copied": len(differing)} if differing else None

    def _inventory(self, writes: Writes) -> list[_Entry]:
        command = ["sh", "-c", _INVENTORY, "sh", _as_operand(self.remote_path)]
        fields = os.fsdecode(_run(self.container, writes, command)).split("\0")
        entries = [_Entry(*entry) for entry in zip(fields[::3], fields[1::3], fields[2::3])]
        if not entries:
            raise KubeplanError(
                f"{printable(self.remote_path)} does not exist in remote pod filesystem. Check remote_path."
            )
        if entries[0].type == "other":
            raise KubeplanError(f"{self.container}: {printable(self.remote_path)} is neither a file nor a folder.")
        for entry in entries:
            if not re.fullmatch("(/[^/]+)*", entry.name) or {".", ".."} & set(entry.name.split("/")):
                raise KubeplanError(
                    f"{self.container} sent the path {printable(entry.name)}, which is not below remote_path. "
                    "Nothing was copied. Do not trust this container."
                )
        if others := [printable(entry.name[1:]) for entry in entries if entry.type not in ("file", "folder")]:
            self.warnings.append(f"Links and special files were not copied from {self.container}: {listed(others)}.")
        return [entry for entry in entries if entry.type in ("file", "folder")]

    def _place(self, path: str) -> str:
        top, real = os.path.realpath(self.local_path), os.path.realpath(path)
        if os.path.commonpath([top, real]) != top:
            raise KubeplanError(
                f"{printable(path)} leads out of local_path through a link. Nothing was copied. Remove the link."
            )
        return real

    def _fetch(self, writes: Writes, entry: _Entry, path: str) -> None:
        """A broken stream leaves the old file as it was."""
        os.makedirs(os.path.dirname(path), exist_ok=True)
        unfinished = os.path.join(os.path.dirname(path), f".kubeplan-{uuid.uuid4().hex}")
        try:
            with open(unfinished, "xb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, unfinished)
                _run(self.container, writes, ["cat", _as_operand(self.remote_path + entry.name)], output=file.write)
            os.replace(unfinished, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(unfinished)


def _run(
    container: Container,
    writes: Writes,
    command: Sequence[str],
    stdin: Iterable[bytes] = (),
    output: Callable[[bytes], object] | None = None,
) -> bytes:
    gathered = bytearray()
    code, stderr = container.run(writes, command, output or gathered.extend, stdin)
    if code:
        said = printable(" ".join(stderr.split())[:_MOST_COMPLAINT]) or f"exit code {code}"
        raise KubeplanError(
            f"{container}: the copy failed: {said}. Check remote_path and its permissions, and that the image has "
            "sh and cat and, to copy into it, mkdir, head and tar."
        )
    return bytes(gathered)


@contextmanager
def _naming_local_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        path = printable(os.fsdecode(error.filename2 or error.filename or "local_path"))
        raise KubeplanError(f"{path}: {error.strerror}. Check local_path, its permissions and its disk.") from None


def _as_operand(path: str) -> str:
    """A program would take a leading dash for an option."""
    return f"./{path}" if path.startswith("-") else path


def _is_at(path: str, entry: _Entry) -> bool:
    if entry.type == "folder":
        return os.path.isdir(path)
    return os.path.isfile(path) and entry.checksum == f"{_checksum(_opener(path))}  -"


def _last_name(source: str) -> str:
    """What a source is called inside a folder. After a slash it has no name, so that its content goes there."""
    name = posixpath.basename(source)
    return "" if name == ".." else name


def _opener(path: str) -> Callable[[], BinaryIO]:
    return lambda: open(path, "rb")


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(_PIECE_BYTES), b"")


def _checksum(opener: Callable[[], BinaryIO]) -> str:
    checksum = hashlib.sha256()
    with opener() as file:
        for piece in _pieces(file):
            checksum.update(piece)
    return checksum.hexdigest()


def _padded(size: int) -> int:
    return size + -size % tarfile.BLOCKSIZE


def _exactly(source: _Source) -> Iterator[bytes]:
    """As many bytes as the header announces, and tar's padding."""
    left = size = source.header.size
    with source.open() as file:
        while left and (piece := file.read(min(left, _PIECE_BYTES))):
            left -= len(piece)
            yield piece
    if left:
        raise KubeplanError(f"{printable(source.header.name)} shrank while it was copied. Run the task again.")
    yield bytes(_padded(size) - size)
