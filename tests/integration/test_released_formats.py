"""What the first release stored is used with today's code: objects, bundles, an export and a report."""

import json
import shutil
from pathlib import Path

import pytest

from support.exporter import Exporter
from support.playbooks import Playbooks, managed
from support.released import FIRST_RELEASE, WITHOUT_RELEASE, has_release, install_release
from support.samples import config_map, crd, deployment, gadget, obj, secret, service
from support.workshop import Workshop, eventually, no_writes

pytestmark = pytest.mark.skipif(not has_release(), reason=WITHOUT_RELEASE)

BUNDLES = ["with-namespace", "without-namespace", "in-the-contexts-namespace"]
# Today's export spells the last three in other ways than the release did.
TEXTS = {"flag": "on", "script": "a \n\tb\n", "prose": "some words " * 20 + "end", "sum": "+a", "k" * 200: "long key"}


class Released:
    """Runs the release once. Each part has a namespace of its own, and each test a part."""

    def __init__(self, plane, folder):
        self.folder = folder
        self.ansible = Playbooks(plane, folder, [install_release(folder / "collections", FIRST_RELEASE)])
        self.shops = {part: Workshop(plane) for part in ("objects", "export", "report", "shared-name", *BUNDLES)}
        export = {"dest": "export", "namespaces": [self.shops["export"].namespace], "include_secrets": True}
        tasks = [managed(part, **self.options(part)) for part in self.shops]
        self.ansible.play([*tasks, {"kubeplan.core.k8s_export": {**export, "context": "test"}}])

    def options(self, part, count=None):
        """The part's task, with only its first `count` objects."""
        shop = self.shops[part]
        if part in ("objects", "export"):
            web = deployment(spec={"replicas": 0}, env=[{"name": "A", "value": "1"}])
            objects = [web, service(), secret(a="hunter2"), obj("v1", "ConfigMap", "texts", data=TEXTS)]
            return {"definition": [*objects, crd(shop.group), gadget(shop.group, size=1)], "namespace": shop.namespace}
        objects = [config_map("kept", a="1"), config_map("dropped", a="1"), service("dropped")][:count]
        options = {"definition": objects, "bundle": shop.namespace, "prune": True, "namespace": shop.namespace}
        if part == "without-namespace":
            for manifest in objects:
                manifest["metadata"]["namespace"] = shop.namespace
            return {**options, "namespace": None}
        if part in ("in-the-contexts-namespace", "shared-name"):
            return {**options, "namespace": None, "kubeconfig": self.kubeconfig_in(shop)}
        return options

    def kubeconfig_in(self, shop):
        config = json.loads(shop.plane.kubeconfig().read_text())
        config["contexts"][0]["context"]["namespace"] = shop.namespace
        return str(self.ansible.write(f"{shop.namespace}.kubeconfig", config))


@pytest.fixture(scope="module")
def released(plane, tmp_path_factory):
    return Released(plane, tmp_path_factory.mktemp("released"))


def assert_unchanged(shop, **options):
    with no_writes(shop.plane):
        result = shop.run(**options)
    assert not result["changed"], result.text


def test_its_objects_are_unchanged_and_still_ours(released):
    shop, options = released.shops["objects"], released.options("objects")
    assert_unchanged(shop, **options)

    shop.edit(config_map("texts"), {"data": {"by-hand": "1"}})
    del options["definition"][0]["spec"]["template"]["spec"]["containers"][0]["env"]

    removed = {path.partition("[name=A]")[0] for op, path in shop.converge(**options).changes if op == "remove"}
    assert removed == {"data.by-hand", "spec.template.spec.containers[name=app].env"}


@pytest.mark.parametrize("part", BUNDLES)
def test_its_bundle_is_unchanged_then_pruned_then_removed(released, part):
    shop = released.shops[part]
    assert_unchanged(shop, **released.options(part))

    preview = shop.converge(**released.options(part, count=1))

    deleted = {name for name, action in preview.actions.items() if action == "delete"}
    assert deleted >= {"ConfigMap dropped", "Service dropped"}
    assert shop.get(config_map("kept"))
    assert not shop.get(config_map("dropped"))
    assert not shop.get(service("dropped"))

    shop.run(**released.options(part, count=1), state="absent")

    assert not shop.get(config_map("kept"))
    for namespace in ("default", shop.namespace):
        assert not shop.get(obj("v1", "ConfigMap", f"kubeplan-{shop.namespace}", {"namespace": namespace}))


def test_its_bundle_is_not_pruned_from_another_contexts_namespace(released, shop):
    first, options = released.shops["shared-name"], released.options("shared-name")

    shop.converge(**{**released.options("shared-name", count=1), "kubeconfig": released.kubeconfig_in(shop)})

    assert shop.get(config_map("kept"))
    assert all(first.get(manifest) for manifest in options["definition"])
    first.converge(**released.options("shared-name", count=1))
    assert not first.get(config_map("dropped"))
    assert shop.get(config_map("kept"))


def test_its_export_is_applied_and_exported_again(released, tmp_path):
    shop, dest = released.shops["export"], released.folder / "export"
    exporter, options = Exporter(shop, dest), {"include_secrets": True, "context": "test"}
    texts = Path("manifests/namespaces", shop.namespace, "configmaps/texts.yaml")
    Exporter(shop, tmp_path / "today")(**options)
    assert (tmp_path / "today" / texts).read_text() != (dest / texts).read_text()
    shutil.copytree(dest, tmp_path / "as-released")

    again = exporter(**options)
    assert (again["changed"], again.warned) == (False, "")

    shop.delete(config_map("texts"))
    shop.edit(service(), {"metadata": {"labels": {"team": "a"}}})
    later = exporter(**options)
    assert (later["removed"], later.warned) == ([str(dest / texts)], "")
    assert exporter.manifests()["Service web"]["metadata"]["labels"] == {"team": "a"}

    (applied,) = Playbooks(shop.plane, tmp_path).run("as-released/site.yml").results
    assert applied.actions == {"ConfigMap texts": "create", "Service web": "update"}
    assert eventually(lambda: shop.get(config_map("texts")))["data"] == TEXTS


def reporting(path):
    return {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": str(path)}


@pytest.fixture(scope="module")
def reviewed(released):
    """Tasks that update and delete, and the path of the release's report on them."""
    options = released.options("report", count=2)
    options["definition"][0]["data"]["a"] = "2"
    tasks, path = [managed("change", **options)], released.folder / "plan.json"
    released.ansible.play(tasks, "--check", env=reporting(path))
    return tasks, path


def fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    children = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(fields(child, f"{path}.{key}") for key, child in children))


def test_its_report_has_lost_no_field(reviewed, plane, tmp_path):
    tasks, path = reviewed
    Playbooks(plane, tmp_path).play(tasks, "--check", env=reporting(tmp_path / "plan.json"))
    old, new = (json.loads(file.read_text()) for file in (path, tmp_path / "plan.json"))

    assert ".tasks.objects.changes.path" in fields(old)
    assert fields(old) - fields(new) == set()
    assert (new["format_version"], new["status"]) == (1, "changes")
    assert old["summary"].items() <= new["summary"].items()


def test_its_report_approves_nothing_and_asks_for_a_new_preview(reviewed, plane, tmp_path):
    tasks, path = reviewed
    with no_writes(plane):
        played = Playbooks(plane, tmp_path).play(tasks, env={"KUBEPLAN_EXPECT_REPORT": str(path)}, fails=True)

    assert "Preview again" in played["change"]["msg"]
    assert "Traceback" not in played.text
