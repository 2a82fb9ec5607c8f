from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import ANY, Key, find, format_path, parse_path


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
