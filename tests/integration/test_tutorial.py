"""docs/tutorial.md: its commands run in one shell, and print what the page says."""

import os
import re
import subprocess

from support.nodes import Nodes
from support.playbooks import BIN, CHECKOUT, Playbooks

END = "=== end of block, status"


def steps():
    """Each block of commands, with the lines of the block of output that follows it."""
    page = (CHECKOUT / "docs/tutorial.md").read_text()
    found = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page, re.DOTALL | re.MULTILINE)
    assert 2 * page.count("```sh") + 2 * sum(bool(shown) for _, shown in found) == page.count("```")
    return [(commands, shown.splitlines()) for commands, shown in found]


def is_printed(line, output):
    """The page shortens runs of spaces, and writes ... for what it leaves out."""
    pattern = ".*".join(r"\s+".join(map(re.escape, part.split())) for part in line.split("..."))
    return re.search(rf"^\s*{pattern}\s*$", output, re.MULTILINE)


def test_the_tutorial_does_what_it_says(plane, tmp_path):
    environ = Playbooks(plane, tmp_path).environment()
    # The collection is the one that the first step installs, and pip finds all that it needs in place.
    del environ["ANSIBLE_COLLECTIONS_PATH"]
    path = os.pathsep.join([str(BIN), str(plane.bin), environ["PATH"]])
    environ |= {"HOME": str(tmp_path), "PATH": path, "PIP_NO_INDEX": "1"}
    script = "".join(f"failed=0\n{commands}echo; echo {END} $failed\n" for commands, _ in steps())
    with Nodes(plane, "tutorial"):
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; trap failed=1 ERR\n{script}"],
            cwd=CHECKOUT,
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=True,
        )
    outcomes = re.findall(rf"(.*?){END} (\d)", done.stdout, re.DOTALL)
    assert len(outcomes) == len(steps())
    for (_, shown), (output, failed) in zip(steps(), outcomes):
        assert (failed == "1") == any("failed=1" in line for line in shown), output
        assert [line for line in shown if not is_printed(line, output)] == [], output
    report = (tmp_path / "kubeplan-tutorial/plan.md").read_text()
    assert "nginx:1.28" in report
    assert "correct-horse" not in done.stdout + report
