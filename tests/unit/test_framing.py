"""HTTP/1.1 answers are read as the standard library reads them, and a damaged one is never taken for a whole one."""

import http.client
import io
import random
from types import SimpleNamespace

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wire.framing import (
    FramingError,
    encode_request,
    read_body,
    read_head,
)
from ansible_collections.kubeplan.core.plugins.module_utils._wire.messages import Request

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def read(data):
    """The head, the body, and what is left for the next answer."""
    stream = io.BytesIO(data)
    head = read_head(stream)
    return head, b"".join(read_body(stream, head)), stream.read()


@pytest.mark.parametrize(
    ("data", "status", "body", "reusable"),
    [
        (OK + b"Content-Length: 2\r\n\r\nhi", 200, b"hi", True),
        (OK + b"content-length:2\r\nContent-Length: 2\r\n\r\nhi", 200, b"hi", True),
        (b"HTTP/1.1 200\nContent-Length: 2\n\nhi", 200, b"hi", True),
        (OK + b"Content-Length: 2\r\nConnection: Close\r\n\r\nhi", 200, b"hi", False),
        (b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi", 200, b"hi", False),
        (OK + b"\r\nto the\nend", 200, b"to the\nend", False),
        (b"HTTP/1.1 304 Not Modified\r\nContent-Length: 900\r\n\r\n", 304, b"", True),
        (b"HTTP/1.1 204 No Content\r\n\r\n", 204, b"", True),
        (b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n", 201, b"", True),
        (CHUNKED + b"1;note=x\r\nh\r\nA \r\n0123456789\r\n0\r\nTrailer: x\r\n\r\n", 200, b"h0123456789", True),
        (OK + b"Content-Length: 1\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", 200, b"hi", True),
    ],
)
def test_answers(data, status, body, reusable):
    head, found, rest = read(data)

    assert (head.status, found, head.reusable, rest) == (status, body, reusable, b"")


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "closed before"),
        (b"SSH-2.0-OpenSSH_9.2\r\n", "not HTTP/1.1"),
        (OK + b"Content-Length: -1\r\n\r\n", "invalid Content-Length"),
        (OK + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nhi", "invalid Content-Length"),
        (OK + b"Content-Length: " + b"9" * 5000 + b"\r\n\r\n", "invalid Content-Length"),
        (OK + b"Content-Length: 999999999999999\r\n\r\nhi", "closed before"),
        (OK + b"Transfer-Encoding: gzip, chunked\r\n\r\n", "unknown Transfer-Encoding"),
        (CHUNKED + b"-1\r\n", "no size"),
        (CHUNKED + b"1\r\nhi\r\n0\r\n\r\n", "longer than it said"),
        (OK + b"A: " + b"a" * 70_000 + b"\r\n\r\n", "too long"),
        (OK + b"A: a\r\n" * 10_001 + b"\r\n", "too many headers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_answers(data, problem):
    with pytest.raises(FramingError, match=problem):
        read(data)


def random_answer(chance):
    body = bytes(chance.choices(b"\r\n0a:{\xff", k=chance.randrange(60)))
    names = chance.choices(["Warning", "warning", "ETag", "X-Other"], k=chance.randrange(5))
    head = f"HTTP/1.1 {chance.choice([200, 201, 404, 429, 500])} Some Words\r\n"
    head += "".join(f'{name}:{chance.choice(["", " "])}299 - "a: {chance.random()}"\r\n' for name in names)
    if chance.random() < 0.5:
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
    cuts = sorted({0, len(body), *chance.choices(range(len(body) + 1), k=3)})
    chunks = [body[start:end] for start, end in zip(cuts, cuts[1:])] + [b""]
    return f"{head}Transfer-Encoding: chunked\r\n\r\n".encode() + b"".join(
        b"%x\r\n%b\r\n" % (len(c), c) for c in chunks
    )


def test_random_answers_are_read_whole_or_not_at_all():
    chance = random.Random(1)
    for data in (random_answer(chance) for _ in range(300)):
        expected = http.client.HTTPResponse(SimpleNamespace(makefile=lambda _mode, data=data: io.BytesIO(data)))
        expected.begin()
        headers = {name.lower(): expected.getheader(name) for name in expected.headers}

        head, body, rest = read(data + b"next")

        assert (head.status, head.headers, body, rest) == (expected.status, headers, expected.read(), b"next")
        for end in range(len(data)):
            with pytest.raises(FramingError):
                read(data[:end])


@pytest.mark.parametrize(("body", "ending"), [(None, b"\r\n"), (b"{}", b"Content-Length: 2\r\n\r\n{}")])
def test_a_request(body, ending):
    request = Request("PATCH", "/a?b=c", [("Group", "x"), ("Group", "é")], body, 1)

    assert encode_request(request, "[::1]:6443") == (
        b"PATCH /a?b=c HTTP/1.1\r\nHost: [::1]:6443\r\nGroup: x\r\nGroup: \xc3\xa9\r\n" + ending
    )
