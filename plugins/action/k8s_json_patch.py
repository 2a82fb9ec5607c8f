"""Runs k8s_json_patch in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.drop_in_specs import JSON_PATCH_SPEC
from ..module_utils._tasks.patching import patch_json
from ..plugin_utils._drop_in.actions import PlanningAction


class ActionModule(PlanningAction):
    module_name = "kubeplan.core.k8s_json_patch"
    argument_spec = JSON_PATCH_SPEC
    engine = patch_json
