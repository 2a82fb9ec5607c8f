"""What the rest of a run will declare, so that a task does not prune it. What cannot be told yet is passed over."""

from __future__ import annotations

import contextvars
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._core.values import Json, canonical
from ...module_utils._plan.other_tasks import ANYTHING
from .._ansible.plain import plain
from .._ansible.private_api import RestOfRun, holds, loop_items, only_lookups, running_loop
from .declarations import ALIASES, DEFAULTS_GROUPS, INPUT_OPTIONS, Declared, Reader, declared_by

_CONNECTION = ("kubeconfig", "context", "host", "proxy")
_CLUSTER = (*_CONNECTION, *(f"K8S_AUTH_{name.upper()}" for name in _CONNECTION), "KUBECONFIG")
# These only read. Another might run a command, or make a password, ahead of its turn.
_HARMLESS_LOOKUPS = {"dict", "env", "file", "fileglob", "first_found", "items", "list", "template", "unvault", "vars"}
# How the look at Ansible's private state fails, should a new version have changed it.
_UNREADABLE = (AnsibleError, AttributeError, LookupError, TypeError, ValueError)

# A worker runs one task, so these hold for all the items of its loop.
_items_by_bundle: Counter[str] = Counter()
_declared_by_cluster: dict[str, Declared] = {}


def repeats_bundle(action: Any) -> bool:
    """Whether another item of the running loop names the same bundle, on the same cluster, as this one."""

    def bundle(task: Any, templar: Any) -> str:
        return canonical(
            [_templated(task.delegate_to, templar), _given(task, templar, "bundle", "namespace", *_CLUSTER)]
        )

    if not (loop := running_loop()):
        return False
    task, items = loop
    if not _items_by_bundle:
        _items_by_bundle.update(bundle(task, each) for each in _turns(task, action.templar, action.variables, items))
    return _items_by_bundle[bundle(task, action.templar.copy_with_new_env(available_variables=action.variables))] > 1


def declared_later(action: Any) -> Callable[[], Declared]:
    """A function, for any thread, that gives the kind, namespace and name of what follows on this task's cluster."""
    try:
        rest, context, lock = RestOfRun(), contextvars.copy_context(), threading.Lock()
    except _UNREADABLE:
        return lambda: {ANYTHING}

    @cache
    def gather() -> Declared:
        own = action.templar.copy_with_new_env(available_variables=action.variables)
        with only_lookups(_HARMLESS_LOOKUPS), suppress(*_UNREADABLE):
            cluster = canonical(_given(rest.current, own, *_CLUSTER))
            if cluster not in _declared_by_cluster:
                _declared_by_cluster[cluster] = _declared_on(cluster, rest, action)
            return _declared_by_cluster[cluster]
        return {ANYTHING}

    def ask() -> Declared:
        with lock:
            return context.run(gather)

    return ask


def _declared_on(cluster: str, rest: RestOfRun, action: Any) -> Declared:
    declared: Declared = set()
    for task, variables_of in rest.tasks():
        if (module := _module_of(task)) not in DEFAULTS_GROUPS:
            continue
        # Whatever is wrong with a later task is for that task to say.
        with suppress(Exception):
            variables = variables_of()
            items = loop_items(task, action.loader, action.templar, variables)
            for templar in _turns(task, action.templar, variables, items):
                if canonical(_given(task, templar, *_CLUSTER)) == cluster:
                    reader = Reader(task.get_search_path(), action.loader, templar)
                    declared |= declared_by(module, _given(task, templar, *INPUT_OPTIONS), reader)
    return declared


def _turns(task: Any, templar: Any, variables: Json, items: Sequence[Any] | None) -> Iterator[Any]:
    """A templar for each time that the task runs. A `when` that cannot be evaluated counts as true."""
    control = task.loop_control
    for index, item in enumerate([None] if items is None else items):
        own = {
            getattr(control, "loop_var", None) or "item": item,
            getattr(control, "index_var", None) or "_": index,
            "ansible_loop": {**variables.get("ansible_loop", {}), "index0": index, "index": index + 1},
        }
        turn = templar.copy_with_new_env(available_variables=variables if items is None else {**variables, **own})
        with suppress(AnsibleError):
            if not all(holds(turn, condition) for condition in task.when):
                continue
        yield turn


def _module_of(task: Any) -> str:
    return str(task.action).rpartition(".")[2]


def _given(task: Any, templar: Any, *names: str) -> Json:
    """These options, under any of their names, and environment variables of a task, as far as they have a value."""
    defaults = {key: options for layer in task.module_defaults or () for key, options in layer.items()}
    module = _module_of(task)
    groups = [f"group/kubeplan.core.{name}" for name in DEFAULTS_GROUPS.get(module, ())]
    ours = (key for key in defaults if key in groups or ("/" not in key and key.rpartition(".")[2] == module))
    maps = [*(defaults[key] for key in sorted(ours, key=lambda key: "/" not in key)), *(task.environment or ())]
    found: Json = {}
    for each in (*maps, task.args.get("_variable_params"), task.args.get("_raw_params"), task.args):
        options = _templated(each, templar) if isinstance(each, str) else each
        if isinstance(options, Mapping):
            for key in (key for key in options if ALIASES.get(key, key) in names):
                # What a template gave is not templated again.
                value = options[key] if isinstance(each, str) else _templated(options[key], templar)
                found[ALIASES.get(key, key)] = value
    return {name: value for name, value in found.items() if value is not None}


def _templated(value: Any, templar: Any) -> Any:
    # From ansible-core 2.19 an omitted value raises; before, it is a placeholder.
    with suppress(AnsibleError):
        result = plain(templar.template(value))
        return None if isinstance(result, str) and result.startswith("__omit_place_holder__") else result
    return None
