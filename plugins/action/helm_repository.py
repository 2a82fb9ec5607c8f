"""Runs helm_repository in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _before_fork  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.helm_repository import HELM_REPOSITORY_SPEC, manage_repository
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.helm_repository"
    argument_spec = HELM_REPOSITORY_SPEC
    engine = manage_repository
