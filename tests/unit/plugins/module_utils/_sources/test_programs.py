"""Finding and running a program."""

import os
import sys

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._sources.programs import (
    Finished,
    find_program,
    memory_file,
    run_program,
)


def test_the_first_name_on_the_tasks_path_is_found(tmp_path):
    (tmp_path / "second").touch(0o755)
    (tmp_path / "first").touch(0o644)

    assert find_program(["first", "second"], {"PATH": str(tmp_path)}, "") == str(tmp_path / "second")
    with pytest.raises(KubeplanError, match="sh or first is needed to cook, and was not found on"):
        find_program(["sh", "first"], {"PATH": str(tmp_path)}, "cook")


def test_a_program_gets_its_arguments_variables_input_and_descriptors():
    code = "import os, sys; print(sys.argv[1], os.environ['A'], input(), open(sys.argv[2]).read()); sys.exit('no')"
    with memory_file(b"four") as descriptor:
        arguments = [sys.executable, "-c", code, "$(one)", f"/dev/fd/{descriptor}"]
        done = run_program(arguments, {**os.environ, "A": "two"}, stdin=b"three", pass_fds=[descriptor])

    assert (done.status, done.stdout, done.complaint()) == (1, b"$(one) two three four\n", "no")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sleep", "30"], "sleep was stopped after 0.1 s"),
        (["/nonexistent/tool"], "tool could not be started: No such file"),
        (["sleep", "\0"], "NUL"),
    ],
)
def test_a_program_that_does_not_start_or_end_is_explained(arguments, message):
    with pytest.raises(KubeplanError, match=message):
        run_program(arguments, os.environ, seconds=0.1)


def test_a_long_complaint_is_cut_between_words():
    assert set(Finished(1, b"", "Error: " + "password\n" * 999).complaint().split()) == {"password", "..."}
