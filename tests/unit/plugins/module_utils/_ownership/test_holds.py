from datetime import datetime, timezone

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._ownership.holds import HOLD, HOLD_UNTIL, hold_on
from support.samples import obj

NOON = datetime(2030, 6, 15, 12, tzinfo=timezone.utc)


def annotated(annotations, **metadata):
    return obj("v1", "Pod", "web", {"annotations": annotations, **metadata})


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({}, "None"),
        ({HOLD_UNTIL: "2031-01-01"}, "None"),
        ({HOLD: "incident 7"}, "incident 7"),
        ({HOLD: ""}, "no reason given"),
        ({HOLD: " two\nlines\x1b"}, "two lines\\u001b"),
        ({HOLD: "incident 7", HOLD_UNTIL: " 2031-01-01"}, "incident 7, until 2031-01-01"),
    ],
)
def test_the_reason(annotations, expected):
    assert str(hold_on(annotated(annotations), NOON)) == expected


@pytest.mark.parametrize(
    ("until", "holds"),
    [
        ("2030-06-14", False),
        ("2030-06-15", True),
        ("2030-06-15T12:00:00Z", False),
        ("2030-06-15t12:00:01z", True),
        ("2030-06-15 11:59", False),
        ("2030-06-15 12:01 UTC", True),
        ("2030-06-15T13:59:00.123456789+02:00", False),
        ("2030-06-15T07:01-0500", True),
        ("2030-06-15T13:00+02", False),
    ],
)
def test_the_end(until, holds):
    hold = hold_on(annotated({HOLD: "x", HOLD_UNTIL: until}), NOON)

    assert (hold is not None, bool(hold and hold.until_is_malformed)) == (holds, False)


@pytest.mark.parametrize("until", ["", "monday", "01/02/2020", "2020-13-01", "2020-01-01T25:00", "2020", "9999-12-31"])
def test_an_end_that_cannot_be_read_keeps_the_hold_and_says_so(until):
    assert "is no date or time" in str(hold_on(annotated({HOLD: "x", HOLD_UNTIL: until}), NOON))


@pytest.mark.parametrize(
    ("manager", "owned", "holds"),
    [
        ("kube-controller-manager", True, False),
        ("kubectl-annotate", True, True),
        ("kubeplan-patch", True, True),
        ("incident-operator", False, True),
    ],
)
def test_a_controllers_copy_is_no_hold(manager, owned, holds):
    entry = {"manager": manager, "fieldsV1": {"f:metadata": {"f:annotations": {f"f:{HOLD}": {}}}}}
    live = annotated({HOLD: "x"}, managedFields=[entry], ownerReferences=[{"uid": "1"}] * owned)

    assert (hold_on(live) is not None) == holds
