"""Reads a chart and its values files on the controller, and renders them wherever the task runs."""

from __future__ import annotations

from ..plugin_utils import _before_fork  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.helm_template import HELM_TEMPLATE_SPEC, as_a_release, render_chart
from ..plugin_utils._actions.chart_files import read_chart_files
from ..plugin_utils._actions.engine import EngineAction
from ..plugin_utils._ansible.private_api import registered_as


class ActionModule(EngineAction):
    module_name = "kubeplan.core.helm_template"
    argument_spec = HELM_TEMPLATE_SPEC
    engine = render_chart

    def execute(self, params: Json, run: Run) -> Json:
        params.update(read_chart_files(self, as_a_release(params), run.environ))
        return super().execute({**params, "_registered": bool(registered_as(self.task))}, run)
