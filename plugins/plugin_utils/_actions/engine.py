"""The action plugins' common part: run the engine here if the task is local, else ship it as a module."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from ansible.utils.display import Display

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.libraries import MISSING
from ...module_utils._core.values import Json, dig
from ...module_utils._pipeline.memory import Note
from ...module_utils._pipeline.run import Run, Task, perform
from .._ansible.plain import plain
from .._ansible.private_api import OpenAction, command_line, configured_interpreter
from .._inputs.files import search_folders, with_connection_files
from .._inputs.task_secrets import TaskSecrets
from .._reports.review_files import review_input, set_complete_plan_aside
from .arguments import null_options, validated
from .colour import coloured
from .commit import commit_of
from .deferring import deferred_if_waiting
from .lifetime import end_with_parent, pause_collector
from .look_ahead import declared_later
from .memory_store import MemoryStore


class EngineAction(OpenAction):
    """`execute` may add JSON to `params` under names that begin with _. It reaches the task wherever that runs."""

    module_name: ClassVar[str]
    argument_spec: ClassVar[Json]
    engine: ClassVar[Task]
    # Whether the task plans changes, as opposed to only reading.
    plans = False
    unprinted_prefixes = ("K8S_AUTH_", "SOPS_")

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        self.begin(task_vars)
        end_with_parent()
        pause_collector()
        self.variables = task_vars or {}
        self.secrets = TaskSecrets(self.task, self.loader, self.templar, self.variables)
        try:
            arguments = plain(self.task.args)
            params = validated(arguments, self.argument_spec, self.module_name)
            params["_null"] = null_options(arguments, self.argument_spec)
            if self.is_local():
                params = with_connection_files(params, search_folders(self.search_path()), self.loader)
            result = self.execute(params, self._new_run())
        except KubeplanError as error:
            result = {"changed": False, "failed": True, "msg": str(error)}
        finally:
            if not self.task.async_val:
                self.remove_remote_folder()
        # It repeats the options, a Secret's values among them.
        result.pop("invocation", None)
        return self.secrets.scrubbed(result)

    def execute(self, params: Json, run: Run) -> Json:
        """Runs the engine with the run's memory, and keeps what it adds to that."""
        store = self._memory_store()
        params["_secrets"] = self.secrets.within(params)
        if self.runs_in_process():
            result, notes = perform(type(self).engine, params, run), run.memory.new_notes()
        else:
            result = self._run_module(params, self._circumstances(run, store))
            noted = result.pop("controller_output", {})
            notes, run.saw_plans = [Note(*note) for note in noted.get("notes", ())], noted.get("saw_plans", False)
        store.append(notes)
        return deferred_if_waiting(self, result, run)

    def execute_plan(self, params: Json, run: Run, prunes: bool = False) -> Json:
        """For a task that plans: it is held to the run's review, and its plan is coloured."""
        self.plans = True
        folders, machine = search_folders(self.search_path()), self._remote_machine()
        params["_review"] = review_input(params, run.environ, folders, machine, bool(self.task.async_val))
        if prunes:
            run.declared_later = declared_later(self)
        run.commit = lambda: commit_of(run.environ, self.search_path())
        result = EngineAction.execute(self, params, run)
        set_complete_plan_aside(result, str(self.variables.get("inventory_hostname")))
        if text := dig(result, "diff", "prepared"):
            result["diff"]["prepared"] = coloured(text)
            # Ansible prints no diff for a task that is unchanged, as one is whose changes are all held.
            if not (result.get("changed") or result.get("failed") or self.task.no_log):
                Display().display(result["diff"]["prepared"])
        return result

    def _remote_machine(self) -> str | None:
        return None if self.is_local() else str(self.task.delegate_to or self.variables.get("inventory_hostname"))

    def _memory_store(self) -> MemoryStore:
        return MemoryStore(str(self.variables.get("inventory_hostname")), self._remote_machine())

    def _circumstances(self, run: Run, store: MemoryStore) -> Json:
        """What a module needs to make its own `Run` of."""
        return {
            "memory": list(map(list, store.read())),
            "memory_key": run.memory.key,
            # An async task's result does not come back through this plugin.
            "collects_memory": not self.task.async_val,
            "whole_run_previewed": run.whole_run_previewed,
            "repeats_bundle": run.repeats_bundle,
            "declared_later": list(map(list, run.declared_later())),
            "commit": "" if run.check_mode else run.commit(),
        }

    def _run_module(self, params: Json, extras: Json) -> Json:
        # Sent with the arguments, since Ansible prints a module's command line at -vvv and sudo drops variables.
        inherited = {k: v for k, v in os.environ.items() if self.is_local() and k.startswith(self.unprinted_prefixes)}
        given = {k: v for k, v in self.task_environment().items() if k.startswith(self.unprinted_prefixes)}
        extras["environ"] = {**inherited, **given}
        extras["params"] = {name: value for name, value in params.items() if name.startswith("_")}
        arguments = {**_without_unset(params, self.argument_spec), "_kubeplan": extras}
        result = self.execute_module(self.module_name, arguments, self._module_variables())
        # An older Python fails while importing the module, which therefore cannot say this itself.
        if "'type' object is not subscriptable" in f"{result.get('module_stdout')}{result.get('module_stderr')}":
            raise KubeplanError(f"{self.module_name} needs Python 3.9 or later. Set ansible_python_interpreter.")
        return result

    def is_local(self) -> bool:
        return self.connection.transport in ("local", "ansible.builtin.local", "ansible.legacy.local")

    def runs_in_process(self) -> bool:
        """In this process, become, async and another interpreter would be silently ignored."""
        if MISSING or not self.is_local() or self.connection.become or self.task.async_val:
            return False
        interpreter = self._chosen_interpreter()
        return not interpreter or interpreter == sys.executable or _identity(interpreter) == _identity(sys.executable)

    def search_path(self) -> list[str]:
        return [*map(str, self.task.get_search_path()), str(self.loader.get_basedir())]

    def _executing_host_variables(self) -> Json:
        return (self.variables.get("ansible_delegated_vars") or {}).get(self.task.delegate_to, self.variables)

    def _chosen_interpreter(self) -> str | None:
        setting = configured_interpreter(self._executing_host_variables())
        interpreter = str(self.templar.template(setting) or "auto").strip()
        return None if interpreter.startswith("auto") else interpreter

    def _module_variables(self) -> Json:
        """Adding become or async to a local task must not move it to a discovered Python without the libraries."""
        if MISSING or not self.is_local() or self._chosen_interpreter():
            return self.variables
        own = {**self._executing_host_variables(), "ansible_python_interpreter": sys.executable}
        delegate = self.task.delegate_to
        return {**self.variables, "ansible_delegated_vars": {delegate: own}} if delegate else own

    def _new_run(self) -> Run:
        display = Display()
        subject = f"[{self.variables.get('inventory_hostname')}]"
        return Run(
            environ={**os.environ, **self.task_environment()},
            check_mode=bool(self.task.check_mode),
            diff=bool(self.task.diff),
            verbosity=display.verbosity,
            progress=lambda line: None if self.task.no_log else display.display(f"{subject} {line}"),
            whole_run_previewed=bool(command_line().get("check")),
            memory=self._memory_store().open(),
        )


def _identity(interpreter: str) -> tuple[str, str]:
    """Two virtual environments share one binary, and differ in their folder."""
    return os.path.realpath(os.path.dirname(interpreter)), os.path.realpath(interpreter)


def _without_unset(params: Any, spec: Json) -> Any:
    if isinstance(params, list):
        return [_without_unset(item, spec) for item in params]
    return {
        name: _without_unset(value, spec[name]["options"]) if "options" in spec[name] else value
        for name, value in params.items()
        if value is not None and name in spec
    }
