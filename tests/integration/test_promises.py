"""Random sequences of manifests, hand edits and other programs' writes, held to the promises on the real server.

The comparison here shares no code with the engine. KUBEPLAN_STEPS sets how many steps run in all, and
KUBEPLAN_SEED where the seeds begin.
"""

import base64
import copy
import json
import os
import re
from random import Random

import pytest

from support import generators
from support.samples import config_map, obj
from support.workshop import Workshop, eventually, no_writes

STEPS_A_SEQUENCE = 10
FIRST_SEED = int(os.environ.get("KUBEPLAN_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("KUBEPLAN_STEPS", "180")) // STEPS_A_SEQUENCE)

PEOPLE = ("kubectl-edit", "Mozilla", "k9s")
PROGRAMS = ("some-controller", "acme-tool")
PART_OF = "applyset.kubernetes.io/part-of"
KEYED_BY_NAME = ("containers", "env", "volumes", "parts")
BOOKKEEPING = re.compile(
    r"status|metadata\.(resourceVersion|generation|managedFields|uid|creationTimestamp|name$|finalizers)"
    r"|.*deployment.kubernetes.io/revision|.*\.serviceAccount$|.*creationTimestamp"
    r"|.*(controller-uid|kube-api-access|volumeMounts)"
)
# A Job takes the label app from its template only while it has no other.
ASSIGNED = re.compile(r".*(clusterIP|[nN]odePort|job-name)|metadata\.labels\.app")
MARKS = re.compile("managed-by|part-of")


def label(item, field):
    if field in KEYED_BY_NAME:
        return f"[name={item['name']}]"
    port = "port" if "port" in item else "containerPort"
    return f"[{port}={item[port]},protocol={item['protocol']}]"


def leaves(value, path="", field=None):
    """Path to value, with each keyed list's order under the list's own path."""
    if isinstance(value, dict) and value:
        names = {k: f".{k}" if re.fullmatch(r"[\w-]+", k) else f'["{k}"]' for k in value}
        found = {p: v for k in value for p, v in leaves(value[k], f"{path}{names[k]}".lstrip("."), k).items()}
    elif isinstance(value, list) and value and (field in KEYED_BY_NAME or field == "ports"):
        found = {p: v for item in value for p, v in leaves(item, path + label(item, field)).items()}
        found[path] = tuple(label(item, field) for item in value if "kube-api-access" not in str(item))
    else:
        found = {} if value is None else {path: json.dumps(value, sort_keys=True)}
    return {p: v for p, v in found.items() if not BOOKKEEPING.match(p)}


def changed_fields(before, after):
    old, new = leaves(before), leaves(after)
    changed = set()
    for path in old.keys() | new.keys():
        was, now = old.get(path), new.get(path)
        if isinstance(was, tuple) or isinstance(now, tuple):
            was, now = (
                [item for item in was or () if item in (now or ())],
                [item for item in now or () if item in (was or ())],
            )
        elif {was, now} == {"{}", None} and any(p.startswith((f"{path}.", f"{path}[")) for p in (*old, *new)):
            continue
        if was != now:
            changed.add(path)
    return changed


def comparable(paths):
    """A list without keys is one field, and an item's key fields stand for the item only when nothing else does."""
    paths = {re.sub(r"\[\d+\].*", "", path) for path in paths}
    return {path for path in paths if not re.search(r"\]\.(name|port|containerPort|protocol)$", path)}


def controllers_fields(live):
    found = {path: value for path, value in leaves(live).items() if "ctl" in path}
    return found, sorted(tag for tag in live.get("spec", {}).get("tags", []) if "ctl" in tag)


def without_controllers_fields(value):
    if isinstance(value, dict):
        return {key: without_controllers_fields(item) for key, item in value.items() if not key.startswith("ctl")}
    if isinstance(value, list):
        kept = [
            item for item in value if not str(item.get("name") if isinstance(item, dict) else item).startswith("ctl")
        ]
        return [without_controllers_fields(item) for item in kept]
    return value


def substance(obj):
    """What two objects from one manifest must share. A controller's field can leave an empty parent behind."""
    found = leaves(without_controllers_fields(obj)).items()
    return {p: v for p, v in found if v not in ("{}", "[]") and not ASSIGNED.match(p) and not MARKS.search(p)}


@pytest.fixture(scope="module")
def shop(plane):
    workshop = Workshop(plane)
    workshop.run(definition=generators.gadget_crd(workshop.group))
    eventually(lambda: workshop.get(obj("v1", "ServiceAccount", "default")))
    return workshop


class Sequence:
    def __init__(self, shop, seed):
        self.shop, self.random = shop, Random(seed)
        self.kind, self.name = generators.KINDS[seed % len(generators.KINDS)], f"s{seed}"
        self.wanted = self.fresh()
        self.ours = self.random.random() < 0.7
        if not self.ours:
            shop.create(self.wanted, self.random.choice(["kubectl-create", "OpenAPI-Generator"]))
        # Every other sequence is a pruned bundle, in which ConfigMaps come and go beside the object.
        self.bundle = {"bundle": self.name, "prune": True} if seed % 2 else {}
        self.companions, self.members = set(), set()

    def fresh(self):
        return generators.manifest(self.random, self.kind, self.name, self.shop.group)

    def put(self, obj, manager):
        """An edit that the server refuses is one that nobody could have made."""
        self.shop.plane.request("PUT", self.shop.url(obj), obj, manager=manager)

    def edit_by_hand(self, live):
        edit = generators.blend(self.random, self.wanted, self.fresh())
        if self.random.random() < 0.5:
            style = "merge-patch+json" if self.kind == "Gadget" else "strategic-merge-patch+json"
            self.shop.plane.request(
                "PATCH", self.shop.url(live), edit, manager="kubectl-patch", content_type=f"application/{style}"
            )
        elif self.random.random() < 0.5:
            self.shop.plane.request(
                "PATCH",
                f"{self.shop.url(live)}?force=true",
                edit,
                manager="kubectl",
                content_type="application/apply-patch+yaml",
            )
        else:
            marks = {key: value for key, value in live["metadata"].get("labels", {}).items() if key == PART_OF}
            metadata = live["metadata"] | {"labels": edit["metadata"].get("labels", {}) | marks}
            self.put(edit | {"metadata": metadata}, self.random.choice(PEOPLE))

    def disturb(self):
        for _time in range(self.random.randint(0, 3)):
            live, what = self.shop.get(self.wanted), self.random.random()
            if what < 0.4:
                self.wanted = generators.blend(self.random, self.wanted, self.fresh())
            elif what < 0.7:
                self.edit_by_hand(live)
            else:
                generators.controller_write(self.random, live)
                self.put(live, self.random.choice(PROGRAMS))
        if self.bundle:
            self.disturb_the_bundle()

    def disturb_the_bundle(self):
        name, what = f"{self.name}-{self.random.choice('abc')}", self.random.random()
        live = self.shop.get(config_map(name))
        if what < 0.6:
            self.companions ^= {name}
        elif not live:
            labels = self.shop.get(self.wanted)["metadata"]["labels"]
            self.shop.create(obj("v1", "ConfigMap", name, {"labels": labels}), self.random.choice(PROGRAMS + PEOPLE))
        elif name not in self.companions:
            self.shop.run(definition=config_map(name), bundle=f"{self.name}-other")

    def uids(self):
        objects = [self.wanted, *(config_map(f"{self.name}-{letter}") for letter in "abc" if self.bundle)]
        found = [live["metadata"] for live in map(self.shop.get, objects) if live]
        return {metadata["name"]: metadata["uid"] for metadata in found if "deletionTimestamp" not in metadata}

    def converge(self):
        shop, adopt = self.shop, not self.ours and self.random.random() < 0.15
        definition = [copy.deepcopy(self.wanted), *map(config_map, sorted(self.companions))]
        options = {"definition": definition, "adopt": adopt, "on_immutable": "replace_with_data_loss", **self.bundle}
        before, uids = shop.get(self.wanted), self.uids()
        preview, checked = shop.preview(**options), shop.preview(**options, fast_path=False)
        assert preview["plan"] == checked["plan"]

        run = shop.run(**options)
        after = shop.get(self.wanted)
        planned = {entry["name"]: entry for entry in preview["plan"]["objects"]}
        own = planned.get(self.name, {"action": "unchanged", "changes": []})
        self.ours |= adopt or own["action"] == "replace"
        assert (run["plan"]["id"], run.changes) == (preview["plan"]["id"], preview.changes)
        gone = {name for name, _uid in uids.items() - self.uids().items()}
        assert gone == {name for name, entry in planned.items() if entry["action"] in ("delete", "replace")}
        assert gone - {self.name} <= self.members - self.companions
        self.members = set(self.companions)
        if before:
            actual = changed_fields(before, after)
            named = {change["path"] for change in own["changes"] if not BOOKKEEPING.match(change["path"])}
            assert comparable(named) == comparable(actual), preview.text
            assert (own["action"] != "unchanged") == bool(actual)
            assert own["action"] == "replace" or controllers_fields(after) == controllers_fields(before)
        if self.ours:
            assert substance(after) == substance(self.as_new())
        with no_writes(shop.plane):
            assert not shop.run(**options)["changed"]
        shown = json.dumps([preview, run])
        assert generators.SECRET_WORD not in shown
        assert base64.b64encode(generators.SECRET_WORD.encode()).decode() not in shown

    def as_new(self):
        twin = self.wanted | {"metadata": self.wanted["metadata"] | {"name": "twin"}}
        status, answer = self.shop.plane.request("POST", f"{self.shop.url(twin).rpartition('/')[0]}?dryRun=All", twin)
        assert status == 201, answer
        return answer


@pytest.mark.parametrize("seed", SEEDS)
def test_the_promises_hold(shop, seed):
    sequence = Sequence(shop, seed)
    sequence.converge()
    for _step in range(STEPS_A_SEQUENCE - 1):
        sequence.disturb()
        sequence.converge()
    shop.delete(sequence.wanted)
