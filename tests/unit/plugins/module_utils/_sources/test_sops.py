"""Opening files that the real sops encrypted."""

import base64
import json
import re

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.documents import Document, Origin, SourceText
from ansible_collections.kubeplan.core.plugins.module_utils._sources import sops
from ansible_collections.kubeplan.core.plugins.module_utils._sources.files import Machine
from ansible_collections.kubeplan.core.plugins.module_utils._sources.texts import Texts
from support.samples import config_map, obj
from support.sealing import Repository

CIPHERTEXT = "ENC[AES256_GCM,data:c2VhbGVk,iv:bm9uY2U=,tag:dGFn,type:str]"


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("a.yaml", "a: one\nb:\n    # why\n    - 2\n", [("a", "one"), ("b", 2)]),
        ("a.json", '{\n\t"data": "one"\n}\n', [("data", "one")]),
        ("a.env", "# why\nA=one=two\n", [("A", "one=two")]),
        ("a.ini", "[part]\na = one\n", [("a", "one")]),
        ("a.pem", "one\ntwo\n", [("", "one\ntwo\n")]),
    ],
)
def test_each_format_opens_even_after_a_checkout_on_windows(repository, name, text, named):
    sealed = "\ufeff" + repository.write(name, text, sealed=".").read_text().replace("\n", "\r\n")

    assert sops.is_encrypted(sealed)
    opened = sops.decrypt(name, sealed, repository.environ)
    assert (opened.text.strip(), list(opened.named_values)) == (text.strip(), named)


@pytest.mark.parametrize("text", ["sops: {version: 1}", f"a: {CIPHERTEXT}", f"a: |\n  sops:\n    mac: {CIPHERTEXT}"])
def test_a_lookalike_is_not_taken_for_a_sops_file(text):
    assert not sops.is_encrypted(text)


WIDGET = obj("a/v1", "Widget", "w", {"labels": {"x": "y"}}, spec={"pin": 1, "env": [{"name": "a", "pin": "2"}]})


@pytest.mark.parametrize(
    ("content", "sealed", "paths"),
    [
        (WIDGET, "^pin$", [["spec.pin", "spec.env[*].pin"]]),
        (WIDGET, ".", [["metadata.labels.x", "spec"]]),
        ({"kind": "List", "items": [config_map(a="1", b="2")]}, "^a$", [["data.a"]]),
        ({"kind": "List", "items": [config_map(a="1")]}, ".", [["data"]]),
        (yaml.safe_dump_all([config_map(b="1"), {}, config_map(a="1")]), "^a$", [[], ["data"]]),
    ],
    ids=["some", "all", "in a list", "all of a list", "several documents"],
)
def test_encrypted_values_are_sensitive_on_any_host(repository, content, sealed, paths):
    path = repository.write("a.yaml", content, sealed)
    texts = Texts(Machine(["/"], repository.environ).load("src", str(path)))

    documents = Texts.from_json(json.loads(json.dumps(texts.as_json()))).read().documents

    assert [list(map(format_path, document.traits.sensitive)) for document in documents] == paths


def test_failures_name_the_file_and_the_remedy_but_no_value(repository):
    text = repository.write("a.yaml", "a: one\nb: two\n", ".").read_text()
    for damaged, environ, message in [
        (text, {"SOPS_AGE_KEY_FILE": "/nonexistent"}, "a.yaml: SOPS has no key .* SOPS_AGE_KEY_FILE"),
        (text, {"PATH": "/nonexistent"}, "sops is needed to decrypt the SOPS file a.yaml"),
        (re.sub("^a: .*", "a: typed in", text), {}, "a.yaml: SOPS cannot decrypt it.*a value is not encrypted$"),
        (re.sub("^a: .*", "", text), {}, "MAC mismatch$"),
    ]:
        with pytest.raises(KubeplanError, match=message):
            sops.decrypt("a.yaml", damaged, repository.environ | environ)


def test_deleting_needs_no_key_unless_the_names_are_encrypted(repository):
    keyless = Machine(["/"], {"PATH": "/nonexistent"}, only_names=True)
    partly, wholly = (
        repository.write(f"{n}.yaml", config_map(a="1"), p).read_text() for n, p in enumerate(["^a$", "."])
    )

    assert keyless.decrypted(SourceText("a", partly)).text == partly
    with pytest.raises(KubeplanError, match="sops is needed"):
        keyless.decrypted(SourceText("a", wholly))


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"spec": {"args": ["a", CIPHERTEXT]}}, "spec.args[1]"),
        ({"data": {"file": f"A={CIPHERTEXT}\n"}}, "data.file"),
        (
            {"kind": "Secret", "data": {"a": None, "b": "é", "c": base64.b64encode(CIPHERTEXT.encode()).decode()}},
            "data.c",
        ),
        ({"data": {"policy": "Values must begin with ENC[AES256_GCM,"}}, None),
    ],
)
def test_ciphertext_is_refused_wherever_it_stands(body, field):
    refusal = sops.refusal(Document(body, Origin("definition")))

    assert f"definition: {field}: holds SOPS ciphertext" in str(refusal) if field else refusal is None
