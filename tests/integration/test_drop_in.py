"""A playbook for kubernetes.core runs with only the names changed, and `compat`."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.kubernetes_core import install_kubernetes_core
from support.playbooks import Playbooks

PROJECT = Path(__file__).parent / "data" / "drop_in"
RENAMES = {
    "group/kubernetes.core.k8s:": "group/kubeplan.core.k8s:\n      compat: kubernetes.core",
    "kubernetes.core.k8s_info": "kubeplan.core.k8s_info",
    "kubernetes.core.k8s": "kubeplan.core.k8s_managed",
}
# What the server makes up, and each tool's own bookkeeping.
UNCOMPARED = {"uid", "resourceVersion", "creationTimestamp", "managedFields", "lastUpdateTime", "lastTransitionTime"}
UNCOMPARED |= {"generation", "kubeplan.core/managed-by", "kubectl.kubernetes.io/last-applied-configuration"}


def play(ansible, space, renames):
    shutil.copytree(PROJECT, ansible.folder)
    text = (PROJECT / "site.yml").read_text()
    for old, new in renames.items():
        text = text.replace(old, new)
    return ansible.run(ansible.write("site.yml", text), "--diff", "-e", f"space={space}")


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
    played = play(Playbooks(shop.plane, tmp_path / "ours"), f"{shop.namespace}-ours", RENAMES)
    left = {found["metadata"]["name"]: found.get("data") for found in played["what is left"]["resources"]}
    assert (left["applied"], left["contested"], left["pair-right"]) == ({"a": "1"}, {"a": "second"}, {"side": "right"})
    assert not {"settings", "pair-left", "filtered-left", "filtered-right"} & set(left)


@pytest.mark.compare
def test_both_collections_register_the_same_results(shop, tmp_path):
    ours, theirs = f"{shop.namespace}-ours", f"{shop.namespace}-theirs"
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(play, Playbooks(shop.plane, tmp_path / "theirs", [install_kubernetes_core()]), theirs, {})
        found = outcomes(play(Playbooks(shop.plane, tmp_path / "ours"), ours, RENAMES), ours)
        expected = outcomes(pending.result(), theirs)
    # The repeat has no result of its own here.
    for results in (found, expected):
        del results["one object listed twice"]["result"][1]
    assert found == expected
