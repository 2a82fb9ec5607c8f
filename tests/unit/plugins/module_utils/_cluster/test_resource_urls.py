import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError


@pytest.mark.parametrize(
    ("group", "namespaced", "namespace", "name", "url"),
    [
        ("", True, "shop", "web.v1-a", "/api/v1/namespaces/shop/things/web.v1-a"),
        ("", True, "", "", "/api/v1/things"),
        ("a.io", False, "shop", "web", "/apis/a.io/v1/things/web"),
        ("a.io", True, "shop", "a:b?c#d e", "/apis/a.io/v1/namespaces/shop/things/a%3Ab%3Fc%23d%20e"),
        ("a.io", False, "", "web\n", "/apis/a.io/v1/things/web%0A"),
    ],
)
def test_urls(group, namespaced, namespace, name, url):
    assert Resource(group, "v1", "Thing", "things", namespaced).url(namespace, name) == url


@pytest.mark.parametrize("bad", [".", "..", "a/b", "a%2f"])
@pytest.mark.parametrize("place", ["namespace", "name"])
def test_a_name_cannot_lead_to_another_url(place, bad):
    with pytest.raises(KubeplanError, match="may not be"):
        Resource("", "v1", "Thing", "things", True).url(**{"namespace": "shop", "name": "web", place: bad})
