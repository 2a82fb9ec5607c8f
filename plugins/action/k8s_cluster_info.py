"""Runs k8s_cluster_info in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.cluster_info import describe_cluster
from ..module_utils._tasks.drop_in_specs import CLUSTER_INFO_SPEC
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_cluster_info"
    argument_spec = CLUSTER_INFO_SPEC
    engine = describe_cluster
