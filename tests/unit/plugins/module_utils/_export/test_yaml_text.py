import json
import random

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._export.yaml_text import to_yaml
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.reader import read_values
from support.specimens import awkward_text


@pytest.mark.parametrize(
    "text",
    ["on", "y", "N", "null", "~", "=", "<<", "12:30", "1e3", "089", "0o644", "0x1F", "1_000", ".5", "2030-01-31"],
)
def test_text_that_some_reader_takes_for_something_else_is_quoted(text):
    assert to_yaml({text: text}) == f'---\n"{text}": "{text}"\n'


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("nginx:1.27", "a: nginx:1.27"),
        ("", 'a: ""'),
        ("100m", "a: 100m"),
        ("--port=80", "a: --port=80"),
        ("hi {{ name }}", 'a: "hi {{ name }}"'),
        ('{"a": 1}', """a: '{"a": 1}'"""),
        ("one\r\ntwo", r'a: "one\r\ntwo"'),
        ("one \n\ttwo\n", "a: |\n  one \n  \ttwo"),
        (" one\ntwo", "a: |2-\n   one\n  two"),
        ("word " * 29 + "end", "a: >-\n  " + "word " * 18 + "word\n  " + "word " * 10 + "end"),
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
