"""The values that a run has from Ansible Vault: inline ones, and those of variable files that are vaulted whole."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._core.secret_names import is_plain_word, may_name_a_secret
from ...module_utils._core.spellings import SHORTEST_DISTINCT
from ...module_utils._core.values import digest
from ...module_utils._manifests.reader import MAX_DEPTH
from .._ansible.plain import plain
from .._ansible.private_api import decrypt_vault, is_vault_value, run_folder
from .._ansible.vault_api import cipher, ciphertext_of, file_of, has_vault_password, loaded_files
from .files import is_vaulted

# Made before Ansible forks, so a run's tasks share it, and it goes with the run.
_RUN_KEY = os.urandom(32).hex().encode()
# Opening an inline value takes about as long as opening the cache of all of them.
_FEWEST_CACHED = 4
_INI_ASSIGNMENT = re.compile(r"""(\w+) *= *(?:"([^"]*)"|'([^']*)'|(\S+))""")
# These repeat the other variables.
_COPIES_OF_VARIABLES = ("vars", "hostvars", "ansible_delegated_vars")


class Vault:
    """Nothing is read before it is asked for, and nothing at all in a run without a vault password."""

    def __init__(self, loader: Any, variables: Mapping[str, Any], written: Any) -> None:
        self._data_loader = loader
        self._variables = variables
        self._written = written
        self.is_open = has_vault_password(loader)

    def plain_text(self, inline_value: Any) -> str | None:
        """None if the run lacks its password."""
        return self._inline.get(digest(ciphertext_of(inline_value)))

    @cached_property
    def named_values(self) -> set[tuple[str, Any]]:
        """Each value with the name of its variable, or of its key within one."""
        if not self.is_open:
            return set()
        inline = {(name, self.plain_text(leaf)) for name, leaf in self._leaves if is_vault_value(leaf)}
        whole = {(name, plain(leaf)) for content in self._vaulted_files() for name, leaf in _texts_and_numbers(content)}
        return {(name, value) for name, value in inline | whole if value not in (None, "")}

    @cached_property
    def telling_texts(self) -> list[str]:
        """Those that cannot be within another text by chance. The longest comes first."""
        texts = {(name, value.strip()) for name, value in self.named_values if isinstance(value, str)}
        telling = {text for name, text in texts if not is_plain_word(text) or may_name_a_secret(name)}
        return sorted((text for text in telling if len(text) >= SHORTEST_DISTINCT), key=lambda text: (-len(text), text))

    @cached_property
    def _leaves(self) -> list[tuple[str, Any]]:
        own = {name: value for name, value in self._variables.items() if name not in _COPIES_OF_VARIABLES}
        # A template can take another host's variable, whose file Ansible has then read.
        files = [content for content in loaded_files(self._data_loader).values() if isinstance(content, dict)]
        return list(leaves([own, self._written, files]))

    @cached_property
    def _inline(self) -> dict[str, str | None]:
        values = {digest(ciphertext_of(leaf)): leaf for _name, leaf in self._leaves if is_vault_value(leaf)}
        cache = Path(run_folder(), "kubeplan.vault")
        known: dict[str, str | None] = {}
        with suppress(OSError, AnsibleError):
            known = json.loads(cipher(_RUN_KEY).decrypt(cache.read_bytes())) if len(values) >= _FEWEST_CACHED else {}
        new = {key: self._opened(value) for key, value in values.items() if key not in known}
        if new and len(values) >= _FEWEST_CACHED:
            # Written aside and renamed, so that another fork never reads half a file.
            with tempfile.NamedTemporaryFile(dir=cache.parent, delete=False) as file:
                file.write(cipher(_RUN_KEY).encrypt(json.dumps({**known, **new})))
            os.replace(file.name, cache)
        return {**known, **new}

    def _opened(self, inline_value: Any) -> str | None:
        with suppress(AnsibleError):
            return decrypt_vault(self._data_loader, ciphertext_of(inline_value).encode()).decode(errors="replace")
        return None

    def _vaulted_files(self) -> Iterator[Any]:
        """The content of each. Ansible keeps most files, and of the others tells where their values came from."""
        loaded = {
            path: content for path, content in loaded_files(self._data_loader).items() if isinstance(content, dict)
        }
        origins = {file_of(each) for pair in self._leaves for each in pair}
        inventories = self._variables.get("ansible_inventory_sources") or ()
        paths = {*loaded, *origins, *inventories, self._variables.get("inventory_file")}
        for path in filter(is_vaulted, (str(path) for path in paths if path and os.path.isfile(path))):
            with suppress(AnsibleError, OSError):
                yield loaded[path] if path in loaded else self._content(path)

    def _content(self, path: str) -> Any:
        text = decrypt_vault(self._data_loader, Path(path).read_bytes()).decode(errors="replace")
        with suppress(AnsibleError):
            if not isinstance(content := self._data_loader.load(text, show_content=False), str):
                # A list is a file of tasks.
                return content if isinstance(content, dict) else None
        return [{name: "".join(value)} for name, *value in _INI_ASSIGNMENT.findall(text)]


def leaves(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each value that is no map or list, with the key that it stands under."""
    if not isinstance(value, (dict, list, tuple)):
        yield name, value
    elif depth < MAX_DEPTH:
        for key, item in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from leaves(item, key if isinstance(key, str) else str(key), depth + 1)


def _texts_and_numbers(content: Any) -> Iterator[tuple[str, Any]]:
    pairs = leaves(content)
    return ((name, leaf) for name, leaf in pairs if isinstance(leaf, (str, int, float)) and not isinstance(leaf, bool))
