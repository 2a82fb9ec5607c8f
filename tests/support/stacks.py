"""One stack in a workshop's namespace, with the engine in this process."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.stack_lock import lock_stack
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.stack_managed import check_stack, manage_stack
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.stack_specs import STACK_LOCK_SPEC, STACK_SPEC
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.stack_files import validated_unit, with_units

from .charts import Release, write_chart
from .samples import config_map
from .workshop import Json, Result, Workshop, no_writes


def outcomes(result: Result) -> dict[str, str]:
    return {name: unit["outcome"] for name, unit in result["units"].items()}


def unit_actions(result: Result) -> dict[str, str]:
    return {unit["name"]: unit["action"] for unit in result["plan"]["units"]}


def unit_needs(result: Result) -> dict[str, list[str]]:
    return {unit["name"]: unit["needs"] for unit in result["plan"]["units"]}


class Stack:
    """`lock_text` stands for the content of the lock file, which only the action plugins read and write."""

    def __init__(self, shop: Workshop, folder: Path, name: str = "platform") -> None:
        self.shop = shop
        self.folder = folder
        self.name = name
        self.release = Release(shop, folder)
        self.lock_text: str | None = None

    def chart(self, name: str, *objects: Json, files: Json | None = None, **options: Any) -> Json:
        folder = write_chart(self.folder / "charts" / name, *objects, files=files)
        return {"chart_ref": str(folder), "namespace": self.shop.namespace, **options}

    def manifests(self, *objects: Json | None, **options: Any) -> Json:
        return {"definition": list(objects), "namespace": self.shop.namespace, **options}

    def run(self, units: Any, *, check: bool = False, fails: bool | None = False, **options: Any) -> Result:
        def task(params: Json, run: Any) -> Json:
            check_stack(params)
            return manage_stack({**params, "_units": {}} if params["state"] == "absent" else self._read(params), run)

        whole = {"name": self.name, "namespace": self.shop.namespace, "units": units, "wait_timeout": 30, **options}
        return self._perform(task, STACK_SPEC, whole, check, fails)

    def preview(self, units: Any, **options: Any) -> Result:
        with no_writes(self.shop.plane):
            return self.run(units, check=True, **options)

    def refused(self, units: Any, **options: Any) -> str:
        """The message of a run that fails before any write."""
        with no_writes(self.shop.plane):
            return self.run(units, fails=True, **options)["msg"]

    def converge(self, units: Any, **options: Any) -> Result:
        """Previews, runs under that approval and runs again. Returns the preview."""
        preview = self.preview(units, **options)
        assert self.run(units, expect_plan=[preview["plan"]["id"]], **options)["changed"] == preview["changed"]
        with no_writes(self.shop.plane):
            again = self.run(units, **options)
        assert not again["changed"], again.text
        return preview

    def lock(self, units: Json, *, check: bool = False, fails: bool = False, **options: Any) -> Result:
        whole = {"units": units, "lock_file": "platform.lock", **options}
        result = self._perform(
            lambda given, run: lock_stack(self._read(given), run), STACK_LOCK_SPEC, whole, check, fails
        )
        if not (check or fails):
            self.lock_text = result["lock_text"]
        return result

    def record(self) -> Json | None:
        return self.shop.get(config_map(f"kubeplan-stack.{self.name}"))

    def recorded(self) -> list[str]:
        record = self.record()
        listed = json.loads(record["metadata"]["annotations"]["kubeplan.core/units"]) if record else []
        return [entry["unit"] for entry in listed]

    def releases(self) -> dict[str, list[str]]:
        """The status of each release's revisions. It fails if a lock was left."""
        found: dict[str, list[str]] = {}
        for labels in (secret["metadata"]["labels"] for secret in self.release.secrets()):
            found.setdefault(labels["name"], []).append(labels["status"])
        return found

    def uid(self, manifest: Json) -> str | None:
        return (self.shop.get(manifest) or {"metadata": {}})["metadata"].get("uid")

    def _read(self, params: Json) -> Json:
        return {**with_units(params, lambda _unit: None), "_lock_text": self.lock_text}

    def _perform(self, task: Any, spec: Json, options: Json, check: bool, fails: bool | None) -> Result:
        params = validated_unit(json.loads(json.dumps(options, default=str)), spec, "stack")
        result = self.shop.perform(task, params, check, self.release.variables)
        assert fails is None or bool(result.get("failed")) == fails, result.get("msg")
        return Result(json.loads(json.dumps(result)))
