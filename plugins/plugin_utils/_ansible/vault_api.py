"""What it takes of Ansible's private API to tell vaulted values, and to render a task's templates once more."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from ansible.parsing.mod_args import ModuleArgsParser
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible.plugins.loader import lookup_loader

try:
    from ansible._internal._datatag._tags import Origin
except ImportError:
    # Before ansible-core 2.19.
    Origin = None

# These only read the controller's files and variables, so they can run again.
_READ_FILES = {"config", "csvfile", "file", "fileglob", "first_found", "ini", "template", "unvault"}
_READ_VALUES = {"dict", "indexed_items", "items", "list", "nested", "sequence", "subelements", "together", "vars"}
_HARMLESS_LOOKUPS = _READ_FILES | _READ_VALUES | {"varnames"}

# Takes a lookup's name, terms and options, and a function that would really run it.
Answer = Callable[[str, Any, dict[str, Any], Callable[[], Any]], Any]


def has_vault_password(loader: Any) -> bool:
    return bool(loader._vault.secrets)


def loaded_files(loader: Any) -> dict[str, Any]:
    """What Ansible has parsed and kept, by the file's path."""
    return dict(loader._FILE_CACHE)


def file_of(value: Any) -> str | None:
    """The file that Ansible has read a key or a value from, if it remembers."""
    if Origin:
        return getattr(Origin.get_tag(value), "path", None)
    return getattr(value, "_data_source", None)


def ciphertext_of(inline_value: Any) -> str:
    ciphertext = inline_value._ciphertext
    return ciphertext.decode() if isinstance(ciphertext, bytes) else str(ciphertext)


def cipher(key: bytes) -> Any:
    """Has `encrypt` and `decrypt`."""
    return VaultLib([("default", VaultSecret(key))])


def written_arguments(task: Any) -> list[Any]:
    """The module defaults and the arguments before templating: each a map, or one template that gives a map."""
    _action, arguments, _delegate = ModuleArgsParser(task.get_ds() or {}).parse(skip_action_validation=True)
    whole = [arguments[name] for name in ("_variable_params", "_raw_params") if name in arguments]
    named = {name: value for name, value in arguments.items() if not name.startswith("_")}
    # The task's own are templated in place on some versions.
    layers, holder = [task.get_ds() or {}], task._parent
    while holder is not None:
        layers += [getattr(each, "_ds", None) for each in (holder, getattr(holder, "_play", None))]
        holder = getattr(holder, "_parent", None)
    given = [layer.get("module_defaults") for layer in layers if isinstance(layer, Mapping)]
    groups = [group for each in given for group in (each if isinstance(each, list) else [each])]
    defaults = {id(each): each for group in groups if isinstance(group, Mapping) for each in group.values()}
    return [*defaults.values(), *whole, named]


def evaluate(templar: Any, value: Any, variables: Mapping[str, Any]) -> Any:
    return templar.copy_with_new_env(available_variables=variables).template(value)


def hostvars_through(hostvars: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """A `hostvars` in which a host's variables, before any is templated, are as `change` makes them."""
    changed = object.__new__(type(hostvars))
    vars(changed).update(vars(hostvars))

    def raw_get(host: str) -> Any:
        found = hostvars.raw_get(host)
        return change(dict(found)) if isinstance(found, Mapping) else found

    changed.raw_get = raw_get
    return changed


@contextmanager
def lookups_seeing(templar: Any, variables: Mapping[str, Any]) -> Iterator[None]:
    """Before ansible-core 2.19, the lookups of a templar's copy still take their variables from the original."""
    before, templar.available_variables = templar.available_variables, variables
    try:
        yield
    finally:
        templar.available_variables = before


@contextmanager
def without_side_effects(answer: Answer, opened: Callable[[bytes], bytes]) -> Iterator[None]:
    """Lookups that read files see a vaulted one as `opened` makes it of its plain content.

    Any other could act, or reach a server, so `answer` stands in for it.
    """
    load = lookup_loader.get

    def get(name: str, *args: Any, **kwargs: Any) -> Any:
        name = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")

        def run(terms: Any, **options: Any) -> Any:
            return answer(name, terms, options, lambda: load(name, *args, **kwargs).run(terms, **options))

        if name not in _HARMLESS_LOOKUPS:
            return SimpleNamespace(run=run, accept_args_markers=False, accept_lazy_markers=False)
        loader = kwargs["loader"] = copy.copy(kwargs["loader"])
        read = loader._get_file_contents

        def read_replaced(path: str) -> tuple[bytes, bool]:
            data, is_plain = read(path)
            return data if is_plain else opened(data), is_plain

        loader._get_file_contents = read_replaced
        return load(name, *args, **kwargs)

    lookup_loader.get = get
    try:
        yield
    finally:
        del lookup_loader.get
