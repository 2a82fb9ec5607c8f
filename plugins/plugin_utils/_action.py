"""The action plugins' common part: run the engine here if the task is local, else ship it as a module."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from ansible import constants as C  # noqa: N812 - Ansible's convention
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.libraries import MISSING
from ..module_utils._core.values import Json
from ..module_utils._tasks.run import Run, Task, perform
from ._arguments import validated
from ._plain import plain
from ._sources import search_folders, with_connection_files

_AUTH_PREFIX = "K8S_AUTH_"


class EngineAction(ActionBase):
    module_name: ClassVar[str]
    argument_spec: ClassVar[Json]

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        self._supports_async = True
        self._supports_check_mode = True
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        try:
            params = validated(plain(self._task.args), self.argument_spec, self.module_name)
            if self.is_local():
                params = with_connection_files(params, search_folders(self.search_path()), self._loader)
            result = self.execute(params, self._new_run())
        except KubeplanError as error:
            result = {"changed": False, "failed": True, "msg": str(error)}
        finally:
            if not self._task.async_val:
                self._remove_tmp_path(self._connection._shell.tmpdir)
        # It repeats the options, a Secret's values among them.
        result.pop("invocation", None)
        return result

    def execute(self, params: Json, run: Run) -> Json:
        raise NotImplementedError

    def dispatch(self, task: Task, params: Json, run: Run) -> Json:
        return perform(task, params, run) if self.runs_in_process() else self.run_module(params)

    def run_module(self, params: Json, **extras: Any) -> Json:
        own = {**os.environ, **self._task_environment()} if self.is_local() else self._task_environment()
        # Sent with the arguments, since Ansible prints a module's command line at -vvv and sudo drops variables.
        extras["environ"] = {name: value for name, value in own.items() if name.startswith(_AUTH_PREFIX)}
        if self._task.async_val and not self._task.until:
            # The commands that poll for the result take their variables from here.
            self._task.environment = [_without_auth(self._task_environment())]
        result = self._execute_module(
            self.module_name,
            {**_without_unset(params, self.argument_spec), "_kubeplan": extras},
            task_vars=self._module_variables(),
            wrap_async=bool(self._task.async_val) and not self._connection.has_native_async,
        )
        # An older Python fails while importing the module, which therefore cannot say this itself.
        if "'type' object is not subscriptable" in f"{result.get('module_stdout')}{result.get('module_stderr')}":
            raise KubeplanError(f"{self.module_name} needs Python 3.9 or later. Set ansible_python_interpreter.")
        return result

    def is_local(self) -> bool:
        return self._connection.transport in ("local", "ansible.builtin.local", "ansible.legacy.local")

    def runs_in_process(self) -> bool:
        """In this process, become, async and another interpreter would be silently ignored."""
        if MISSING or not self.is_local() or self._connection.become or self._task.async_val:
            return False
        interpreter = self._chosen_interpreter()
        return not interpreter or interpreter == sys.executable or _identity(interpreter) == _identity(sys.executable)

    def search_path(self) -> list[str]:
        return [*map(str, self._task.get_search_path()), str(self._loader.get_basedir())]

    def _executing_host_variables(self) -> Json:
        return (self.variables.get("ansible_delegated_vars") or {}).get(self._task.delegate_to, self.variables)

    def _chosen_interpreter(self) -> str | None:
        setting = C.config.get_config_value("INTERPRETER_PYTHON", variables=self._executing_host_variables())
        interpreter = str(self._templar.template(setting) or "auto").strip()
        return None if interpreter.startswith("auto") else interpreter

    def _module_variables(self) -> Json:
        """Adding become or async to a local task must not move it to a discovered Python without the libraries."""
        if MISSING or not self.is_local() or self._chosen_interpreter():
            return self.variables
        own = {**self._executing_host_variables(), "ansible_python_interpreter": sys.executable}
        delegate = self._task.delegate_to
        return {**self.variables, "ansible_delegated_vars": {delegate: own}} if delegate else own

    def _task_environment(self) -> dict[str, str]:
        merged: Json = {}
        super()._compute_environment_string(merged)
        return {plain(name): str(plain(value)) for name, value in merged.items()}

    def _compute_environment_string(self, raw_environment_out: Json | None = None) -> str:
        public = _without_auth(self._task_environment())
        if raw_environment_out is not None:
            raw_environment_out.update(public)
        return self._connection._shell.env_prefix(**public)

    def _new_run(self) -> Run:
        display = Display()
        subject = f"[{self.variables.get('inventory_hostname')}]"
        return Run(
            environ={**os.environ, **self._task_environment()},
            check_mode=bool(self._task.check_mode),
            diff=bool(self._task.diff),
            verbosity=display.verbosity,
            progress=lambda line: None if self._task.no_log else display.display(f"{subject} {line}"),
        )


def _without_auth(environ: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in environ.items() if not name.startswith(_AUTH_PREFIX)}


def _identity(interpreter: str) -> tuple[str, str]:
    """Two virtual environments share one binary, and differ in their folder."""
    return os.path.realpath(os.path.dirname(interpreter)), os.path.realpath(interpreter)


def _without_unset(params: Json, spec: Json) -> Json:
    return {
        name: _without_unset(value, spec[name]["options"]) if "options" in spec[name] else value
        for name, value in params.items()
        if value is not None and name in spec
    }
