import base64
import gzip
import json
from unittest.mock import Mock
from urllib.parse import quote

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._core import secret_texts
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import ref_of
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import parse_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import MASK, Secrets
from support.samples import config_map, deployment, obj, secret

PASSWORD = 'wal/nut "harbour" 41'


def encoded(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def annotated(manifest, text):
    return {**manifest, "metadata": {**manifest["metadata"], "annotations": {"tool/note": text}}}


def test_scrubbing_finds_every_spelling_and_spares_ordinary_words():
    secrets = Secrets()
    secrets.learn_from({"kind": "Secret", "stringData": {"a": 'pa"ss-word', "b": "is"}, "data": {"c": "aHVudGVyMg=="}})

    scrubbed = secrets.scrub('this is pa\\"ss-word, cGEic3Mtd29yZA==, hunter2 and "is"')

    assert scrubbed == 'this is (sensitive), (sensitive), (sensitive) and "(sensitive)"'


def test_a_value_seen_later_is_scrubbed_too():
    secrets = Secrets()
    for value in ("first-password", "1234567", 1234567, "last-password"):
        secrets.learn_from({"kind": "Secret", "stringData": {"a": value}})

        assert secrets.scrub(f"first-password, {value}") == "(sensitive), (sensitive)"


def test_the_work_on_a_sensitive_value_is_not_repeated_for_each_object(monkeypatch):
    spell = Mock(wraps=secret_texts.spellings_of)
    monkeypatch.setattr(secret_texts, "spellings_of", spell)
    secrets = Secrets()
    manifests = [{"kind": "Secret", "stringData": {"a": f"password-{n}"}} for n in range(30)]

    for manifest in manifests * 2:
        secrets.learn_from(manifest)
    for manifest in manifests:
        secrets.scrub(str(manifest))

    # Once for annotations, and once for messages.
    assert spell.call_count == 60


COPIES = [
    f"was {PASSWORD}.",
    encoded(PASSWORD),
    json.dumps(PASSWORD),
    f"db://me:{quote(PASSWORD, safe='')}@host",
    PASSWORD.encode().hex(),
    *(f"Basic {encoded(f'{user}:{PASSWORD}!')}" for user in ("a", "ab", "abc")),
]
EARLIER = secret(password="old")


@pytest.mark.parametrize("others", [0, 200], ids=["alone", "among many"])
@pytest.mark.parametrize("text", COPIES)
def test_a_copy_in_any_objects_annotation_is_masked(text, others):
    secrets = Secrets()
    secrets.learn_from(secret(password=PASSWORD, **{f"k{n}": f"value-{n}" for n in range(others)}))
    workload = annotated(deployment(), "plain words")
    workload["spec"]["template"] = annotated(workload["spec"]["template"], text)

    shown = secrets.learn_and_mask(workload)

    assert shown["spec"]["template"]["metadata"]["annotations"] == {"tool/note": MASK}
    assert shown["metadata"] == workload["metadata"]


@pytest.mark.parametrize(
    ("text", "is_masked"),
    [
        (json.dumps(EARLIER), True),
        (repr(EARLIER), True),
        (yaml.safe_dump(EARLIER), True),
        (encoded(gzip.compress(json.dumps(EARLIER).encode(), mtime=0)), True),
        ("Owner: the shop's team, https://example.com/shop", False),
    ],
    ids=["JSON", "Python", "YAML", "packed", "words"],
)
def test_an_annotation_that_may_embed_earlier_values_is_masked(text, is_masked):
    def shown(manifest, *fields):
        return Secrets(fields).learn_and_mask(annotated(manifest, text))["metadata"]["annotations"]["tool/note"]

    assert shown(secret(password=PASSWORD)) == shown(config_map(a="b"), ("data",)) == (MASK if is_masked else text)
    assert shown(config_map(a="b"), ("spec",)) == text


def test_marked_paths_are_masked_in_every_version_of_that_object_alone():
    secrets, wanted = Secrets(), obj("v1", "ConfigMap", "shop-web", {"labels": {"app": "shop-web"}}, data={"a": "1"})
    secrets.declare(ref_of(wanted), wanted, [("data", "a"), ("metadata",)])

    assert secrets.learn_and_mask(wanted)["metadata"] == {"name": "shop-web", "labels": {"app": MASK}}
    assert secrets.learn_and_mask(config_map("shop-web", a="earlier", b="2"))["data"] == {"a": MASK, "b": "2"}
    assert secrets.learn_and_mask(config_map("other", a="1"))["data"] == {"a": "1"}
    assert secrets.scrub("shop-web had earlier") == f"shop-web had {MASK}"


def test_a_learned_value_is_masked_in_any_field():
    secrets = Secrets()
    secrets.learn({"db": [PASSWORD, 12345678, "on"]})

    shown = secrets.learn_and_mask(
        obj("a/v1", "Widget", "w", spec={"url": f"db://{PASSWORD}", "pin": 12345678, "light": "on"})
    )

    assert shown["spec"] == {"url": MASK, "pin": MASK, "light": "on"}
    assert secrets.scrub(f"bad {PASSWORD}") == f"bad {MASK}"


def test_a_path_that_matches_nothing_is_warned_of():
    secrets = Secrets([parse_path(text) for text in ("data.app.conf", "spec.replicas", "data.tpyo", "hunter2")])
    assert secrets.warnings() == []

    assert secrets.learn_and_mask(config_map(**{"app.conf": "x"}))["data"] == {"app.conf": MASK}
    secrets.learn_from(deployment(spec={"replicas": 1}))

    named = [warning.partition(" matches no field")[0] for warning in secrets.warnings()]
    assert named == ["sensitive_fields[2] (data.tpyo)", "sensitive_fields[3]"]


def test_a_secret_is_masked_as_a_key_unless_it_is_a_plain_word():
    secrets = Secrets()
    secrets.learn(["token-4711", "password"])

    shown = secrets.mask(config_map(**{"token-4711": "admin", "password-length": "12"}))

    assert shown["data"] == {MASK: MASK, "password-length": "12"}


@pytest.mark.parametrize("note", ["", "[", "[1]", '{"a[": 1, "data.a": {}}', "[" * 5000])
def test_a_damaged_note_stops_nothing(note):
    noted = obj("v1", "ConfigMap", "settings", {"annotations": {"kubeplan.core/sensitive": note}}, data={"b": "1"})

    assert Secrets().learn_and_mask(noted)["data"] == {"b": "1"}
