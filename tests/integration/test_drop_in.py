"""A playbook for kubernetes.core runs with only the collection's name changed."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from support.charts import Release
from support.checkout import CHECKOUT
from support.kubernetes_core import install_kubernetes_core
from support.nodes import Nodes
from support.playbooks import BIN, COLLECTIONS, Playbooks
from support.programs import folder_of, path_with
from support.samples import secret
from support.workshop import no_writes

PROJECT = Path(__file__).parent / "data" / "drop_in"
OURS, THEIRS = "kubeplan.core", "kubernetes.core"
# What the server makes up, and each tool's own bookkeeping.
UNCOMPARED = {"uid", "resourceVersion", "creationTimestamp", "managedFields", "lastUpdateTime", "lastTransitionTime"}
UNCOMPARED |= {"generation", "kubeplan.core/managed-by", "kubectl.kubernetes.io/last-applied-configuration"}


def play(ansible, space, collection, *flags, playbook="site.yml"):
    shutil.copytree(PROJECT, ansible.folder, dirs_exist_ok=True)
    text = (PROJECT / playbook).read_text().replace(THEIRS, collection)
    programs = {"PATH": path_with(BIN, folder_of("kustomize"))}
    return ansible.run(ansible.write(playbook, text), "--diff", "-e", f"space={space}", *flags, env=programs)


def comparable(value):
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: comparable(item) for key, item in value.items() if key not in UNCOMPARED}
    return {key: item for key, item in kept.items() if item != {} or key not in ("annotations", "metadata")}


def registered(result):
    """What a playbook can rely on. The wording of messages is checked by the playbook itself."""
    if "results" in result:
        return [registered(item) for item in result["results"]]
    # A failure has more facts here than there.
    keys = ("changed", "method", "reason", *(() if result.get("msg") else ("api_found", "resources")))
    seen = {key: result[key] for key in keys if key in result}
    seen |= {"timed": "duration" in result, "tolerated": isinstance(result.get("error"), dict)}
    if "result" in result:
        several = "results" in result["result"]
        seen["result"] = registered(result["result"]) if several else result["result"]
    if result.get("method") in ("create", "update", "replace", "apply"):
        seen["diff"] = result.get("diff")
    return comparable(seen)


def outcomes(played, space):
    text = json.dumps({entry.task: registered(entry.result) for entry in played.finished})
    return json.loads(re.sub(r"random-\w{5}", "random", text.replace(space, "space")))


def test_the_playbook_passes_its_own_checks(shop, tmp_path):
    played = play(Playbooks(shop.plane, tmp_path / "ours"), f"{shop.namespace}-ours", OURS)
    left = {found["metadata"]["name"]: found.get("data") for found in played["what is left"]["resources"]}
    assert (left["applied"], left["contested"], left["pair-right"]) == ({"a": "1"}, {"a": "second"}, {"side": "right"})
    assert not {"settings", "pair-left", "filtered-left", "filtered-right"} & set(left)


@pytest.mark.compare
def test_both_collections_register_the_same_results(shop, tmp_path):
    ours, theirs = f"{shop.namespace}-ours", f"{shop.namespace}-theirs"
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(
            play, Playbooks(shop.plane, tmp_path / "theirs", [install_kubernetes_core()]), theirs, THEIRS
        )
        found = outcomes(play(Playbooks(shop.plane, tmp_path / "ours"), ours, OURS), ours)
        expected = outcomes(pending.result(), theirs)
    # The repeat has no result of its own here.
    for results in (found, expected):
        del results["one object listed twice"]["result"][1]
    assert found == expected


def play_on_a_node(shop, ansible, collection, *flags):
    (python := ansible.write("python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')).chmod(0o755)
    with Nodes(shop.plane, shop.namespace) as nodes:
        variables = json.dumps({"node": nodes.names[0], "other_python": str(python)})
        return play(ansible, shop.namespace, collection, "-e", variables, *flags, playbook="workloads.yml"), nodes


def test_the_other_plugins_are_previewed_and_pass_their_own_checks(shop, tmp_path):
    ansible = Playbooks(shop.plane, tmp_path)
    with no_writes(shop.plane):
        preview, nodes = play_on_a_node(shop, ansible, OURS, "--check")
    assert nodes.commands == []
    assert preview["read the log"]["deferred"]
    assert preview["wait for the answer"]["deferred"]

    played, _nodes = play_on_a_node(shop, ansible, OURS)

    for task in ("scale up", "patch", "expose", "taint", "run a command", "send a file", "fetch it"):
        assert preview[task]["changed"], task
        assert preview[task]["plan"]["summary"] == played[task]["plan"]["summary"], task
    assert (tmp_path / "fetched.txt").read_text() == (PROJECT / "files" / "greeting.txt").read_text()


@pytest.mark.compare
def test_kubernetes_core_passes_the_checks_of_the_other_plugins(shop, tmp_path):
    play_on_a_node(shop, Playbooks(shop.plane, tmp_path, [install_kubernetes_core()]), THEIRS)


def test_a_result_holds_secrets_only_if_it_is_registered(shop, tmp_path):
    password, encoded = "quince-ladder-4417", "cXVpbmNlLWxhZGRlci00NDE3"
    release = Release(shop, tmp_path)
    release.chart(secret("charted", password="{{ .Values.password }}"))
    where = {"namespace": shop.namespace}
    modules = {
        "k8s": {**where, "definition": secret(password=password)},
        "k8s_json_patch": {**where, "kind": "Secret", "name": "login", "patch": []},
        "helm": release.options(values={"password": password}),
    }
    tasks = [{"name": name, f"{OURS}.{name}": options} for name, options in modules.items()]
    tasks += [task | {"name": f"registered {task['name']}", "register": "kept"} for task in tasks]

    played = Playbooks(shop.plane, tmp_path).play(tasks, "--diff", env=release.variables)

    for name in modules:
        unregistered, registered = (json.dumps(played[task]) for task in (name, f"registered {name}"))
        assert password not in unregistered, name
        assert encoded not in unregistered, name
        assert password in registered or encoded in registered, name


def documented(collection, folder, kind, names):
    environ = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(folder)}
    command = [BIN / "ansible-doc", "--json", "--type", kind, *(f"{collection}.{name}" for name in names)]
    done = subprocess.run(command, env=environ, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return {name: json.loads(done.stdout)[f"{collection}.{name}"]["doc"]["options"] for name in names}


def flattened(options, prefix=""):
    for name, option in options.items():
        yield prefix + name, option
        yield from flattened(option.get("suboptions") or option.get("options") or {}, f"{prefix}{name}.")


def test_the_documented_options_are_those_that_the_modules_take():
    names = [path.stem for path in (CHECKOUT / "plugins" / "modules").glob("*.py") if "._drop_in." in path.read_text()]
    assert len(names) > 10

    def facts(options):
        keys = ("type", "elements", "default", "required", "choices", "aliases")
        return {name: {key: option.get(key) for key in keys} for name, option in flattened(options)}

    for name, options in documented(OURS, COLLECTIONS, "module", names).items():
        action = importlib.import_module(f"ansible_collections.{OURS}.plugins.action.{name}")
        assert facts(options) == facts(action.ActionModule.argument_spec), name


# Where these are not given, the kind tells the version, compat implies false, and a kubeconfig has its say.
FOUND_OUT = {"api_version", "apply", "validate_certs"}


@pytest.mark.compare
@pytest.mark.parametrize(("kind", "folder"), [("module", "modules"), ("lookup", "lookup")])
def test_every_plugin_and_option_of_kubernetes_core_is_here(kind, folder):
    theirs = install_kubernetes_core()
    routing = yaml.safe_load((CHECKOUT / "meta" / "runtime.yml").read_text())["plugin_routing"].get(folder, {})
    files = (theirs / "ansible_collections" / "kubernetes" / "core" / "plugins" / folder).glob("[a-z]*.py")
    names = [path.stem for path in files if routing.get(path.stem) != {"redirect": f"{THEIRS}.{path.stem}"}]
    ours, differences = documented(OURS, COLLECTIONS, kind, names), []
    for plugin, options in documented(THEIRS, theirs, kind, names).items():
        own = dict(flattened(ours[plugin]))
        for name, option in flattened(options):
            here = own.get(name, {})
            default = [str(each.get("default") or None).replace("False", "None") for each in (option, here)]
            faults = {
                "is missing": not here,
                "lacks an alias": set(option.get("aliases", ())) - set(here.get("aliases", ())),
                "lacks a choice": "choices" in here and set(option.get("choices", ())) - set(here["choices"]),
                "is required": here.get("required") and not option.get("required"),
                "has another default": default[0] != default[1] and name not in FOUND_OUT,
            }
            differences += [f"{plugin}: {name} {fault}" for fault, holds in faults.items() if holds]
    assert differences == []
