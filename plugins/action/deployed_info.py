"""Runs deployed_info in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.deployed_info import DEPLOYED_INFO_SPEC, list_deployed
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.deployed_info"
    argument_spec = DEPLOYED_INFO_SPEC
    engine = list_deployed
