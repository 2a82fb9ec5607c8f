"""Ansible's private API, on the installed ansible-core. What needs a running task is in the integration tests."""

import ast
import os
from types import SimpleNamespace

import pytest
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.kubeplan.core.plugins.plugin_utils._ansible import private_api as api
from support.checkout import CHECKOUT

PRIVATE_NAMES = {"CLIARGS", "DEFAULT_LOCAL_TMP", "_loader", "_templar", "_task", "_connection", "_vault", "_shell"}
PRIVATE_NAMES |= {"_result", "_host", "_execute_module", "_play_context", "_compute_environment_string"}


def test_no_other_plugin_uses_it():
    files = [
        file for file in (CHECKOUT / "plugins").rglob("*.py") if not {"module_utils", "_ansible"} & set(file.parts)
    ]
    users = {
        file.name
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in PRIVATE_NAMES
    }

    assert users == set()


def test_a_vault_is_decrypted_to_its_very_bytes():
    secrets = [("default", VaultSecret(b"open sesame"))]
    vaulted, loader = VaultLib(secrets).encrypt(b"\xff\x00"), DataLoader()
    with pytest.raises(AnsibleError):
        api.decrypt_vault(loader, vaulted)

    loader.set_vault_secrets(secrets)

    assert api.decrypt_vault(loader, vaulted) == b"\xff\x00"


def test_an_inline_vault_value_is_told_from_text():
    values = DataLoader().load("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\nb: text")

    assert (api.is_vault_value(values["a"]), api.is_vault_value(values["b"])) == (True, False)


def test_the_runs_folder_is_private():
    assert os.stat(api.run_folder()).st_mode & 0o777 == 0o700


def test_the_interpreter_comes_from_the_hosts_variables():
    assert api.configured_interpreter({"ansible_python_interpreter": "/a/python"}) == "/a/python"


def test_an_events_public_field_is_preferred():
    assert api.event_field(SimpleNamespace(_task="old"), "task") == "old"
    assert api.event_field(SimpleNamespace(_task="old", task="new"), "task") == "new"
