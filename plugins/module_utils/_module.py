"""Runs an engine task as an Ansible module: the path for other hosts, other interpreters, become and async."""

from __future__ import annotations

import os

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from ._core.errors import KubeplanError
from ._core.libraries import MISSING
from ._core.values import Json
from ._manifests.documents import SourceText
from ._tasks.recall import Note, Recall
from ._tasks.run import Run, Task, perform


class QuietModule(AnsibleModule):
    def _load_params(self) -> None:
        super()._load_params()
        # What the action plugin sends beside the options: files, credentials and the run's memory.
        self.from_controller: Json = self.params.pop("_kubeplan", {})

    def _log_invocation(self) -> None:
        """Ansible would write all options, a Secret's values among them, to the host's system log."""


def run_as_module(module: QuietModule, task: Task) -> None:
    params: Json = dict(module.params)
    # Ansible copies these into the result as `invocation`.
    module.params.clear()
    # The engine prints no credential, and Ansible would blank out every name that happens to contain one.
    module.no_log_values.clear()
    if MISSING:
        module.fail_json(msg=missing_required_lib(MISSING[0]), missing_libraries=MISSING)
    given = module.from_controller
    recall = Recall(lambda _server: [Note(*note) for note in given.get("memory", ())])
    run = Run(
        environ={**os.environ, **given.get("environ", {})},
        check_mode=module.check_mode,
        diff=module._diff,
        verbosity=module._verbosity,
        sources=[SourceText(name, text) for name, text in given.get("sources", ())],
        source_errors=[KubeplanError(message) for message in given.get("source_errors", ())],
        whole_run_previewed=given.get("whole_run_previewed", False),
        recall=recall,
        memory_key=given.get("memory_key", ""),
    )
    result = perform(task, params, run)
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if given.get("collects_memory"):
        result["controller_output"] = [recall.server, recall.authority, run.new_memory]
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
