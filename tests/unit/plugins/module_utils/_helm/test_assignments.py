"""`set_values` without its values on the command line. The real helm, given them there, is the oracle."""

import json
import random
import subprocess

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._helm.assignments import without_values
from ansible_collections.kubeplan.core.plugins.module_utils._helm.values import Assignment
from support.charts import write_chart
from support.programs import HELM_VERSIONS, helm_folder

PLAIN = ["hunter2", r"hunter\,2", r"a=hunter\\2", " hunter2 ", "hunter\n2", "", "10000000", "007", "-5", "1.5", "TRUE"]
PLAIN += ["null", "9" * 20, "{hunter2,3,false}", r"{hunter\}2,,hunter\,3}", "{}", r"\{hunter2"]
JSON = ['"hunter2"', '{"a.b": ["hunter2", 3, {"c,d=[": "hunter3"}], "e": null}', "10000000", "[]", ' "hunter,2" ', ""]
KEYS = ["{}", "{}.inner", r"{}.dotted\.key", "{}[1]", "{}[0].name", "{}[0][1]"]
# Shows each number's type too.
SHOWN = {"templates/values.yaml": "shown: {{ printf `%#v` .Values | quote }}"}


def generated(seed):
    """Several entries for each of some keys, so that they override each other."""
    chance = random.Random(seed)
    keys = [chance.choice(KEYS).format(f"k{number}") for number in range(40)]
    for flag in chance.choices(["--set", "--set-string", "--set-json"], k=40):
        values = JSON if flag == "--set-json" else PLAIN
        yield Assignment(flag, ",".join(f"{key}={chance.choice(values)}" for key in chance.sample(keys, 2)))


@pytest.mark.parametrize("version", HELM_VERSIONS)
@pytest.mark.parametrize("seed", range(3))
def test_helm_makes_the_same_values_of_it(tmp_path, version, seed):
    chart = write_chart(tmp_path / "shop", files=SHOWN)

    def rendered(assignments):
        flags = []
        for number, (flag, text, content) in enumerate(assignments):
            (file := tmp_path / str(number)).write_text(content or "")
            flags.append(f"{flag}={text}" if content is None else f"{flag}={text}={file}")
        command = [helm_folder(version) / "helm", "template", chart, *flags]
        return subprocess.check_output(command, env={"KUBECONFIG": "/dev/null"}), flags

    given = list(generated(seed))
    numbers, private = without_values(given, lambda _path, _value: False)
    (expected, _flags), (made, flags) = rendered(given), rendered(private)

    assert (made, numbers) == (expected, {})
    assert b"hunter" in made
    assert "hunter" not in json.dumps(flags)


def test_a_secret_number_stays_off_the_command_line_too():
    given = [Assignment("--set", "db.pin=4711,card=73914682,pins[0]=1234,replicas=3")]

    numbers, flags = without_values(given, lambda path, _value: path != ("replicas",))

    assert numbers == {"db": {"pin": 4711}}
    assert [flag.text for flag in flags if flag.content is None] == ["card=", "pins[0]=", "replicas=3"]
    assert [flag.content for flag in flags if flag.content] == ["73914682", "1234"]


@pytest.mark.parametrize(
    ("flag", "text"), [("--set", "password=amber,hunter2"), ("--set", "a={hunter2"), ("--set-json", "a=hunter2")]
)
def test_a_malformed_entry_is_refused_without_being_quoted(flag, text):
    with pytest.raises(KubeplanError, match="set_values") as refusal:
        without_values([Assignment(flag, text)], lambda _path, _value: False)

    assert "hunter2" not in str(refusal.value)
