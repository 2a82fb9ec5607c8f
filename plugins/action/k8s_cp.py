"""Runs k8s_cp in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.containers import copy
from ..module_utils._tasks.drop_in_specs import COPY_SPEC
from ..plugin_utils._drop_in.actions import CopyAction


class ActionModule(CopyAction):
    module_name = "kubeplan.core.k8s_cp"
    argument_spec = COPY_SPEC
    engine = copy
