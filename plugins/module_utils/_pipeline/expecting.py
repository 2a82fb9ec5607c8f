"""`expect_report`: holds each task to the reviewed ids, and the cluster to the review before the run's first write."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .._cluster.answers import ApiError
from .._cluster.discovery import UnknownKindError
from .._cluster.reading import read_objects
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref
from .._core.values import Json, digest
from .._model.plan import Plan
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN
from .._report import differences
from .._report.reviewed import without_login

_MOST_LINES = 200
# In the run's memory beside the ids of the reviewed tasks that are behind us.
_WRITING = "writing"


class ExpectedReport:
    def __init__(self, given: Json, whole_run_previewed: bool) -> None:
        self._whole_run_previewed = whole_run_previewed
        self._report: Json = given["report"]
        self._name = self._report["name"]
        self._machine = given.get("machine", "")
        self._run_folder = given.get("run_folder")
        self._follows_async = given.get("follows_async")

    def hold(self, context: Context, plan: Plan, plan_id: str, data: Callable[[], Json]) -> list[str]:
        """Raises what differs from the review, and returns warnings."""
        server, memory = without_login(plan.server), context.earlier
        tasks = [task for task in self._report["tasks"] if task["server"] == server]
        approved = {*self._report["plan_ids"], *(task["plan_id"] for task in tasks)}
        # A task under no_log does not tell its server.
        if not (tasks or any(task.get("hidden") for task in self._report["tasks"])):
            others = listed(task["server"] for task in self._report["tasks"] if task["server"]) or "no cluster"
            raise KubeplanError(f"{self._name} is a report on {others}, and not on {server}. {NOTHING_WRITTEN}")
        pending = [task for task in tasks if not task["applied"]]
        has_started = _WRITING in memory.reviewed() or self._follows_async or self._is_marked(server)
        if not plan.changed:
            # An earlier run with this report may have done this task.
            if not has_started and (done := differences.nearest_task({step.ref for step in plan.steps}, pending)):
                memory.note_reviewed(done["plan_id"])
            return []
        if plan_id not in approved:
            raise self._unreviewed(data(), pending)
        behind = {plan_id, *memory.reviewed()}
        if has_started:
            return []
        warnings = self._check_cluster(context, server, pending, behind)
        # A task that is only previewed in a real run leaves the first write still to come.
        if self._whole_run_previewed or not context.options.check_mode:
            memory.note_reviewed(_WRITING)
            if self._run_folder:
                # Under become, the folder may be another user's.
                with suppress(OSError):
                    self._mark(server).touch()
        return warnings

    def _unreviewed(self, plan: Json, tasks: list[Json]) -> KubeplanError:
        refs, steps = map(differences.ref_of_entry, plan["objects"]), [entry.get("id") for entry in plan["objects"]]
        task = differences.nearest_task(set(refs), tasks, set(filter(None, steps)))
        lines = list(differences.plan_differences(plan, task)) or [differences.hidden_difference(plan)]
        return _refusal(f"This task's plan is not the one in {self._name}.", lines)

    def _check_cluster(self, context: Context, server: str, tasks: list[Json], behind: set[str]) -> list[str]:
        here = [task for task in tasks if task.get("machine", self._machine) == self._machine]
        ahead = {ref: pair for ref, pair in differences.first_changes(here).items() if pair[0]["plan_id"] not in behind}
        wanted = []
        for ref, (_task, entry) in ahead.items():
            # A kind that is not served has no objects.
            with suppress(UnknownKindError):
                if context.cluster.stored.discovery.served(ref.group_kind):
                    wanted.append((context.cluster.stored.discovery.resolve(ref.kind, entry["api_version"]), ref))
        found = read_objects(context.cluster.stored, wanted)
        unread: list[Ref] = []
        lines: list[str] = []
        for ref, (task, entry) in ahead.items():
            live = found.get(ref)
            if isinstance(live, ApiError) and live.is_not_permitted:
                unread.append(ref)
            elif isinstance(live, KubeplanError) and not (isinstance(live, ApiError) and live.is_unknown_path):
                raise KubeplanError(f"{ref} could not be compared with {self._name}: {live} {NOTHING_WRITTEN}")
            else:
                live = live if isinstance(live, dict) else None
                lines += differences.live_differences(task, entry, live, live and context.secrets.learn_and_mask(live))
        # Another host's task may have passed this check meanwhile, and made these changes.
        if lines and not self._is_marked(server):
            raise _refusal(f"The cluster is no longer as it was when {self._name} was made.", lines)
        unchecked = f"This account may not read {listed(unread)}: only their own tasks hold them to the report."
        return [unchecked] if unread else []

    def _mark(self, server: str) -> Path:
        """Tells the controller's other tasks at once. The run's memory does so when a task ends, and never if async."""
        return Path(self._run_folder or "", f"kubeplan.writing.{digest(server)}")

    def _is_marked(self, server: str) -> bool:
        return bool(self._run_folder) and os.path.exists(self._mark(server))


def _refusal(heading: str, lines: Iterable[str]) -> KubeplanError:
    shown = list(islice(lines, _MOST_LINES + 1))
    shown[_MOST_LINES:] = ["... and more."] * (len(shown) > _MOST_LINES)
    return KubeplanError("\n".join([f"{heading} This task wrote nothing. Preview and review again.", *shown]))
