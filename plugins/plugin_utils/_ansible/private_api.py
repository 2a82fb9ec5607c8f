"""All that the controller's plugins use of Ansible beyond its public API. A new ansible-core can break only this.

The module's side has its own few such uses, in module_utils/_module.py.
"""

from __future__ import annotations

import multiprocessing
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any

from ansible import constants as C  # noqa: N812 - Ansible's convention
from ansible import context
from ansible import template as ansible_template
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import lookup_loader


def command_line() -> Mapping[str, Any]:
    """The parsed options of the program that runs, such as `check` and `forks`."""
    return context.CLIARGS


def run_folder() -> str:
    """A private folder that a run's forks share, and that goes when the run ends."""
    return str(C.DEFAULT_LOCAL_TMP)


def configured_interpreter(variables: Mapping[str, Any]) -> Any:
    return C.config.get_config_value("INTERPRETER_PYTHON", variables=variables)


def loader_of(plugin: Any) -> Any:
    return plugin._loader


def templar_of(plugin: Any) -> Any:
    return plugin._templar


def decrypt_vault(loader: Any, data: bytes) -> bytes:
    """The public ways either write the plain text to a file or parse it."""
    return bytes(loader._vault.decrypt(data))


def is_vault_value(value: Any) -> bool:
    """Whether it is an inline !vault value, whose class differs between versions."""
    return "Encrypted" in type(value).__name__


def event_field(event: Any, name: str) -> Any:
    """A callback event's `result`, `task` or `host`. ansible-core 2.19 made them public, and deprecates the others."""
    return getattr(event, name if hasattr(event, name) else f"_{name}")


def as_written(task: Any) -> Mapping[str, Any]:
    """The task as it stands in its file, with no template evaluated."""
    return task.get_ds() or {}


def render(templar: Any, text: str, overrides: Mapping[str, Any], **scope: Any) -> Any:
    """Renders a template file's text as Ansible's template module does."""
    how = {"preserve_trailing_newlines": True, "escape_backslashes": False, "overrides": overrides}
    if hasattr(ansible_template, "trust_as_template"):
        return templar.copy_with_new_env(**scope).template(ansible_template.trust_as_template(text), **how)
    # Before ansible-core 2.19.
    renderer = templar.copy_with_new_env(environment_class=ansible_template.AnsibleEnvironment, **scope)
    return renderer.do_template(text, **how)


def _locals_of(function: str, name: str) -> Mapping[str, Any]:
    """Those of the nearest caller that has this variable. A fork keeps the frames of the process that made it."""
    frame: FrameType | None = sys._getframe()
    while frame and not (frame.f_code.co_name == function and name in frame.f_locals):
        frame = frame.f_back
    return frame.f_locals if frame else {}


def running_loop() -> tuple[Any, Sequence[Any]] | None:
    """The task as it was written and all the items of its loop. An action is told only of the current item."""
    loop = _locals_of("_run_loop", "items")
    return (vars(multiprocessing.current_process())["_task"], loop["items"]) if loop else None


class RestOfRun:
    """What follows the running task. Make it in the worker's main thread."""

    def __init__(self) -> None:
        self._worker = vars(multiprocessing.current_process())
        self._iterator = _locals_of("run", "iterator").get("iterator")
        playbook = _locals_of("run", "plays")
        self._plays = playbook["plays"][playbook["plays"].index(playbook["play"]) + 1 :] if playbook else []
        # As it was written, not yet templated.
        self.current = self._worker["_task"]

    def tasks(self) -> Iterator[tuple[Any, Callable[[], dict[str, Any]]]]:
        """Each task with a function that gives its variables, the running one first if it loops."""
        host, manager = self._worker["_host"], self._worker["_variable_manager"]
        if not self._iterator:
            raise AnsibleError("The tasks that follow cannot be found.")
        iterator, start = self._iterator, self._iterator.get_host_state(host)
        rest = iter(lambda: iterator.get_next_task_for_host(host)[1], None)
        own = [self.current] if self.current.loop is not None else []
        ahead = [(iterator._play, host, task) for task in (*own, *rest)]
        iterator.set_state_for_host(host.name, start)
        for play in self._plays:
            with suppress(AnsibleError):
                hosts = manager._inventory.get_hosts(play.hosts)
                tasks = [task for block in play.compile() for task in block.filter_tagged_tasks({}).get_tasks()]
                ahead += [(play, each, task) for each in ([host] if host in hosts else hosts) for task in tasks]
        for play, each, task in ahead:
            yield task, partial(manager.get_vars, play=play, host=each, task=task)


def loop_items(task: Any, loader: Any, templar: Any, variables: Mapping[str, Any]) -> Sequence[Any] | None:
    """The items of a task that has yet to run; None if it does not loop."""
    if task.loop is None:
        return None
    variables = {**variables, "ansible_search_path": [*task.get_search_path(), loader.get_basedir()]}
    templar = templar.copy_with_new_env(available_variables=variables)
    terms = templar.template(task.loop)
    if not task.loop_with:
        return list(terms)
    lookup = lookup_loader.get(task.loop_with, loader=loader, templar=templar)
    return list(lookup.run(terms if isinstance(terms, list) else [terms], variables=variables))


@contextmanager
def only_lookups(names: Collection[str]) -> Iterator[None]:
    """Makes any lookup but these built-in ones an error."""
    load = lookup_loader.get

    def get(name: str, *args: Any, **kwargs: Any) -> Any:
        if name.removeprefix("ansible.builtin.") not in names:
            raise AnsibleError(f"The lookup {name} is not run ahead of its task.")
        return load(name, *args, **kwargs)

    lookup_loader.get = get
    try:
        yield
    finally:
        del lookup_loader.get


def holds(templar: Any, condition: Any) -> bool:
    """Evaluates one entry of `when`."""
    if hasattr(templar, "evaluate_conditional"):
        return bool(templar.evaluate_conditional(condition))
    # Before ansible-core 2.19.
    return bool(templar.template(f"{{% if {templar.template(condition)} %}}yes{{% endif %}}"))


def registered_as(task: Any) -> list[str]:
    """The variables that get the task's result. Newer versions of Ansible keep `register` as a map."""
    names = task.register
    return [names] if isinstance(names, str) else list(names or ())


def end_retries(task: Any) -> None:
    """Ansible reads these from the running task anew after each attempt."""
    task.until, task.failed_when = [], []


def is_real_task() -> bool:
    """Whether the worker's task says `check_mode: false`. A lookup is not told of its task."""
    return getattr(vars(multiprocessing.current_process()).get("_task"), "check_mode", None) is False


class OpenAction(ActionBase):
    """ActionBase, with public names for what our actions need of it."""

    # Variables with these prefixes stay off a module's command line, which Ansible prints at -vvv.
    unprinted_prefixes: tuple[str, ...] = ()

    task = property(lambda self: self._task)
    connection = property(lambda self: self._connection)
    loader = property(loader_of)
    templar = property(templar_of)

    def begin(self, task_vars: Mapping[str, Any] | None) -> None:
        # ansible-core 2.15 ignores these as class attributes.
        self._supports_async = self._supports_check_mode = True
        super().run(None, task_vars)

    def remove_remote_folder(self) -> None:
        self._remove_tmp_path(self._connection._shell.tmpdir)

    def task_environment(self) -> dict[str, str]:
        """The `environment:` of the play, the blocks and the task, merged and templated."""
        merged: dict[str, Any] = {}
        super()._compute_environment_string(merged)
        # Joining gives a plain str, where str() would keep Ansible's subclass.
        return {"".join(name): "".join(str(value)) for name, value in merged.items()}

    def execute_module(self, name: str, arguments: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
        if self._task.async_val and not self._task.until:
            # The commands that poll for the result take their variables from here.
            self._task.environment = [self._printable_environment()]
        wrap = bool(self._task.async_val) and not self._connection.has_native_async
        return dict(self._execute_module(name, arguments, task_vars=variables, wrap_async=wrap))

    def _printable_environment(self) -> dict[str, str]:
        return {k: v for k, v in self.task_environment().items() if not k.startswith(self.unprinted_prefixes)}

    def _compute_environment_string(self, raw_environment_out: dict[str, str] | None = None) -> str:
        printable = self._printable_environment()
        if raw_environment_out is not None:
            raw_environment_out.update(printable)
        return str(self._connection._shell.env_prefix(**printable))
