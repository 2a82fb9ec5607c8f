"""A stack in a real run's circumstances: killed, beside another run, from a file, and on another host."""

import itertools
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support import proxy
from support.charts import repository, write_chart
from support.playbooks import Playbooks
from support.samples import config_map, secret, service
from support.sshd import can_start_sshd, ssh_host
from support.stacks import Stack, outcomes
from support.workshop import eventually, no_writes

STACK = "kubeplan.core.stack_managed"


@pytest.fixture
def stack(shop, tmp_path):
    return Stack(shop, tmp_path)


def names_of(shop, kind):
    return {item["metadata"]["name"] for item in shop.info(kind=kind)["resources"]} - {"kube-root-ca.crt"}


@pytest.mark.usefixtures("_brief_locks")
def test_a_run_that_is_killed_at_any_write_loses_and_orphans_nothing(shop, stack, gate):
    def units(number):
        """Each time, a unit goes, a unit comes, an object is pruned and the Service changes hands."""
        moving = [service()] * (number % 2), [service()] * (1 - number % 2)
        return {
            "base": stack.manifests(config_map(f"base{number}"), *moving[0]),
            f"app{number}": stack.manifests(config_map(f"app{number}"), *moving[1], needs=["base"]),
        }

    def kill(exchange):
        exchange.ask_server().read()
        # A refusal that is never retried stands in for the kill: nothing after it reaches the server.
        gate.on(lambda _request: True, proxy.answer(418), times=None)
        proxy.answer(418)(exchange)

    stack.run(units(0))
    uid = stack.uid(service())
    # Every third write, since each round takes seconds.
    for cut in itertools.count(step=3):
        writes, last = itertools.count(), cut + 3
        gate.on(lambda r, n=writes, cut=cut: r.is_write and "selfsubject" not in r.path and next(n) == cut, kill)
        stack.run(units(last - 2), prune=True, fails=None)
        finished = next(writes) <= cut
        gate.reset()

        # Not the killed run's units, so that only the record can tell of what that run began.
        stack.run(units(last), prune=True)

        with no_writes(shop.plane):
            stack.run(units(last), prune=True)
        records = {"kubeplan-stack.platform", "kubeplan-base", f"kubeplan-app{last}"}
        assert names_of(shop, "ConfigMap") == {f"base{last}", f"app{last}", *records}
        assert stack.uid(service()) == uid
        if finished:
            break
    assert cut >= 10


def test_a_second_run_waits_for_the_first_and_plans_afresh(shop, stack, gate):
    base, go_on = {"base": stack.manifests(config_map("base"))}, threading.Event()
    stack.run(base)
    gate.on(lambda r: r.is_write and "/services" in r.path, proxy.before(lambda: go_on.wait(30)))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(stack.run, base | {"first": stack.manifests(service())}, prune=True)
        try:
            eventually(lambda: "first" in stack.recorded())
            assert "Gave up" in stack.run(base, prune=True, lock_timeout=0, fails=True)["msg"]
            second = pool.submit(stack.run, base | {"second": stack.manifests(secret())}, prune=True)
            eventually(lambda: any("Waiting for the lock" in line for line in shop.progress))
        finally:
            go_on.set()

    assert first.result().actions == {"Service web": "create"}
    assert second.result().actions == {"Secret login": "create", "Service web": "delete"}
    assert stack.recorded() == ["base", "second"]


def test_a_stack_file_is_locked_previewed_and_applied_from_any_folder(shop, stack, tmp_path):
    ansible, site = Playbooks(shop.plane, tmp_path), tmp_path / "site"
    stack.release.helm("package", write_chart(tmp_path / "shop", service()), "--destination", site)
    stack.release.helm("repo", "index", site)
    ansible.write("platform/extras/settings.yml", config_map(a="1"))
    ansible.write("extras/settings.yml", config_map("decoy"))
    with repository(site) as (url, _asked):
        units = {
            "shop": {"chart_ref": "shop", "chart_repo_url": url, "namespace": "{{ place }}"},
            "extras": {"src": "extras", "namespace": "{{ place }}", "needs": ["shop"]},
        }
        whole = {"name": "platform", "namespace": "{{ place }}", "lock_file": "platform.lock", "units": units}
        ansible.write("platform/stack.yml", whole)

        def run(playbook, *flags, **options):
            variables = f"stack=platform/stack.yml place={shop.namespace}"
            return ansible.run(
                f"kubeplan.core.{playbook}", "-e", variables, *flags, env=stack.release.variables, **options
            )

        run("lock")
        with no_writes(shop.plane):
            preview = run("apply", "--check", "--diff")
            held = run("apply", "-e", json.dumps({"kubeplan_plans": ["0"]}), fails=True)
        (plan,) = (result["plan"] for result in preview.results if "plan" in result)
        applied = run("apply", "-e", f"expect_plan={plan['id']}")

    assert "sha256:" in (tmp_path / "platform/platform.lock").read_text()
    assert "expect_plan does not list" in held.results[-1]["msg"]
    assert ("shop: started" in applied.text, "WARNING" in applied.text) == (True, False)
    assert names_of(shop, "ConfigMap") == {"settings", "kubeplan-extras", "kubeplan-stack.platform"}


def test_a_stack_keeps_what_a_later_task_manages_and_the_other_way_round(shop, stack, tmp_path):
    here = {"namespace": shop.namespace}
    units = {name: stack.manifests(config_map(name)) for name in ("stays", "item", "bundle", "gone")}
    units["release"] = stack.chart("release", config_map("release"))
    stack.run(units)
    shop.run(definition=[service(), secret()], bundle="plain")
    units["item"] = stack.manifests(config_map("item"), service())

    def task(name, **options):
        return {STACK: {"name": "platform", **here, "units": {name: units[name]}, **options}, "ignore_errors": True}

    Playbooks(shop.plane, tmp_path).play(
        [
            {"kubeplan.core.k8s_managed": {**here, "definition": secret(), "bundle": "plain", "prune": True}},
            task("stays", prune=True),
            task("item"),
            {"kubeplan.core.k8s_managed": {**units["bundle"], "bundle": "bundle"}},
            {"kubeplan.core.helm_managed": {**units["release"], "name": "release"}},
        ],
        env=stack.release.variables,
    )

    assert stack.recorded() == ["bundle", "item", "release", "stays"]
    assert (stack.releases(), bool(shop.get(service()))) == ({"release": ["deployed"]}, True)


def test_an_object_moves_to_a_later_stack_that_has_a_folder_of_its_own(shop, tmp_path):
    ansible, here = Playbooks(shop.plane, tmp_path), {"namespace": shop.namespace}
    shop.run(definition=[config_map("stays"), config_map("moving")], bundle="plain")
    uid = shop.get(config_map("moving"))["metadata"]["uid"]
    ansible.write("platform/extras.yml", config_map("moving"))
    losing = {**here, "definition": config_map("stays"), "bundle": "plain", "prune": True}
    gaining = {**here, "name": "platform", "chdir": "platform", "units": {"extras": {**here, "src": "extras.yml"}}}

    ansible.play([{"kubeplan.core.k8s_managed": losing}, {STACK: gaining}])

    assert shop.get(config_map("moving"))["metadata"]["uid"] == uid


@pytest.fixture(params=["other interpreter", "ssh"])
def host(request, tmp_path):
    if request.param == "ssh":
        if not can_start_sshd():
            pytest.skip("as root, sshd needs the account sshd and the folder /var/empty")
        with ssh_host(tmp_path / "ssh") as variables:
            yield variables
    else:
        (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
        python.chmod(0o755)
        yield {"ansible_connection": "local", "ansible_python_interpreter": str(python)}


def test_a_stack_runs_as_a_module_with_the_controllers_files(shop, stack, tmp_path, host):
    ansible, site = Playbooks(shop.plane, tmp_path), tmp_path / "site"
    stack.release.helm("package", write_chart(tmp_path / "shop", service()), "--destination", site)
    stack.release.helm("repo", "index", site)
    write_chart(tmp_path / "files/blog", config_map("blog"))
    ansible.write("files/login.yml", secret(password="hunter2hunter2"))
    sources = {"shop": {"chart_ref": "house/shop"}, "blog": {"chart_ref": "blog"}, "login": {"src": "login.yml"}}
    units = {name: source | {"namespace": shop.namespace} for name, source in sources.items()}
    locked = {"units": units, "lock_file": "platform.lock"}
    with repository(site) as (url, _asked):
        played = ansible.play(
            [
                {"kubeplan.core.helm_repository": {"name": "house", "url": url}},
                {"kubeplan.core.stack_lock": locked},
                {"name": "stack", STACK: {"name": "platform", "namespace": shop.namespace, **locked}},
            ],
            *("-vvv", "--diff", "-i", ansible.write("inventory.yml", {"all": {"hosts": {"runner": host}}})),
            hosts="runner",
            environment=stack.release.variables,
            env={"KUBECONFIG": "/nonexistent"},
            module_defaults={"group/kubeplan.core.helm": {"kubeconfig_path": str(shop.plane.kubeconfig())}},
        )

    assert outcomes(played["stack"]) == dict.fromkeys(units, "changed")
    assert list(yaml.safe_load((tmp_path / "platform.lock").read_text())["charts"]) == ["shop"]
    assert ("AnsiballZ_stack_managed" in played.text, "hunter2" in played.text) == (True, False)


def test_another_stacks_damaged_record_stops_only_removals(stack):
    torn = config_map("kubeplan-stack.torn")
    stack.shop.create({**torn, "metadata": {**torn["metadata"], "labels": {"kubeplan.core/stack-record": "torn"}}})
    units = {name: {"definition": config_map(name), "namespace": stack.shop.namespace} for name in ("first", "second")}
    try:
        stack.run(units)
        refusal = stack.run({"first": units["first"]}, prune=True, fails=True)["msg"]
    finally:
        stack.shop.delete(torn)

    assert "kubeplan-stack.torn records a stack" in refusal
    assert stack.shop.get(config_map("second"))
