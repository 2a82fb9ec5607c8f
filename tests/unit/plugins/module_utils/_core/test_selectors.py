import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.selectors import label_filter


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
