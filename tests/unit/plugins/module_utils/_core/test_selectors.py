import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.selectors import field_filter, label_filter


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        *(
            (text, True)
            for text in ("app=web", "app == web", "tier!=db", "app", "!tier", "app in (a, web),tier notin (x)")
        ),
        *((text, False) for text in ("app=db", "app!=web", "tier", "!app", "app notin (web)", "app=web,tier")),
    ],
)
def test_label_selectors(selector, matches):
    assert label_filter([selector])({"app": "web"}) == matches


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        *((text, True) for text in ("", "type=a\\,b", "spec.size==2,type!=c", "spec.nodeName=", "spec.paused=false")),
        *((text, False) for text in ("type=a", "spec.size!=2", "spec.size=2,spec.nodeName=a", "spec.paused=true")),
    ],
)
def test_field_selectors(selector, matches):
    assert field_filter(selector)({"type": "a,b", "spec": {"size": 2}}) == matches
