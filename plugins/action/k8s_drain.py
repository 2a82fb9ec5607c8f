"""Runs k8s_drain in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.drain import drain
from ..module_utils._tasks.drop_in_specs import DRAIN_SPEC
from ..plugin_utils._drop_in.actions import PlanningAction


class ActionModule(PlanningAction):
    module_name = "kubeplan.core.k8s_drain"
    argument_spec = DRAIN_SPEC
    engine = drain
