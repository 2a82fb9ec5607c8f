"""HTTP/1.1 as bytes (RFC 9112). An answer that is malformed or cut short is an error, never a shorter answer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from .messages import Request

_STATUS_LINE = re.compile(rb"HTTP/1\.([01]) ([1-9][0-9]{2})(?: .*)?")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?")
_LONGEST_LINE = 1 << 16
_MOST_HEADERS = 10_000
_LARGEST_PIECE = 1 << 20
_CUT_SHORT = "the connection was closed before the answer was complete"


class FramingError(Exception):
    pass


class Head(NamedTuple):
    status: int
    headers: dict[str, str]
    # The body's size in bytes; None if it comes in chunks or ends with the connection.
    length: int | None
    chunked: bool
    # Whether the connection can take another request once the body is read.
    reusable: bool


def encode_request(request: Request, host: str) -> bytes:
    """In one piece, so that it is one write. The caller has checked that no header holds a line break."""
    lines = [f"{request.method} {request.target} HTTP/1.1", f"Host: {host}"]
    lines += [f"{name}: {value}" for name, value in request.headers]
    if request.body is not None:
        lines.append(f"Content-Length: {len(request.body)}")
    return "\r\n".join([*lines, "", ""]).encode() + (request.body or b"")


def read_head(stream: BinaryIO) -> Head:
    status = 100
    while status < 200:
        start = _STATUS_LINE.fullmatch(_read_line(stream))
        if not start:
            raise FramingError("the answer is not HTTP/1.1")
        status, headers = int(start[2]), _read_headers(stream)
    stays_open = start is not None and start[1] == b"1" and "close" not in headers.get("connection", "").lower()
    if status in (204, 304):
        return Head(status, headers, 0, False, stays_open)
    if "transfer-encoding" in headers:
        if headers["transfer-encoding"].lower() != "chunked":
            raise FramingError("the answer has an unknown Transfer-Encoding")
        return Head(status, headers, None, True, stays_open)
    if "content-length" not in headers:
        return Head(status, headers, None, False, False)
    length, *others = set(headers["content-length"].split(", "))
    if others or not (length.isdecimal() and len(length) < 20):
        raise FramingError("the answer has an invalid Content-Length")
    return Head(status, headers, int(length), False, stays_open)


def read_body(stream: BinaryIO, head: Head) -> Iterator[bytes]:
    """The body, piece by piece as it arrives."""
    if head.chunked:
        while size := _read_chunk_size(stream):
            yield from _read_exactly(stream, size)
            if _read_line(stream):
                raise FramingError("a chunk of the answer is longer than it said")
        _read_headers(stream)
    elif head.length is None:
        yield from iter(lambda: stream.readline(_LARGEST_PIECE), b"")
    else:
        yield from _read_exactly(stream, head.length)


def _read_headers(stream: BinaryIO) -> dict[str, str]:
    headers: dict[str, str] = {}
    for _count in range(_MOST_HEADERS):
        header = _parse_header(stream.readline(_LONGEST_LINE))
        if not header:
            return headers
        name, value = header
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    raise FramingError("the answer has too many headers")


# Most lines are the same in every answer.
@lru_cache(maxsize=32)
def _parse_header(line: bytes) -> tuple[str, str] | None:
    name, colon, value = _without_ending(line).decode(errors="replace").partition(":")
    return (name.lower(), value.strip()) if name or colon else None


def _read_chunk_size(stream: BinaryIO) -> int:
    if size := _CHUNK_SIZE.fullmatch(_read_line(stream)):
        return int(size[1], 16)
    raise FramingError("a chunk of the answer has no size")


def _read_line(stream: BinaryIO) -> bytes:
    return _without_ending(stream.readline(_LONGEST_LINE))


def _without_ending(line: bytes) -> bytes:
    if not line.endswith(b"\n"):
        raise FramingError("a line of the answer is too long" if len(line) == _LONGEST_LINE else _CUT_SHORT)
    return line.rstrip(b"\r\n")


def _read_exactly(stream: BinaryIO, size: int) -> Iterator[bytes]:
    while size:
        piece = stream.read(min(size, _LARGEST_PIECE))
        if not piece:
            raise FramingError(_CUT_SHORT)
        size -= len(piece)
        yield piece
