import base64
import json
import re

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.stand_ins import (
    Trace,
    stand_in,
    traces,
    traces_beyond,
)

PEM = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN\n-----END PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ("amber-Thicket 2290", r"[a-z]{5}-[A-Z][a-z]{6} \d{4}"),
        ("0badc0de", "[0-9a-f]{8}"),
        ("postgres://shop:pw@db", r"postgres://\w{4}:\w\w@\w\w"),
        (PEM, r"-----BEGIN PRIVATE KEY-----\n\w{12}\n-----END PRIVATE KEY-----\n"),
        ("!?%", "xxx"),
        ("пароль", r"\w{6}"),
        (73914682, r"[1-9]\d{7}"),
        (-2.5, r"-\d\.\d"),
    ],
)
def test_a_stand_in_has_the_shape_of_its_value_and_is_another(value, shape):
    other = stand_in(value)

    assert other != value
    assert (type(other), other) == (type(value), stand_in(value))
    assert re.fullmatch(shape, str(other))


def test_a_template_can_still_decode_and_parse_a_stand_in():
    login = json.dumps({"user": "ann", "key": 'a"b\u00e9\n', "port": 5432, "tls": True})

    other = json.loads(base64.b64decode(stand_in(base64.b64encode(login.encode()).decode())))

    assert [key for key, value in json.loads(login).items() if other[key] == value] == ["tls"]


def test_what_differs_is_traced_down_to_the_line_and_the_word():
    def rendered(word):
        env = [{"name": "PIN", "value": word[:3]}, {"name": "MODE", "value": "plain"}]
        return {"env": env, "text": f"colour: red\n  door: say {word} now\n{word}==\n", "users": {word: "admin"}}

    assert traces(rendered("sesame"), rendered("barley")) == [
        Trace("ses", "value", "PIN"),
        Trace("door: say sesame now", "line", "door: ", "sesame"),
        Trace("sesame==", "line"),
        Trace("sesame", "key"),
        Trace("admin", "value", "sesame"),
    ]


def test_the_keys_of_another_branch_are_no_secret():
    found = traces({"volume": {"emptyDir": "1Gi"}}, {"volume": {"persistentVolumeClaim": "data"}})

    assert [trace.role for trace in found] == ["value"]


def test_without_a_second_render_all_is_traced_that_the_public_input_lacks():
    found = traces_beyond({"kind": "Door", "colour": "red", "word": "SESAME"}, "colour: red\nword: {{ word | upper }}")

    assert found == [Trace("SESAME", "value", "word")]
