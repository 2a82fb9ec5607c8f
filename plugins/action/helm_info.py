"""Runs helm_info in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.helm_info import describe_release
from ..module_utils._tasks.helm_specs import HELM_INFO_SPEC
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.helm_info"
    argument_spec = HELM_INFO_SPEC
    engine = describe_release
