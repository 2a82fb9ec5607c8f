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

from ...module_utils._core.values import Json, canonical, clone, dig
from ...module_utils._manifests.files import is_url
from ...module_utils._manifests.overrides import apply_overrides
from ...module_utils._plan.other_tasks import A_BUNDLE, A_RELEASE, ANYTHING
from ...module_utils._sources.files import Files, Machine, listed_paths
from ...module_utils._sources.source import read_all
from ...module_utils._sources.texts import Definition, Texts
from .._ansible.plain import plain
from .._ansible.private_api import RestOfRun, holds, loop_items, only_lookups, running_loop
from .._inputs.files import read_bytes, search_folders
from .._inputs.templates import render_template

_CONNECTION = ("kubeconfig", "context", "host", "proxy")
_CLUSTER = (*_CONNECTION, *(f"K8S_AUTH_{name.upper()}" for name in _CONNECTION), "KUBECONFIG")
_INPUT = ("definition", "src", "remote_src", "template", "kind", "name", "namespace", "set", "state", "bundle", "units")
_ALIASES = {
    "resource_definition": "definition",
    "inline": "definition",
    "kubeconfig_path": "kubeconfig",
    "kube_context": "context",
    **{f"release_{name}": name for name in ("name", "namespace", "state")},
}
# These only read. Another might run a command, or make a password, ahead of its turn.
_HARMLESS_LOOKUPS = {"dict", "env", "file", "fileglob", "first_found", "items", "list", "template", "unvault", "vars"}
# Each module that prunes or declares, with the groups of module_defaults that reach it.
_GROUPS = {
    **dict.fromkeys(("k8s_managed", "k8s", "k8s_service"), ("k8s",)),
    **dict.fromkeys(("helm_managed", "stack_managed"), ("k8s", "helm")),
    "helm": ("helm",),
}
# How the look at Ansible's private state fails, should a new version have changed it.
_UNREADABLE = (AnsibleError, AttributeError, LookupError, TypeError, ValueError)

Declared = set[tuple[str, str, str]]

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
        if _module_of(task) not in _GROUPS:
            continue
        # Whatever is wrong with a later task is for that task to say.
        with suppress(Exception):
            variables = variables_of()
            items = loop_items(task, action.loader, action.templar, variables)
            for templar in _turns(task, action.templar, variables, items):
                if canonical(_given(task, templar, *_CLUSTER)) == cluster:
                    with suppress(Exception):
                        declared.update(_declared_by(task, templar, action.loader))
    return declared


def _declared_by(task: Any, templar: Any, loader: Any) -> Iterator[tuple[str, str, str]]:
    """Its objects, as far as they can be read, and its releases and bundles."""
    module, given = _module_of(task), _given(task, templar, *_INPUT)
    if module != "stack_managed":
        kind = {"kind": "Service"} if module == "k8s_service" else {}
        yield from _declared_in({**kind, **given}, module.startswith("helm"), task, templar, loader)
    elif given.get("state", "present") == "present":
        for name, options in given["units"].items():
            with suppress(Exception):
                unit = {_ALIASES.get(key, key): value for key, value in options.items()}
                own = {"name": name} if "chart_ref" in unit else {"bundle": name}
                yield from _declared_in({**own, **unit}, "chart_ref" in unit, task, templar, loader)


def _declared_in(given: Json, is_release: bool, task: Any, templar: Any, loader: Any) -> Iterator[tuple[str, str, str]]:
    if given.get("state", "present") != "present":
        return
    if is_release:
        yield A_RELEASE, given["namespace"], given["name"]
        return
    if given.get("bundle"):
        yield A_BUNDLE, given.get("namespace") or "", given["bundle"]
    search_path = [*map(str, task.get_search_path()), str(loader.get_basedir())]
    # With no PATH, no program is run.
    machine = Machine(search_folders(search_path), {"PATH": ""}, True, lambda path: read_bytes(path, loader))
    paths = {} if given.get("remote_src") else listed_paths(given.get("src", []), "src")
    templates = given.get("template", [])
    texts = [
        render_template(entry, search_path, loader, templar, templar.available_variables)
        for entry in (templates if isinstance(templates, list) else [templates])
    ]
    files = Files(machine, {option: path for option, path in paths.items() if not is_url(path)})
    found = read_all([Definition(given.get("definition")), files, Texts(texts)])
    bodies = [clone(document.body) for document in found.documents] or [{}]
    apply_overrides(bodies, given.get("set", {}))
    for body in bodies:
        namespace, name = (str(dig(body, "metadata", key) or given.get(key) or "") for key in ("namespace", "name"))
        yield str(body.get("kind") or given.get("kind")).lower(), namespace, name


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
    groups = [f"group/kubeplan.core.{name}" for name in _GROUPS.get(module, ())]
    ours = (key for key in defaults if key in groups or ("/" not in key and key.rpartition(".")[2] == module))
    maps = [*(defaults[key] for key in sorted(ours, key=lambda key: "/" not in key)), *(task.environment or ())]
    found: Json = {}
    for each in (*maps, task.args.get("_variable_params"), task.args.get("_raw_params"), task.args):
        options = _templated(each, templar) if isinstance(each, str) else each
        if isinstance(options, Mapping):
            for key in (key for key in options if _ALIASES.get(key, key) in names):
                # What a template gave is not templated again.
                value = options[key] if isinstance(each, str) else _templated(options[key], templar)
                found[_ALIASES.get(key, key)] = value
    return {name: value for name, value in found.items() if value is not None}


def _templated(value: Any, templar: Any) -> Any:
    # From ansible-core 2.19 an omitted value raises; before, it is a placeholder.
    with suppress(AnsibleError):
        result = plain(templar.template(value))
        return None if isinstance(result, str) and result.startswith("__omit_place_holder__") else result
    return None
