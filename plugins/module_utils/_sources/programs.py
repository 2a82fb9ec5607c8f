"""Runs the programs that sources need: never through a shell, and never without a time limit."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import printable

TIME_LIMIT_SECONDS = 300
_MOST_CHARACTERS = 2000


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: str

    def complaint(self) -> str:
        """Its error output as one line. It may quote the program's input, so scrub it."""
        text = printable(" ".join(self.stderr.split())).removeprefix("Error: ") or f"exit status {self.status}"
        # Cut between words: half of a secret would escape the scrubbing.
        return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS].rpartition(' ')[0]} ..."


def find_program(names: Sequence[str], environ: Mapping[str, str], purpose: str) -> str:
    """The first of these programs on the task's PATH. `purpose` completes "... is needed to"."""
    for name in names:
        if path := shutil.which(os.path.expanduser(name), path=environ.get("PATH", os.defpath)):
            return os.path.abspath(path)
    raise KubeplanError(
        f"{' or '.join(map(os.path.basename, names))} is needed to {purpose}, and was not found on "
        f"{os.uname().nodename}. Install it there, or add its folder to PATH in the task's environment."
    )


def run_program(
    arguments: Sequence[str],
    environ: Mapping[str, str],
    *,
    stdin: bytes = b"",
    pass_fds: Sequence[int] = (),
    cwd: str | None = None,
    seconds: float = TIME_LIMIT_SECONDS,
) -> Finished:
    """Raises only if the program cannot start or does not end. What its exit status means is the caller's to say."""
    name = printable(os.path.basename(arguments[0]))
    try:
        done = subprocess.run(  # noqa: PLW1510 - the status is returned
            arguments, input=stdin, capture_output=True, env=environ, pass_fds=pass_fds, cwd=cwd, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise KubeplanError(
            f"{name} was stopped after {seconds:g} s. Check that it waits for no prompt and no unreachable server."
        ) from None
    except OSError as error:
        raise KubeplanError(f"{name} could not be started: {error.strerror}.") from None
    except ValueError:
        raise KubeplanError(f"{name} could not be started: an argument or a variable holds a NUL character.") from None
    return Finished(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


@contextmanager
def memory_file(data: bytes) -> Iterator[int]:
    """A descriptor for `pass_fds`, which the program reads as /dev/fd/N. Having no name, it cannot outlive us."""
    with open(os.memfd_create("kubeplan"), "w+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()
