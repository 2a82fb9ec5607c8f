"""Runs an engine task as an Ansible module: the path for other hosts, other interpreters, become and async."""

from __future__ import annotations

import gc
import glob
import os
import select
import threading
from contextlib import suppress

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from ._core.libraries import MISSING
from ._core.values import Json
from ._pipeline.memory import Note, RunMemory
from ._pipeline.run import Run, Task, perform


class QuietModule(AnsibleModule):
    def _load_params(self) -> None:
        super()._load_params()
        # What the action plugin sends beside the options: files, credentials and the run's memory.
        self.from_controller: Json = self.params.pop("_kubeplan", {})

    def _log_invocation(self) -> None:
        """Ansible would write all options, a Secret's values among them, to the host's system log."""

    def remove_own_file(self) -> None:
        """Without pipelining the arguments stand in the module's file, which a killed run would leave behind."""
        if self._tmpdir and not self._keep_remote_files:
            for path in glob.glob(os.path.join(glob.escape(os.path.expanduser(self._tmpdir)), "AnsiballZ_*.py")):
                with suppress(OSError):
                    os.unlink(path)


def run_as_module(module: QuietModule, task: Task) -> None:
    threading.Thread(target=_end_with_controller, daemon=True).start()
    module.remove_own_file()
    params: Json = {**module.params, **module.from_controller.get("params", {})}
    # Ansible copies these into the result as `invocation`.
    module.params.clear()
    # The engine prints no credential, and Ansible would blank out every name that happens to contain one.
    module.no_log_values.clear()
    if MISSING:
        module.fail_json(msg=missing_required_lib(MISSING[0]), missing_libraries=MISSING)
    given = module.from_controller
    notes = [Note(*note) for note in given.get("memory", ())]
    later = {(kind, namespace, name) for kind, namespace, name in given.get("declared_later", ())}
    run = Run(
        environ={**os.environ, **given.get("environ", {})},
        check_mode=module.check_mode,
        diff=module._diff,
        verbosity=module._verbosity,
        whole_run_previewed=given.get("whole_run_previewed", False),
        repeats_bundle=given.get("repeats_bundle", False),
        declared_later=lambda: later,
        commit=lambda: given.get("commit", ""),
        memory=RunMemory(given.get("memory_key", ""), lambda subject: [n for n in notes if n.subject == subject]),
    )
    # JSON has no cycles, and the process ends with the task.
    gc.disable()
    result = perform(task, params, run)
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if given.get("collects_memory"):
        result["controller_output"] = {"notes": list(map(list, run.memory.new_notes())), "saw_plans": run.saw_plans}
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def _end_with_controller() -> None:
    """Once nobody reads the result, the run was killed or the connection is lost, and no more may be written."""
    output = select.poll()
    output.register(1, select.POLLHUP)
    if any(events & (select.POLLERR | select.POLLHUP) for _descriptor, events in output.poll()):
        os._exit(1)
