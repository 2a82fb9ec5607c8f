"""Which of the variables that a template reads hold a secret, and those variables with a stand-in for each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ...module_utils._core.secret_names import could_be_a_credential, names_a_credential
from ...module_utils._core.stand_ins import stand_in
from ...module_utils._core.values import dig
from ...module_utils._manifests.reader import MAX_DEPTH
from .._ansible.plain import plain
from .._ansible.private_api import is_vault_value
from .._ansible.vault_api import hostvars_through
from .vault import Vault, leaves

_OPENS_A_TEMPLATE = re.compile(r"\{(?=[{%#])")
_EXPRESSION = re.compile(r"\{\{.*?\}\}(?:[^\n]*\}\})?|\{%.*?%\}", re.S)
_WORD = re.compile(r"[^\W\d]\w*")
# With one of these, a template reads what its own words do not name.
_READS_ANYTHING = {"template", "vars", "include", "import", "extends"}
_READS_A_VAULT = {"file", "unvault", "ini", "csvfile"}
_SECRET_STORE = re.compile(r"passw|vault|secret|sops|bitwarden|lastpass|keyring", re.I)
_KIND_SECRET = re.compile(r"""kind["']?\s*[=:]\s*["']secrets?["']""", re.I)
_LOOKUP = re.compile(r"""\b(?:lookup|query|q)\s*\(\s*["']([\w.]+)["']([^)]*)""")
_SHORTEST_BY_VALUE = 4


class StandIns(NamedTuple):
    variables: dict[str, Any]
    # The templates name a secret themselves, and do not merely read further ones that might.
    are_named: bool


class SecretVariables:
    def __init__(self, variables: Mapping[str, Any], vault: Vault) -> None:
        self._variables = variables
        self._vaulted = vault

    def for_templates(self, texts: list[str]) -> StandIns | None:
        """None if these templates can reach no secret."""
        words, expressions = self._reached(texts)
        calls = set(_WORD.findall(expressions))
        names = {name for name in words if name in self._variables and (name != "vars" or name in calls)}
        if calls & _READS_ANYTHING:
            names.update(name for name in self._variables if self._vaulted.is_open or self._says_so(name))
        given = {name: self._variables[name] for name in names}
        others = {name: other for name, value in given.items() if (other := self._other(name, value)) is not value}
        are_named = bool(words & others.keys() - {"vars"})
        if "hostvars" in calls and self._vaulted.is_open and "hostvars" in self._variables:
            others["hostvars"] = hostvars_through(self._variables["hostvars"], self._with_stand_ins)
        reads_a_store = any(asks_for_a_secret(*lookup) for lookup in _LOOKUP.findall(expressions))
        if others or reads_a_store or (self._vaulted.is_open and calls & (_READS_A_VAULT | _READS_ANYTHING)):
            return StandIns({**self._variables, **others}, reads_a_store or are_named)
        return None

    def in_arguments(self, written: Any) -> Any:
        """With stand-ins for inline values. What else a task spells out is public, though a vault may hold the same."""
        if not any(is_vault_value(leaf) for _name, leaf in leaves(written)):
            return written
        if isinstance(written, dict):
            return {key: self.in_arguments(item) for key, item in written.items()}
        return list(map(self.in_arguments, written)) if isinstance(written, list) else self._with_stand_ins(written)

    def _with_stand_ins(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """The value itself if it holds no secret."""
        if isinstance(value, (dict, list)):
            return self._container(value, name, depth) if depth < MAX_DEPTH else value
        if not self._vaulted.is_open:
            return value
        if is_vault_value(value):
            text = self._vaulted.plain_text(value)
            return value if text is None else _inert(stand_in(text))
        if not isinstance(value, (str, int, float)) or isinstance(value, bool):
            return value
        if (name, value) in self._vaulted.named_values or value in self._texts:
            return _inert(stand_in(plain(value)))
        # As set_fact and register leave it.
        copies = [text for text in self._vaulted.telling_texts if text in value] if isinstance(value, str) else []
        for text in copies:
            value = _inert(plain(value).replace(text, stand_in(text)))
        return value

    def _container(self, value: Any, name: str, depth: int) -> Any:
        if isinstance(value, list):
            items = [self._with_stand_ins(item, name, depth + 1) for item in value]
            return value if all(new is old for new, old in zip(items, value)) else items
        if value.get("kind") == "Secret" and dig(value, "metadata", "uid"):
            # As a task has read it from a cluster.
            return {**value, "data": stand_in(plain(value.get("data")))}
        members = {key: self._with_stand_ins(item, str(key), depth + 1) for key, item in value.items()}
        return value if all(members[key] is item for key, item in value.items()) else members

    def _other(self, name: str, value: Any) -> Any:
        other = self._with_stand_ins(value, name)
        return _inert(stand_in(plain(value))) if other is value and self._says_so(name) else other

    def _says_so(self, name: str) -> bool:
        if not (isinstance(name, str) and names_a_credential(name)) or name.startswith("ansible_"):
            return False
        value = self._variables[name]
        return isinstance(value, (str, int)) and not isinstance(value, bool) and could_be_a_credential(plain(value))

    @cached_property
    def _texts(self) -> set[str]:
        texts = (value for _name, value in self._vaulted.named_values if isinstance(value, str))
        return {text for text in texts if len(text) >= _SHORTEST_BY_VALUE}

    def _reached(self, texts: list[str]) -> tuple[set[str], str]:
        """All words of the templates, and of those in the variables that they name; and the Jinja among them."""
        words: set[str] = set()
        expressions: list[str] = []
        while text := "\n".join(texts):
            expressions += _EXPRESSION.findall(text)
            new = set(_WORD.findall(text)) - words
            words |= new
            texts = templates_in([self._variables[name] for name in new - {"vars"} if name in self._variables])
        return words, "\n".join(expressions)


def asks_for_a_secret(lookup: str, arguments: str) -> bool:
    """By the lookup's name, the environment variable that it reads, or the kind that it asks a cluster for."""
    if lookup.rpartition(".")[2] == "env":
        return any(map(names_a_credential, _WORD.findall(arguments)))
    return bool(_SECRET_STORE.search(lookup) or _KIND_SECRET.search(arguments))


def templates_in(value: Any) -> list[str]:
    return [leaf for _name, leaf in leaves(value) if isinstance(leaf, str) and ("{{" in leaf or "{%" in leaf)]


def _inert(value: Any) -> Any:
    """Ansible would evaluate a text of ours, though it took the original as it stood."""
    return _OPENS_A_TEMPLATE.sub("(", value) if isinstance(value, str) else value
