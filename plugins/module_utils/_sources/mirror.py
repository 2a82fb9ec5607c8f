"""A private copy of some files for a program to read, in which decrypted ones never touch a disk.

Each of those is a named pipe. A link to a descriptor would do too, but kustomize follows one only with its load
restrictions lifted, which would let a remote base read any local file.
"""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from .._core.errors import KubeplanError


@contextmanager
def mirror(files: Mapping[str, bytes], private: Collection[str], links: Mapping[str, str]) -> Iterator[str]:
    """Yields a folder under which each file and link stands at its own absolute path."""
    with ExitStack() as stack:
        try:
            top = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory(prefix="kubeplan-")))
            for path, data in files.items():
                os.makedirs(os.path.dirname(top + path), exist_ok=True)
                if path in private:
                    stack.enter_context(_served(top + path, data))
                else:
                    with open(top + path, "wb") as file:
                        file.write(data)
            # A link to a folder comes before the links that it makes needless.
            for path, target in sorted(links.items()):
                os.makedirs(os.path.dirname(top + path), exist_ok=True)
                with suppress(FileExistsError):
                    os.symlink(top + target, top + path)
        except OSError as error:
            raise KubeplanError(f"A temporary folder could not be filled: {error.strerror}. Check TMPDIR.") from None
        yield top


@contextmanager
def _served(path: str, data: bytes) -> Iterator[None]:
    finished = threading.Event()

    def serve() -> None:
        while not finished.is_set():
            with suppress(BrokenPipeError), open(path, "wb") as pipe:
                if finished.is_set():
                    return
                # The next reader gets a pipe of its own, or this one could be sent the data twice.
                os.mkfifo(f"{path}.next", 0o600)
                os.replace(f"{path}.next", path)
                pipe.write(data)

    os.mkfifo(path, 0o600)
    server = threading.Thread(target=serve, daemon=True)
    server.start()
    try:
        yield
    finally:
        finished.set()
        # A last reader releases the thread, which waits for one.
        while server.is_alive():
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
            server.join(0.01)
