import json
from random import Random

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._manifests import reader
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.documents import (
    SourceText,
    inline_documents,
    read_documents,
)
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.files import find_files

TEXT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  note: |\n    h\u00e9\n    x\n"
VALUE = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"note": "h\u00e9\nx\n"}}


def read(data, name="f.yaml"):
    errors = []
    text = data if isinstance(data, str) else reader.decode(name, data)
    documents = read_documents([SourceText(name, text)], errors)
    if errors:
        raise errors[0]
    return [document.body for document in documents]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        *(TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        f"---\n# nothing\n---\n\ufeff{TEXT}...\n---\n{{}}\n".encode(),
        json.dumps(VALUE, indent="\t").encode(),
        json.dumps([VALUE]).encode("utf-16"),
        json.dumps(
            {"apiVersion": "v1", "kind": "ConfigMapList", "items": [{k: VALUE[k] for k in ("metadata", "data")}]}
        ),
        yaml.safe_dump(VALUE, default_flow_style=True),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    assert read(data) == [VALUE]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((text, text) for text in ("=", "12:30", "2031-04-09", "1.2.3", "0x", "1e999", "yEs", "._1", "<<")),
        ("y", True),
        ("n", False),
        ("Off", False),
        ("~", None),
        ("1e3", 1000),
        ("089", 89),
        ("0644", 420),
        ("0o644", 420),
        ("-0x1F", -31),
        ("1_000", 1000),
        ("2.0", 2),
        (".5", 0.5),
        ("'y'", "y"),
        ("!!str 5", "5"),
        ("!!binary aGk=", "hi"),
    ],
)
def test_scalars_are_read_as_kubectl_reads_them(written, value):
    found = read(f"a: {written}")[0]["a"]

    assert (found, type(found)) == (value, type(value))


def test_keys_become_text_and_merges_yield_to_own_keys():
    (found,) = read("base: &b {a: 1, c: 1}\nuse: {c: 2, <<: [*b, {a: 9, d: 4}]}\n80: x\n")

    assert found == {"base": {"a": 1, "c": 1}, "use": {"a": 1, "c": 2, "d": 4}, "80": "x"}


def test_json_may_be_a_stream_and_hold_escaped_pairs():
    assert read('{"a": "\\ud83d\\ude80"}\n{"b": 1e3}') == [{"a": "\U0001f680"}, {"b": 1000}]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (TEXT + "  note: again\n", "f.yaml:9: ConfigMap a: data.note: duplicate key"),
        (TEXT + TEXT, "f.yaml:9: ConfigMap a: apiVersion: duplicate key. Remove one, or put ---"),
        ('{\n\t"a": 1,\n\t"a": 2\n}', "f.yaml:3: a: duplicate key"),
        ("a:\n\tb: 1\n", "Indent with spaces"),
        ("a:\u00a01\nb: 2\n", "no-break space"),
        ("```yaml\na: 1\n```\n", "Markdown fence"),
        ('{\n"a": 1,\n// why\n"b": 2}', "JSON has no comments"),
        ("a: {{ name }}\n", "use template"),
        ("a: 1\n{% if x %}\n", "pass it as template"),
        ("a: 1\nb: \x00\n", "f.yaml:2: invalid YAML"),
        ("a: 1\nb: h\u00e9\n".encode("latin-1"), "f.yaml:2: not UTF-8"),
        ("a: .inf", "no infinity"),
        ('{"a": NaN}', "no infinity"),
        ('{"a": "\\ud83d"}', "half of a surrogate pair"),
        ("a: !vault |\n  x\n", "Encrypt the whole file"),
        ("a: !!python/name:os.system", "tag that does not fit"),
        ("a: &x [*x]", "no finished anchor"),
        ("just words", "f.yaml:1: this is not a manifest"),
        pytest.param(BOMB, "limit of 1,000,000 values", id="aliases"),
        pytest.param(f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "limit of 1,000,000", id="aliased text"),
        pytest.param("a: " + "[" * 100_000, "limit of 150 levels", id="deep YAML"),
        pytest.param("[" * 100_000, "limit of 150 levels", id="deep JSON"),
        pytest.param(f"a: &a {'[' * 100}{']' * 100}\nb: {'[' * 100}*a{']' * 100}", "limit of 150", id="deep by alias"),
    ],
)
def test_bad_input_is_named(data, expected):
    with pytest.raises(KubeplanError) as caught:
        read(data)

    assert expected in str(caught.value)
    assert str(caught.value).startswith("f.yaml")


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 2 << 20)
    with pytest.raises(KubeplanError, match=r"f\.yaml: larger than the limit of 2 MiB"):
        read(b"#" * (3 << 20))


@pytest.mark.parametrize(
    ("value", "count"),
    [
        ({"kind": "List", "items": None}, 0),
        ({"kind": "List", "items": [VALUE, {"kind": "List", "items": [VALUE]}]}, 2),
        ({"kind": "AllowList", "metadata": {"name": "a"}}, 1),
        ({"kind": "AllowList", "metadata": {"name": "a"}, "items": ["x", "y"]}, 1),
        ([TEXT, [VALUE, None]], 2),
    ],
)
def test_lists_are_unpacked(value, count):
    errors = []

    assert (len(inline_documents(value, errors)), errors) == (count, [])


def test_a_folder_gives_its_manifests_in_order_and_ends_on_a_link_loop(tmp_path):
    for name in ("b.yml", "a/z.JSON", "a/notes.txt", ".git/x.yaml", "[c].yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)

    def found(src):
        return [file[len(str(tmp_path)) + 1 :] for file in find_files(src, ["/nowhere", str(tmp_path)])]

    assert found(".") == ["[c].yaml", "a/z.JSON", "b.yml"]
    assert (found("*.yml"), found("[c].yaml"), found("none*")) == (["b.yml"], ["[c].yaml"], [])


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_is_read_or_explained(seed):
    random, outcomes = Random(seed), set()
    for _attempt in range(400):
        text = list(random.choice([TEXT, json.dumps(VALUE), BOMB[:90]]))
        for _edit in range(random.randint(1, 4)):
            text[random.randrange(len(text))] = random.choice([*"{}[]:,&*!|>'\"%#?- \t\n\x85", "<<: ", "\ud800", ""])
        try:
            json.dumps(read("".join(text)))
            outcomes.add("read")
        except KubeplanError:
            outcomes.add("explained")

    assert outcomes == {"read", "explained"}
