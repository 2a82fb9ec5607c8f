import hmac
from random import Random
from unittest.mock import Mock

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._connection.settings import bypasses_proxy
from ansible_collections.kubeplan.core.plugins.module_utils._core import sensitive
from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import ANY, Key, find, format_path, parse_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.quantities import same_quantity
from ansible_collections.kubeplan.core.plugins.module_utils._core.selectors import label_filter
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.cleaning import name_hash


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("spec.replicas", ("spec", "replicas")),
        ('metadata.labels["app.kubernetes.io/name"]', ("metadata", "labels", "app.kubernetes.io/name")),
        ("containers[name=web].args[0]", ("containers", Key([("name", "web")]), "args", 0)),
        ("ports[port=80,protocol=TCP]", ("ports", Key([("port", "80"), ("protocol", "TCP")]))),
        ('mounts[mountPath="/a b,c]"]', ("mounts", Key([("mountPath", "/a b,c]")]))),
        ("containers[*].image", ("containers", ANY, "image")),
    ],
)
def test_paths_read_and_print(text, path):
    assert (parse_path(text), format_path(path)) == (path, text)


@pytest.mark.parametrize("text", ["data[a.b/c]", "data['a.b/c']", '.data["a.b/c"]'])
def test_other_spellings_of_a_key(text):
    assert parse_path(text) == ("data", "a.b/c")


@pytest.mark.parametrize("text", ["", "a..b", "a[", "a.", "a[0]b", 'a["\\x"]', "a b"])
def test_a_bad_path_names_its_option(text):
    with pytest.raises(KubeplanError, match=r"ignore_fields: .* is not a field path"):
        parse_path(text, "ignore_fields")


@pytest.mark.parametrize("seed", range(5))
def test_any_printed_path_reads_back_and_is_printable(seed):
    random = Random(seed)

    def word():
        return "".join(random.choices("ab0.*[]=,\"' \\\n\x1b\x7f\u00e9\u2028", k=random.randint(0, 4)))

    for _attempt in range(300):
        path = tuple(random.choice([word(), random.randrange(9), Key([("name", word())])]) for _ in range(3))
        assert parse_path(format_path(path)) == path
        assert format_path(path).isprintable()


def test_a_key_picks_by_text_and_knows_the_default_protocol():
    ports = {"ports": [{"port": 53}, {"port": 53, "protocol": "UDP"}]}

    assert [index for _list, index in find(ports, parse_path("ports[port=53,protocol=TCP]"))] == [0]
    assert [index for _list, index in find(ports, parse_path("ports[port=53]"))] == [0, 1]


@pytest.mark.parametrize(
    ("path", "declared", "stored", "equal"),
    [
        (("limits", "cpu"), "1000m", "1", True),
        (("limits", "cpu"), 0.1, "100m", True),
        (("limits", "cpu"), "0.0001", "1m", True),
        (("hard", "memory"), "0.5Gi", "512Mi", True),
        (("emptyDir", "sizeLimit"), "1e3", "1k", True),
        (("limits", "memory"), "1G", "1Gi", False),
        (("limits", "cpu"), True, "1", False),
        (("data", "cpu"), "1000m", "1", False),
    ],
)
def test_quantities_compare_by_value_only_where_they_are_quantities(path, declared, stored, equal):
    assert same_quantity(path, declared, stored) == equal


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
    ("no_proxy", "bypassed"),
    [("", False), ("*", True), (".example.com", True), ("x, api.example.com", True), ("ample.com", False)],
)
def test_no_proxy(no_proxy, bypassed):
    assert bypasses_proxy("api.example.com", no_proxy) == bypassed


@pytest.mark.parametrize(
    ("kind", "content", "suffix"),
    [
        ("ConfigMap", {"data": {"b": "2", "a": "1"}}, "dt8b6g8668"),
        ("ConfigMap", {}, "b4ktc7cd7d"),
        ("ConfigMap", {"data": {"a": "\u00e9\u2603\U0001f600"}}, "4bdth8bg92"),
        ("Secret", {"data": {"a": "MQ=="}, "type": "Opaque"}, "ft2ckhdftb"),
    ],
)
def test_name_hashes_equal_those_observed_of_kubernetes_core(kind, content, suffix):
    assert name_hash({"kind": kind, "metadata": {"name": "h"}, **content}) == suffix


def test_scrubbing_finds_every_spelling_and_spares_ordinary_words():
    secrets = Secrets()
    secrets.hide({"kind": "Secret", "stringData": {"a": 'pa"ss-word', "b": "is"}, "data": {"c": "aHVudGVyMg=="}})

    scrubbed = secrets.scrub('this is pa\\"ss-word, cGEic3Mtd29yZA==, hunter2 and "is"')

    assert scrubbed == 'this is (sensitive), (sensitive), (sensitive) and "(sensitive)"'


def test_a_value_seen_later_is_scrubbed_and_unsealed_too():
    earlier_task, secrets = Secrets(run_key="key"), Secrets(run_key="key")
    for value in ("first-password", "1234567", 1234567, "last-password"):
        manifest = {"kind": "Secret", "stringData": {"a": value}}
        sealed = earlier_task.seal(manifest)
        assert secrets.unseal(sealed) == sealed

        secrets.hide(manifest)

        assert secrets.unseal(sealed) == manifest
        assert secrets.scrub(f"first-password, {value}") == "(sensitive), (sensitive)"


def test_the_work_on_a_sensitive_value_is_not_repeated_for_each_object(monkeypatch):
    spell, sign = Mock(wraps=sensitive._spellings), Mock(wraps=hmac.digest)
    monkeypatch.setattr(sensitive, "_spellings", spell)
    monkeypatch.setattr(hmac, "digest", sign)
    secrets = Secrets()
    manifests = [{"kind": "Secret", "stringData": {"a": f"password-{n}"}} for n in range(30)]

    for manifest in manifests:
        secrets.hide(manifest)
        secrets.unseal(manifest)
    for manifest in manifests:
        secrets.scrub(str(manifest))

    assert (spell.call_count, sign.call_count) == (30, 30)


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
