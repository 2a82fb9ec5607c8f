import hmac
from unittest.mock import Mock

from ansible_collections.kubeplan.core.plugins.module_utils._core import sensitive
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Secrets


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
