"""Runs k8s_soak in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.soak import SOAK_SPEC, soak
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_soak"
    argument_spec = SOAK_SPEC
    engine = soak
