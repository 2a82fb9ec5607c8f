"""Runs k8s_info in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.info import gather
from ..module_utils._tasks.specs import INFO_SPEC
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_info"
    argument_spec = INFO_SPEC
    engine = gather
