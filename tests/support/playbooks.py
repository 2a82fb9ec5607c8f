"""Runs ansible-playbook, as a user does, with this checkout's collection and a control plane.

ansible = Playbooks(plane, tmp_path)
played = ansible.play([managed("make it", definition=config_map())], "--check", "--diff")
assert played["make it"]["changed"] and "1 to create" in played.text
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .checkout import CHECKOUT
from .controlplane import ControlPlane
from .workshop import Result

Json = dict[str, Any]

COLLECTIONS = CHECKOUT / ".cache"
BIN = Path(sys.executable).parent
MANAGED, INFO = "kubeplan.core.k8s_managed", "kubeplan.core.k8s_info"


def managed(title: str, /, **options: Any) -> Json:
    """A k8s_managed task. Add task keywords with `|`."""
    return {"name": title, MANAGED: options}


def info(title: str, /, **options: Any) -> Json:
    return {"name": title, INFO: options}


def doc_examples(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


class Finished(NamedTuple):
    task: str
    host: str
    result: Result


@dataclass
class Played:
    """One run: all that it printed, and the result of each task that was not skipped."""

    text: str
    finished: list[Finished]

    def __getitem__(self, task: str) -> Result:
        """The result of the last task of this name."""
        return [entry.result for entry in self.finished if entry.task == task][-1]

    def by_host(self, task: str) -> dict[str, Result]:
        return {entry.host: entry.result for entry in self.finished if entry.task == task}

    @property
    def results(self) -> list[Result]:
        return [entry.result for entry in self.finished]

    @property
    def changed(self) -> bool:
        return any(result.get("changed") for result in self.results)


class Playbooks:
    """`folder` holds the playbook and its files. `collections` replaces the folders that Ansible searches."""

    def __init__(self, plane: ControlPlane, folder: Path, collections: Sequence[Path] = (COLLECTIONS,)) -> None:
        self.plane = plane
        self.folder = folder
        self.collections = collections

    def write(self, name: str, content: object) -> Path:
        """Writes text or bytes as they are, and any other value as YAML."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = yaml.safe_dump(json.loads(json.dumps(content, default=str)), sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def environment(self, user: str = "admin") -> dict[str, str]:
        return {**_environment(self.folder, self.collections), "KUBECONFIG": str(self.plane.kubeconfig(user))}

    def play(
        self,
        tasks: Sequence[Json],
        *flags: str | Path,
        fails: bool = False,
        user: str = "admin",
        env: Mapping[str, str] | None = None,
        **keywords: Any,
    ) -> Played:
        """Runs the tasks as one play, on localhost unless `hosts` is among the play's keywords."""
        play = {"hosts": "localhost", "gather_facts": False, **keywords, "tasks": tasks}
        return self.run(self.write("playbook.yml", [play]), *flags, fails=fails, user=user, env=env)

    def run(
        self,
        playbook: str | Path,
        *flags: str | Path,
        fails: bool = False,
        user: str = "admin",
        env: Mapping[str, str] | None = None,
    ) -> Played:
        """Runs a playbook from `folder`, by path or by its name in a collection, and checks that it fails or not."""
        record, callbacks = self.write("record.jsonl", ""), Path(__file__).parent / "callback_plugins"
        recording = {"ANSIBLE_CALLBACK_PLUGINS": str(callbacks), "TEST_RECORD": str(record)}
        text = _output(self.folder, {**self.environment(user), **recording, **(env or {})}, [playbook, *flags], fails)
        records = map(json.loads, record.read_text().splitlines())
        return Played(text, [Finished(task, host, Result(result)) for task, host, result in records])


def ansible_playbook(folder: Path, environ: Mapping[str, str], *words: str | Path) -> str:
    """The output of a run that must succeed. It has no cluster unless `environ` names one."""
    return _output(folder, {**_environment(folder, [COLLECTIONS]), **environ}, words, fails=False)


def run_tasks(folder: Path, environ: Mapping[str, str], tasks: list[Any], **variables: Any) -> str:
    play = {"hosts": "localhost", "gather_facts": False, "vars": variables, "tasks": tasks}
    (folder / "play.yml").write_text(yaml.safe_dump([play]))
    return ansible_playbook(folder, environ, "play.yml")


def _environment(folder: Path, collections: Sequence[Path]) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHONPATH"))},
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_COLLECTIONS_PATH": os.pathsep.join(map(str, collections)),
        # Ansible finds the home folder by the user's name, whatever HOME says.
        "ANSIBLE_REMOTE_TMP": str(folder / ".remote"),
        "ANSIBLE_ASYNC_DIR": str(folder / ".async"),
        "ANSIBLE_LOCALHOST_WARNING": "0",
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": "0",
    }


def _output(folder: Path, environ: Mapping[str, str], words: Sequence[str | Path], fails: bool) -> str:
    done = subprocess.run(
        [BIN / "ansible-playbook", *words],
        env=environ,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    assert bool(done.returncode) == fails, done.stdout[-6000:]
    return done.stdout
