"""Looks ahead in a task's loop: items that share a bundle would each prune the others' objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._core.values import Json, canonical
from ._plain import plain
from ._private_api import holds, running_loop

# The options and variables that tell one bundle, on one cluster, from another.
_NAMES = ("bundle", "namespace", "kubeconfig", "context", "host", "proxy")
_IDENTIFYING = {*_NAMES, *(f"K8S_AUTH_{name.upper()}" for name in _NAMES), "KUBECONFIG"}

# A worker runs one task, and so one loop.
_items_by_bundle: Counter[str] = Counter()


def repeats_bundle(templar: Any, variables: Json) -> bool:
    """Whether another item of the running loop names the same bundle as this one."""
    if not (loop := running_loop()):
        return False
    task, items = loop
    if not _items_by_bundle:
        for scope in _scopes(templar, variables, items):
            if _would_run(task, scope):
                _items_by_bundle[_bundle(task, scope)] += 1
    return _items_by_bundle[_bundle(task, templar.copy_with_new_env(available_variables=variables))] > 1


def _scopes(templar: Any, variables: Json, items: Sequence[Any]) -> Iterator[Any]:
    for index, item in enumerate(items):
        own = {variables["ansible_loop_var"]: item, variables.get("ansible_index_var", "_"): index}
        if "ansible_loop" in variables:
            own["ansible_loop"] = {**variables["ansible_loop"], "index0": index, "index": index + 1}
        yield templar.copy_with_new_env(available_variables={**variables, **own})


def _would_run(task: Any, templar: Any) -> bool:
    with suppress(AnsibleError):
        return all(holds(templar, condition) for condition in task.when)
    return True


def _bundle(task: Any, templar: Any) -> str:
    def templated(value: Any) -> Any:
        # An omitted value raises too.
        with suppress(AnsibleError):
            return templar.template(value)
        return None

    def identifying(value: Any) -> Iterator[Any]:
        value = templated(value) if isinstance(value, str) else value
        for name, item in value.items() if isinstance(value, Mapping) else ():
            if name in _IDENTIFYING:
                yield name, templated(item)
            elif name in ("_raw_params", "_variable_params"):
                yield from identifying(item)

    defaults = [options for layer in task.module_defaults or () for options in layer.values()]
    maps = [task.args, *defaults, *(task.environment or ())]
    return canonical(plain([templated(task.delegate_to), *(list(identifying(each)) for each in maps)]))
