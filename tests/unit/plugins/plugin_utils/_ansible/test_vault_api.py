"""The private names by which vaulted values are told. tests/integration/test_secret_origins.py uses them in a run."""

from types import SimpleNamespace

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultSecret
from ansible.plugins.loader import lookup_loader

from ansible_collections.kubeplan.core.plugins.plugin_utils._ansible import redaction
from ansible_collections.kubeplan.core.plugins.plugin_utils._ansible import vault_api as api


@pytest.fixture
def loader():
    made = DataLoader()
    made.set_vault_secrets([("default", VaultSecret(b"open"))])
    return made


def test_a_run_tells_whether_it_has_a_vault_password(loader):
    assert (api.has_vault_password(loader), api.has_vault_password(DataLoader())) == (True, False)


def test_a_vaulted_file_is_kept_and_its_keys_and_values_tell_of_it(loader, tmp_path):
    (path := tmp_path / "vault.yml").write_bytes(api.cipher(b"open").encrypt("word: sesame"))

    content = loader.load_from_file(str(path))

    assert api.loaded_files(loader) == {str(path): {"word": "sesame"}}
    assert [api.file_of(each) for each in (*content, content["word"], "sesame")] == [str(path), str(path), None]


def test_an_inline_value_gives_its_ciphertext(loader):
    value = loader.load("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n")["a"]

    assert api.ciphertext_of(value) == "$ANSIBLE_VAULT;1.1;AES256\n00\n"


def test_the_written_arguments_come_from_every_place_that_can_give_some():
    play = SimpleNamespace(_ds={"module_defaults": {"group/all": {"a": "{{ a }}"}}})
    block = SimpleNamespace(_ds={}, _play=play, _parent=None)
    written = {"debug": {"b": "{{ b }}"}, "args": "{{ more }}"}

    found = api.written_arguments(SimpleNamespace(get_ds=lambda: written, _parent=block))

    assert found == [{"a": "{{ a }}"}, "{{ more }}", {"b": "{{ b }}"}]


def test_only_harmless_lookups_run_again_and_they_see_a_vaulted_file_replaced(loader, tmp_path):
    (path := tmp_path / "key").write_bytes(api.cipher(b"open").encrypt("sesame"))

    def look_up(name, term):
        return lookup_loader.get(name, loader=loader, templar=None).run([term], variables={})

    with api.without_side_effects(lambda name, *_rest: [f"no {name}"], bytes.upper):
        assert look_up("pipe", f"rm {path}") == ["no pipe"]
        assert look_up("file", str(path)) == ["SESAME"]
    assert look_up("file", str(path)) == ["sesame"]


@pytest.mark.parametrize(
    ("redacted", "matches"), [("a1b1", True), ("a$REDACTED$b$REDACTED$", True), ("c$REDACTED$", False), ("a.b.", False)]
)
def test_a_name_is_known_again_after_ansible_has_masked_parts_of_it(redacted, matches):
    assert redaction.may_have_been("a1b1", redacted) == matches
