import json
import random

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._export.destination import RECORD, Destination, File
from ansible_collections.kubeplan.core.plugins.module_utils._export.layout import safe_name
from ansible_collections.kubeplan.core.plugins.module_utils._export.yaml_text import to_yaml
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.reader import read_values
from support.specimens import awkward_text


@pytest.mark.parametrize(
    "text",
    ["on", "y", "N", "null", "~", "", "=", "<<", "12:30", "1e3", "089", "0o644", "0x1F", "1_000", ".5", "2030-01-31"],
)
def test_text_that_some_reader_takes_for_something_else_is_quoted(text):
    assert to_yaml({text: text}) == f'---\n"{text}": "{text}"\n'


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("nginx:1.27", "a: nginx:1.27"),
        ("100m", "a: 100m"),
        ("--port=80", "a: --port=80"),
        ("hi {{ name }}", 'a: "hi {{ name }}"'),
        ('{"a": 1}', """a: '{"a": 1}'"""),
        ("one\r\ntwo", r'a: "one\r\ntwo"'),
        ("one \n\ttwo\n", "a: |\n  one \n  \ttwo"),
        (" one\ntwo", "a: |2-\n   one\n  two"),
        ("word " * 29 + "end", "a: >-\n  " + "word " * 19 + "word\n  " + "word " * 9 + "end"),
        ([{"b": 0, "c": False}, [], {}, None], "a:\n  - b: 0\n    c: false\n  - []\n  - {}\n  - null"),
        (1e21, "a: 1.0e+21"),
    ],
)
def test_style(value, written):
    assert to_yaml({"a": value}) == f"---\n{written}\n"


def random_value(chance, depth=0):
    shape = chance.random() if depth < 3 else 1
    if shape < 0.2:
        return [random_value(chance, depth + 1) for _ in range(chance.randint(0, 3))]
    if shape < 0.4:
        return {awkward_text(chance): random_value(chance, depth + 1) for _ in range(chance.randint(0, 3))}
    return awkward_text(chance) if chance.random() < 0.8 else chance.choice([0, -1, 0.5, 1e-7, True, False, None])


def test_any_value_is_read_back():
    chance = random.Random(2)
    for _ in range(1500):
        document = {"a": random_value(chance), "k" * chance.choice([1, 1, 1, 1100]): random_value(chance)}
        text = to_yaml(document)
        assert json.dumps(yaml.safe_load(text)) == json.dumps(document), text
        assert json.dumps(read_values("export", text)) == json.dumps([document]), text


def test_names_are_safe_and_distinct_even_where_case_is_ignored():
    chance = random.Random(3)
    names = {"a:b", "a-b", "A-b", "a_b", "..", ".", "../a", "con", "nul.txt", "site.yml", "x" * 252, "x" * 253}
    names |= {awkward_text(chance) for _ in range(2000)}
    names |= set(map(safe_name, names))
    files = [safe_name(name) for name in names]
    assert len({file.lower() for file in files}) == len(names)
    for file in files:
        assert file[0].isalnum()
        assert set(file) <= set("abcdefghijklmnopqrstuvwxyz0123456789._-~")
        assert len(file) <= 120
    assert safe_name("web-1.example") == "web-1.example"


MANIFEST = File("manifests/a/one.yaml", "one\n", Ref("", "ConfigMap", "a", "one"))
SECRET = File("manifests/a/db.yaml", "hunter2\n", Ref("", "Secret", "a", "db"), private=True)
SITE = File("site.yml", "play\n")
VAULTED = "$ANSIBLE_VAULT;1.1;AES256\n"


def export(folder, *files, force=False):
    destination = Destination(folder, force)
    for file in files:
        destination.put(file)
    destination.remove_gone(lambda ref, _selectors: ref not in [file.ref for file in files])
    destination.changes.carry_out()
    return destination.changes


@pytest.mark.parametrize(
    ("file", "exported_before", "found", "overwritten"),
    [
        pytest.param(MANIFEST, True, "edited\n", True, id="a manifest follows the cluster"),
        pytest.param(MANIFEST, False, "mine\n", False, id="someone else's file"),
        pytest.param(SITE, True, "edited\n", False, id="an edited playbook"),
        pytest.param(SECRET, True, VAULTED, False, id="an encrypted Secret"),
    ],
)
def test_what_is_overwritten(tmp_path, file, exported_before, found, overwritten):
    export(tmp_path, *[file] * exported_before)
    path = tmp_path / file.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(found)
    assert bool(export(tmp_path, file).warnings) != overwritten
    assert path.read_text() == (file.text if overwritten else found)
    export(tmp_path, file, force=True)
    assert path.read_text() == file.text


def test_only_an_untouched_file_of_the_export_is_removed(tmp_path):
    gone = File("manifests/b/gone.yaml", "gone\n", Ref("", "ConfigMap", "b", "gone"))
    export(tmp_path, MANIFEST, SECRET, gone)
    (tmp_path / MANIFEST.path).write_text("edited\n")
    (tmp_path / SECRET.path).write_text(VAULTED)
    (tmp_path / "manifests/a/copy.yaml").write_text(gone.text)
    assert export(tmp_path).removed == [gone.path]
    assert sorted(path.name for path in (tmp_path / "manifests").rglob("*")) == [
        "a",
        "copy.yaml",
        "db.yaml",
        "one.yaml",
    ]


def test_a_secret_is_private_and_leaves_no_hash(tmp_path):
    path = tmp_path / SECRET.path
    export(tmp_path, SECRET)
    assert "sha256" not in (tmp_path / RECORD).read_text()
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    assert export(tmp_path, SECRET).updated == [SECRET]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_link_inside_the_folder_is_not_followed(tmp_path):
    for name in ("dest", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "dest/manifests").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(KubeplanError, match="symbolic link"):
        export(tmp_path / "dest", MANIFEST)
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("record", ["<<<<<<<", "[]", '{"../a": {}}', '{"/a": {}}', '{"a": {"object": 1}}'])
def test_a_damaged_record_is_refused(tmp_path, record):
    (tmp_path / RECORD).write_text(record)
    with pytest.raises(KubeplanError, match="is damaged"):
        export(tmp_path, MANIFEST)
