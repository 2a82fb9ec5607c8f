"""The action plugins' common part: run the engine here if the task is local, else ship it as a module."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from ansible.utils.display import Display

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.libraries import MISSING
from ...module_utils._core.values import Json, dig
from ...module_utils._pipeline.recall import Recall
from ...module_utils._pipeline.run import Run, Task, perform
from .._ansible.plain import plain
from .._ansible.private_api import OpenAction, command_line, configured_interpreter
from .._inputs.files import search_folders, with_connection_files
from .._reports.review_files import review_input, set_complete_plan_aside
from .arguments import null_options, validated
from .colour import coloured
from .lifetime import end_with_parent
from .memory_store import MemoryStore


class EngineAction(OpenAction):
    """`execute` may add JSON to `params` under names that begin with _. It reaches the task wherever that runs."""

    module_name: ClassVar[str]
    argument_spec: ClassVar[Json]
    engine: ClassVar[Task]
    unprinted_prefixes = ("K8S_AUTH_", "SOPS_")

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        self.begin(task_vars)
        end_with_parent()
        self.variables = task_vars or {}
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
        return result

    def execute(self, params: Json, run: Run) -> Json:
        return perform(type(self).engine, params, run) if self.runs_in_process() else self.run_module(params)

    def execute_with_memory(self, params: Json, run: Run) -> Json:
        """For a task that plans: it gets the run's memory and adds to it, and its plan is coloured."""
        host = str(self.variables.get("inventory_hostname"))
        machine = None if self.is_local() else str(self.task.delegate_to or host)
        store, folders = MemoryStore(host, machine), search_folders(self.search_path())
        params["_review"] = review_input(params, run.environ, folders, machine, bool(self.task.async_val))
        run.memory_key = store.key()
        run.whole_run_previewed = bool(command_line().get("check"))
        if self.runs_in_process():
            run.recall = Recall(store.read)
            result = perform(type(self).engine, params, run)
            store.append(run.recall.server, run.recall.authority, run.new_memory)
        else:
            result = self.run_module(
                params,
                memory=list(map(list, store.read())),
                memory_key=run.memory_key,
                whole_run_previewed=run.whole_run_previewed,
                repeats_bundle=run.repeats_bundle,
                declared_later=list(map(list, run.declared_later())),
                # An async task's result does not come back through this plugin.
                collects_memory=not self.task.async_val,
            )
            if noted := result.pop("controller_output", None):
                store.append(*noted)
        set_complete_plan_aside(result, host)
        if text := dig(result, "diff", "prepared"):
            result["diff"]["prepared"] = coloured(text)
        return result

    def run_module(self, params: Json, **extras: Any) -> Json:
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
