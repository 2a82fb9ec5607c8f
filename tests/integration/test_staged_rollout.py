"""The playbook `rollout` on three control planes, and the soak that it runs after each stage."""

import json
import re
import threading
from contextlib import ExitStack, contextmanager

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._fleet.stages import stages_of
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.soak import SOAK_SPEC, soak
from support.controlplane import ControlPlane
from support.kubelet import kubelet
from support.playbooks import Playbooks
from support.samples import config_map, obj
from support.stacks import Stack
from support.workshop import Workshop, eventually, no_writes

APPLY, SOAK = "Apply what was previewed, and wait until it is ready", "See that it stays ready"
ACCOUNT = obj("v1", "ServiceAccount", "web")


def pod(name="web", image="shop:1"):
    return obj("v1", "Pod", name, spec={"serviceAccountName": "web", "containers": [{"name": "app", "image": image}]})


def set_ready(shop, status):
    shop.set_status(pod(), conditions=[{"type": "Ready", "status": status}])


@contextmanager
def meanwhile(has_begun, act):
    """Acts once, in the background, when the other has begun."""
    thread = threading.Thread(target=lambda: eventually(has_begun, 200) and act())
    thread.start()
    yield
    thread.join()


class Fleet:
    """The inventory lists the clusters in another order than the stages do."""

    def __init__(self, planes, folder):
        self.shops = dict(zip(("prod", "first", "test"), map(Workshop, planes)))
        self.ansible = Playbooks(planes[0], folder)
        self.hosts = {
            name: {"kubeconfig": str(shop.plane.kubeconfig()), "own_namespace": shop.namespace, "colour": "green"}
            for name, shop in self.shops.items()
        }
        self.ansible.write("deploy/web.yml", {"apiVersion": "v1", "kind": "List", "items": [ACCOUNT, pod()]})
        units = {
            "settings": {
                "definition": config_map(colour="{{ colour if colour is not string else colour | title }}"),
                "namespace": "{{ own_namespace }}",
            },
            "web": {"src": "web.yml", "namespace": "{{ own_namespace }}", "needs": ["settings"]},
        }
        self.ansible.write("deploy/stack.yml", {"name": "shop", "namespace": "{{ own_namespace }}", "units": units})

    def roll(self, *flags, playbook="kubeplan.core.rollout", fails=False, **variables):
        groups = {"clusters": self.hosts, "staging": {"test": None}, "canary": {"first": None}}
        self.ansible.write("hosts.yml", {name: {"hosts": hosts} for name, hosts in groups.items()})
        given = {"kubeplan_hosts": "clusters", "stack": "deploy/stack.yml", "stages": "staging,canary", "soak": 0}
        env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": "plan.json"}
        env["ANSIBLE_SHOW_CUSTOM_STATS"] = "1"
        words = ["-i", "hosts.yml", "-e", json.dumps({**given, **variables}), *flags]
        with ExitStack() as nodes:
            for shop in self.shops.values():
                nodes.enter_context(kubelet(shop))
            return self.ansible.run(playbook, *words, fails=fails, env=env)

    @property
    def report(self):
        return json.loads((self.ansible.folder / "plan.json").read_text())

    @property
    def reached(self):
        return {name for name, shop in self.shops.items() if shop.get(config_map())}

    def is_soaking(self, name):
        shop = self.shops[name]
        record = shop.get(config_map("kubeplan-stack.shop"))
        return record and "kubeplan.core/plan-id" in record["metadata"]["annotations"]


@pytest.fixture(scope="module")
def planes(plane, tmp_path_factory):
    with ExitStack() as running:
        more = [ControlPlane(tmp_path_factory.mktemp("plane"), controllers=False) for _ in range(2)]
        yield [plane, *map(running.enter_context, more)]


@pytest.fixture
def fleet(planes, tmp_path):
    return Fleet(planes, tmp_path)


def test_the_stages_go_in_order_under_the_approval_of_a_preview(fleet):
    vaulted = VaultLib([("default", VaultSecret(b"open"))]).encrypt("colour: heliotrope\n")
    fleet.ansible.write("host_vars/prod.yml", vaulted)
    flags = "--diff", "-v", "--vault-password-file", fleet.ansible.write("password", "open")
    wrapper = fleet.ansible.write("site.yml", [{"ansible.builtin.import_playbook": "kubeplan.core.rollout"}])
    with no_writes(fleet.shops["test"].plane):
        preview = fleet.roll("--check", *flags, playbook=wrapper)
    approved = fleet.report["plan_ids"]
    assert fleet.reached == set()

    # As AWX merges the artifacts of a sliced job: the list is that of one slice.
    artifacts = dict(re.findall(r'"(kubeplan_plan_\w+)": "(\w+)"', preview.text), kubeplan_plans=approved[:1])
    played = fleet.roll(*flags, **artifacts)

    assert fleet.shops["prod"].get(config_map())["data"] == {"colour": "Heliotrope"}
    assert "eliotrope" not in preview.text + played.text + json.dumps(fleet.report)
    steps = [(done.task, done.host) for done in played.finished if done.task in (APPLY, SOAK)]
    assert steps == [(task, host) for host in ("test", "first", "prod") for task in (APPLY, SOAK)]
    assert played[SOAK]["watched"] == 1
    assert (fleet.report["summary"]["to_create"], sorted(fleet.report["plan_ids"])) == (9, sorted(approved))


@pytest.mark.parametrize(
    "fault", ["a bad value", "no approval", "an empty guard", "no kubeconfig", "a kubeconfig that is not set"]
)
def test_a_fault_on_the_last_cluster_keeps_the_first_as_it_is(fleet, fault):
    variables, said = {}, "all lead to one cluster"
    if fault == "a bad value":
        fleet.hosts["prod"]["colour"], said = ["a", "list"], "colour"
    elif fault == "no approval":
        variables, said = {"kubeplan_plans": ["0" * 32]}, "expect_plan does not list"
    elif fault == "an empty guard":
        fleet.hosts["prod"]["deny"], said = "", "deny is empty"
    elif fault == "no kubeconfig":
        fleet.hosts["first"] = dict(fleet.hosts["prod"])
        del fleet.hosts["prod"]["kubeconfig"]
    else:
        fleet.hosts["prod"]["kubeconfig"], said = "{{ never_set }}", "never_set"
    assert said in fleet.roll(fails=True, **variables).text
    assert fleet.reached == set()


def test_a_stage_that_does_not_stay_ready_stops_the_rollout(fleet):
    with meanwhile(lambda: fleet.is_soaking("test"), lambda: set_ready(fleet.shops["test"], "False")):
        played = fleet.roll(fails=True, soak=120, kubeplan_hosts="prod")
    assert f"- Pod {fleet.shops['test'].namespace}/web" in played[SOAK]["msg"]
    assert fleet.reached == {"test"}
    assert {task["host"] for task in fleet.report["tasks"] if task.get("previewed")} == {"first", "prod"}


def test_a_cluster_that_has_changed_since_its_preview_stops_the_rollout(fleet):
    canary = fleet.shops["first"]
    with meanwhile(lambda: fleet.reached, lambda: canary.create(ACCOUNT)):
        played = fleet.roll(fails=True, soak=2)
    assert "expect_plan does not list" in played.by_host(APPLY)["first"]["msg"]
    assert fleet.reached == {"test"}


GROUPS = {"all": [*"abcde"], "staging": ["d"], "canary": ["b", "d"], "empty": []}


@pytest.mark.parametrize(
    ("hosts", "names", "batch", "expected"),
    [
        ("abcde", ["staging", "canary"], None, ["d", "b", "ace"]),
        ("abcde", ["canary", "e"], 2, ["bd", "e", "ac"]),
        ("abcde", ["staging"], 3, ["d", "abc", "e"]),
        ("ab", ["staging", "canary"], None, ["b", "a"]),
        ("abc", [], None, ["a", "b", "c"]),
    ],
)
def test_each_host_is_in_one_stage(hosts, names, batch, expected):
    assert list(map("".join, stages_of(hosts, names, GROUPS, batch))) == expected


@pytest.mark.parametrize(("name", "said"), [("stagin", "staging"), ("empty", "no hosts"), ("", "is empty")])
def test_a_stage_without_hosts_is_never_passed_over(name, said):
    with pytest.raises(KubeplanError, match=said):
        stages_of("abcde", [name, "canary"], GROUPS)


def soaked(shop, applied, check=False, **options):
    params = ArgumentSpecValidator(SOAK_SPEC).validate({"plan": applied["plan"], "seconds": 60, **options})
    return shop.perform(soak, params.validated_parameters, check)


def test_the_soak_notices_a_moment_of_unreadiness_unless_that_is_tolerated(shop):
    with kubelet(shop):
        applied = shop.run(definition=[ACCOUNT, pod()], wait=True)

    def is_watching():
        return any(e["verb"] == "watch" and shop.namespace in e["requestURI"] for e in shop.plane.audit()[start:])

    for options, fails in (({"tolerance": 30, "seconds": 3}, False), ({}, True)):
        start = len(shop.plane.audit())
        with meanwhile(is_watching, lambda: [set_ready(shop, status) for status in ("False", "True")]):
            assert bool(soaked(shop, applied, **options).get("failed")) == fails

    assert soaked(shop, applied, check=True)["deferred"]
    shop.delete(pod())
    assert "it was deleted" in soaked(shop, applied)["msg"]


def test_the_soak_leaves_out_a_unit_that_is_not_waited_for(shop, tmp_path):
    stack = Stack(shop, tmp_path)
    units = {"web": stack.manifests(ACCOUNT, pod()), "slow": stack.manifests(pod("slow", "broken"), wait=False)}
    units["slow"]["needs"] = ["web"]
    with kubelet(shop):
        applied = stack.run(units, wait=True)
    assert soaked(shop, applied, seconds=0)["watched"] == 1
