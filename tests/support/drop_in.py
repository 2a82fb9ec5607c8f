"""Runs the modules that have kubernetes.core's names in this process, as `Workshop.run` does k8s_managed."""

from __future__ import annotations

import importlib
import json
from typing import Any

from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.arguments import null_options, validated

from .workshop import Result, Workshop, no_writes


class Module:
    """`defaults` are options for every call."""

    def __init__(self, shop: Workshop, module: str, /, **defaults: Any) -> None:
        self._shop = shop
        self._defaults = defaults
        self._action = importlib.import_module(
            f"ansible_collections.kubeplan.core.plugins.action.{module}"
        ).ActionModule

    def run(self, *, check: bool = False, fails: bool = False, **options: Any) -> Result:
        given, spec = json.loads(json.dumps(self._defaults | options, default=str)), self._action.argument_spec
        params = {**validated(given, spec, self._action.module_name), "_null": null_options(given, spec)}
        result = self._shop.perform(self._action.engine, params, check)
        assert bool(result.get("failed")) == fails, result.get("msg")
        return Result(json.loads(json.dumps(result)))

    def preview(self, **options: Any) -> Result:
        with no_writes(self._shop.plane):
            return self.run(check=True, **options)

    def refused(self, **options: Any) -> str:
        """The message of a task that fails alike in check mode and in a run, writing nothing."""
        previewed = self.preview(fails=True, **options)
        with no_writes(self._shop.plane):
            assert self.run(fails=True, **options)["msg"] == previewed["msg"]
        return previewed["msg"]

    def converge(self, **options: Any) -> Result:
        """Previews, runs under that approval, and runs again, which must do nothing. Returns the run."""
        preview = self.preview(**options)
        run = self.run(**options, expect_plan=[preview["plan"]["id"]])
        assert preview["changed"]
        assert (run["changed"], run.actions, run.changes) == (True, preview.actions, preview.changes)
        with no_writes(self._shop.plane):
            again = self.run(**options)
        assert (again["changed"], again.actions) == (False, {})
        return run
