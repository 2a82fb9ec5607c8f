"""stack_managed: each unit's options become the job of helm_managed or k8s_managed, and all go through one review."""

from __future__ import annotations

from functools import partial

from .._core.errors import KubeplanError, combine, did_you_mean
from .._core.paths import printable
from .._core.values import Json
from .._pipeline.options import pipeline_options
from .._pipeline.reviewing import DenyRules
from .._pipeline.run import Run
from .._pipeline.session import Session
from .._plan.planner import NOTHING_WRITTEN
from .._stack import graph
from .._stack.lock_file import Locked, lock_of, parse_locks
from .._stack.record import RELEASE, Entry
from .._stack.request import Loaded, StackRequest, UnitRequest, in_unit
from .._stack.stack import run_stack
from .chart_source import chart_source
from .helm_managed import release_job, release_options, release_warnings
from .helm_specs import check_release
from .managed import manifest_job
from .managed_options import managed_options
from .stack_lock import has_remote_chart
from .stack_specs import NAME, is_chart_unit, unit_with


def manage_stack(params: Json, run: Run) -> Json:
    check_stack(params)
    units = _Units(params, run)
    # Each unit has its own rules. What one of them masks is masked in the whole plan.
    shared = {**params, "deny": None, "allow": None, "_null": [name for name in units.null if not _is_rule(name)]}
    for option in ("sensitive_fields", "hidden_fields"):
        shared[option] = [*dict.fromkeys(p for each in (params, *units.sound.values()) for p in each.get(option) or ())]
    with Session(shared, run) as session:
        return run_stack(session, units.request(session))


def check_stack(params: Json) -> None:
    null, absent = params.get("_null", ()), params["state"] == "absent"
    faults = [
        (not NAME.fullmatch(params["name"] or ""), "name takes 1 to 63 lower-case letters, digits, - and ."),
        (not NAME.fullmatch(params["namespace"] or ""), "namespace takes 1 to 63 lower-case letters, digits and -."),
        (not params["state"], "state is empty. Give it a value, or leave it out."),
        ((params["parallel"] or 0) < 1, "parallel takes a number from 1."),
        (
            "only" in null or params["only"] in ([], [""]),
            "only is empty. Name the units to run or, to run all of them, leave it out.",
        ),
        (absent and params["only"], "state: absent removes the whole stack. To remove one unit, use prune: true."),
        (
            "lock_file" in null or params["lock_file"] == "",
            "lock_file is empty, so no chart would be held to its version. Name the file, or leave it out.",
        ),
    ]
    if errors := [KubeplanError(message) for is_fault, message in faults if is_fault]:
        raise combine(errors, NOTHING_WRITTEN)


def _is_rule(option: str) -> bool:
    return option.startswith(("deny", "allow"))


class _Units:
    def __init__(self, params: Json, run: Run) -> None:
        self._params = params
        self._run = run
        self._given: Json = params["_units"]
        self._errors: list[KubeplanError] = []
        self.null = params.get("_null", ())
        self.sound = {name: unit for name, unit in self._given.items() if not isinstance(unit, str)}
        self._locks = self._read_locks()

    def request(self, session: Session) -> StackRequest:
        params, only = self._params, self._params["only"]
        rules = {"": DenyRules(params, session.presenter)}
        for name, unit in self.sound.items():
            try:
                rules[name] = DenyRules(unit, session.presenter)
            except KubeplanError as error:
                self._errors.append(in_unit(name, error))
        for name in (name for name in only or () if name not in self._given):
            self._errors.append(KubeplanError(printable(f"only: {name} is no unit.{did_you_mean(name, self._given)}")))
        units = {name: self._unit(name, unit) for name, unit in self._given.items()}
        if faults := list(graph.faults({name: unit.needs for name, unit in units.items()})):
            # The units are still planned, so that their own faults are named too.
            self._errors += faults
            units = {name: unit._replace(needs=()) for name, unit in units.items()}
        return StackRequest(
            params["name"],
            params["namespace"],
            params["create_namespace"] and bool(units),
            units,
            tuple(only) if only else None,
            params["prune"] or params["state"] == "absent",
            params["parallel"],
            pipeline_options(params, self._run.check_mode),
            self._removal,
            self._creation,
            lambda name: rules.get(name) or rules[""],
            tuple(self._errors),
        )

    def _read_locks(self) -> dict[str, Locked] | None:
        """None if the charts are held to no file, or the file's own fault is all that can be said."""
        path, text = self._params["lock_file"], self._params.get("_lock_text")
        try:
            if path and self._given and text is None:
                raise KubeplanError(f"lock_file: {printable(path)} was not found. Write it with stack_lock.")
            return parse_locks(path, text) if path and text is not None else None
        except KubeplanError as error:
            self._errors.append(error)
            return None

    def _unit(self, name: str, unit: Json | str) -> UnitRequest:
        if isinstance(unit, str):
            return UnitRequest(name, partial(_refuse, unit))
        unit = {**unit, "expect_plan": self._params["expect_plan"]}
        common = UnitRequest(
            name, partial(self._load, name, unit), tuple(unit["needs"]), chose_wait=unit["_chose_wait"]
        )
        if is_chart_unit(unit):
            return common._replace(
                namespace=unit["release_namespace"],
                release=unit["release_name"],
                creates_namespace=unit["create_namespace"],
                leaves=unit["release_state"] == "absent",
            )
        return common._replace(
            namespace=unit["namespace"],
            bundle=unit["bundle"] if unit["state"] != "patched" else None,
            leaves=unit["state"] in ("absent", "released"),
        )

    def _load(self, name: str, unit: Json) -> Loaded:
        run = self._run
        if not is_chart_unit(unit):
            options = managed_options(unit, run)
            return Loaded(manifest_job(unit, run, options), options)
        check_release(unit, run.environ)
        options, warnings = release_options(unit, run.check_mode), release_warnings(unit)
        if self._locks is not None and has_remote_chart(unit, run):
            locked = lock_of(self._params["lock_file"], self._locks, name, chart_source(unit, run))
            unit = {**unit, "_locked": [locked.version, locked.digest]}
        return Loaded(release_job(unit, run), options, tuple(warnings))

    def _removal(self, name: str, entry: Entry) -> UnitRequest:
        kind, namespace, own_name = entry.identity
        if kind == RELEASE:
            options = {"chart_ref": None, "release_name": own_name, "release_namespace": namespace}
            options["release_state"] = "absent"
        else:
            options = {"bundle": own_name, "namespace": None if entry.from_context else namespace, "state": "absent"}
        return self._unit(name, unit_with({**options, "field_manager": entry.field_manager}, self._params))

    def _creation(self, namespace: str) -> Loaded:
        """With the label that Helm gives it."""
        metadata = {"name": namespace, "labels": {"name": namespace}}
        definition = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
        return self._load("", unit_with({"resource_definition": definition, "wait": False}, self._params))


def _refuse(fault: str) -> Loaded:
    raise KubeplanError(fault)
