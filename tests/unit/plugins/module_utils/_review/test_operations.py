from dataclasses import replace

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action
from ansible_collections.kubeplan.core.plugins.module_utils._review.risks import risks_of
from support.samples import deployment
from support.steps import step


@pytest.mark.parametrize(
    ("action", "rule"), [(Action.HELD, "held"), (Action.RUN, "exec"), (Action.COPY, "exec"), (Action.EVICT, "evict")]
)
def test_a_step_that_writes_no_manifest_has_its_own_risk_and_no_other(action, rule):
    risky = step(deployment(), deployment(image="shop:2", securityContext={"privileged": True}))

    (risk,) = risks_of([replace(risky, action=action, note="the note")])

    assert (risk.rule, risk.message.endswith(": the note")) == (rule, True)
