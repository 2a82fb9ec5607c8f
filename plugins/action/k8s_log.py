"""Runs k8s_log in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.drop_in_specs import LOG_SPEC
from ..module_utils._tasks.logs import read_log
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_log"
    argument_spec = LOG_SPEC
    engine = read_log
