"""k8s_exec, k8s_cp and k8s_log, through the real API server to a stand-in node."""

import os
import random
import socket

import pytest

from support import nodes as stand_in
from support.drop_in import Module
from support.nodes import Nodes
from support.samples import config_map, deployment, obj, pod_template
from support.tunnels import Tunnel
from support.workshop import Workshop, eventually

PASSWORD = "plum-ferry-7731-oak"


def pod(name, *containers, annotations=None):
    spec = {"containers": [{"name": each, "image": each} for each in containers or ["app"]]}
    return obj("v1", "Pod", name, {"annotations": annotations or {}, "labels": {"pod": name}}, spec=spec)


@pytest.fixture(scope="module")
def shop(plane):
    return Workshop(plane)


@pytest.fixture(scope="module")
def nodes(shop):
    with Nodes(shop.plane, shop.namespace) as running:
        eventually(lambda: shop.get(obj("v1", "ServiceAccount", "default")))
        shop.create(pod("shell", annotations={"log": "one\ntwo\n", "previous-log": "before\n"}))
        shop.create(pod("pair", "app", "proxy", annotations={"log.app": "a\n", "log.proxy": "p\n"}))
        shop.create(pod("crashing", "broken"))
        running.running(3)
        yield running


@pytest.fixture
def execute(shop, nodes):
    nodes.commands.clear()
    return Module(shop, "k8s_exec", namespace=shop.namespace, pod="shell")


@pytest.fixture
def copy(shop, nodes):
    nodes.commands.clear()
    return Module(shop, "k8s_cp", namespace=shop.namespace, pod="shell")


@pytest.fixture
def log(shop, nodes):
    return Module(shop, "k8s_log", namespace=shop.namespace)


@pytest.fixture
def inside(tmp_path):
    """The stand-in's containers see this machine's files."""
    (tmp_path / "container").mkdir()
    return tmp_path / "container"


@pytest.fixture
def image_has(tmp_path, monkeypatch):
    """Puts a program of the test's own on the containers' PATH."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_command_gets_its_words_and_returns_its_output(execute, nodes):
    run = execute.run(command="""sh -c 'printf "%s|" "$@"; echo é >&2; exit 3' sh '' 'a b' '$HOME&x=1'""", fails=True)

    assert (run["stdout"], run["stderr_lines"], run["rc"], run["return_code"]) == ("|a b|$HOME&x=1|", ["é"], 3, 3)
    assert run["changed"]
    execute.run(pod="pair", command="true")
    execute.run(pod="pair", container="proxy", command="true")
    assert nodes.commands[1:] == [["app", "true"], ["proxy", "true"]]


def test_a_command_runs_only_if_its_review_allows_and_never_shows_an_argument(execute, nodes):
    preview = execute.preview(command=f"echo {PASSWORD}")
    approved = [preview["plan"]["id"]]

    assert [(risk["rule"], risk["message"]) for risk in preview["plan"]["risks"]] == [("exec", "runs a command: echo")]
    assert (preview["changed"], preview["stdout"], preview["rc"]) == (True, "", 0)
    denied = execute.refused(command=f"echo {PASSWORD}", deny=["exec"])
    unapproved = execute.refused(command=f"echo {PASSWORD}2", expect_plan=approved)
    assert nodes.commands == []
    assert PASSWORD not in str(preview) + denied + unapproved
    assert execute.run(command=f"echo {PASSWORD}", expect_plan=approved)["stdout"] == f"{PASSWORD}\n"


@pytest.mark.parametrize("command", [f"TOKEN={PASSWORD} migrate", f"'migrate --token {PASSWORD}'"])
def test_a_program_that_is_not_there_is_named_without_the_rest(execute, command):
    run = execute.run(command=command, fails=True)

    assert "could not be started" in run["msg"]
    assert PASSWORD not in str(run)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"pod": "shel"}, "shel was not found. Check namespace and pod."),
        ({"pod": ""}, "pod is empty"),
        ({"pod": "pair", "container": "db"}, "Pod has no container db"),
        ({"pod": "crashing"}, "it is CrashLoopBackOff"),
        ({"command": " "}, "command is empty"),
        ({"command": "echo 'open"}, "No closing quotation"),
    ],
)
def test_a_command_that_cannot_run_is_refused_in_the_preview_too(execute, options, said):
    assert said in execute.refused(**{"command": "true", **options})


def test_a_preview_plans_a_command_for_a_pod_that_is_yet_to_come(shop, execute, log):
    with shop.one_playbook(previewed=True):
        shop.preview(definition=deployment())

        assert execute.preview(pod="web-0", command="migrate").only["verified"] == "none"
        assert log.preview(kind="Deployment", name="web")["deferred"]


def test_the_account_needs_the_right_to_exec_and_no_other(shop, execute):
    reader = shop.grant("viewer", ["get"], ("pods", "configmaps"))
    runner = shop.grant("editor", ["get", "create"], ("pods/exec", "configmaps"))

    assert "pods/exec" in execute.run(command="true", kubeconfig=reader, fails=True)["msg"]
    assert execute.run(command="echo hi", kubeconfig=runner)["stdout"] == "hi\n"
    assert "pods/exec" in execute.run(command="true", impersonate_user="viewer", fails=True)["msg"]


@pytest.fixture
def broken_streams(nodes, monkeypatch):
    """The node hangs up on `cat` after its first bytes."""
    whole = stand_in._run

    def cut(command, folder, connection):
        if command[0] != "cat":
            return whole(command, folder, connection)
        connection.send(b"\x01the first half")
        connection.socket.shutdown(socket.SHUT_RDWR)
        return {}

    monkeypatch.setattr(stand_in, "_run", cut)


@pytest.mark.usefixtures("broken_streams")
def test_a_broken_stream_is_no_success_and_is_not_tried_again(execute, copy, nodes, inside, tmp_path):
    cut = execute.run(command="cat", fails=True)
    assert "the stream broke" in cut["msg"]
    assert (cut["changed"], len(nodes.commands)) == (True, 1)

    write(inside, {"dump": b"new"})
    local = write(tmp_path / "local", {"dump": b"old"})
    run = copy.run(state="from_pod", remote_path=inside / "dump", local_path=local / "dump", fails=True)
    assert "the stream broke" in run["msg"]
    assert read(local) == {"dump": b"old"}


AWKWARD = {
    "plain": b"text\n",
    "empty": b"",
    ".hidden/..dots": b"1",
    "a b/$(touch x)'\"`*": b"2",
    "-rf": b"3",
    "line\nbreak\\": b"4",
    "é" * 100 + "/" + "n" * 200: b"5",
    "binary": random.Random(1).randbytes(700_001),
}


def test_a_folder_goes_in_and_comes_back_whatever_its_names(copy, nodes, inside, tmp_path):
    source, back = write(tmp_path / "source", AWKWARD), tmp_path / "back"
    (source / "plain").chmod(0o750)

    assert copy.preview(local_path=source, remote_path=inside / "new/place")["changed"]
    assert nodes.commands == []
    copy.converge(local_path=source, remote_path=inside / "new/place")
    copy.converge(state="from_pod", remote_path=inside / "new/place", local_path=back)

    assert read(inside / "new/place") == read(back) == AWKWARD
    assert (inside / "new/place/plain").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize("state", ["to_pod", "from_pod"])
def test_only_what_differs_is_copied_and_nothing_is_removed(copy, tmp_path, state):
    source = write(tmp_path / "source", {"same": b"1", "edited": b"new", "sub/added": b"3"})
    target = write(tmp_path / "target", {"same": b"1", "edited": b"old", "theirs": b"4"})
    untouched = (target / "same").stat()
    paths = ("local_path", "remote_path") if state == "to_pod" else ("remote_path", "local_path")

    copy.converge(state=state, **dict(zip(paths, (f"{source}/", target))))

    assert read(target) == {**read(source), "theirs": b"4"}
    assert (target / "same").stat().st_ctime_ns == untouched.st_ctime_ns


@pytest.mark.parametrize("state", ["to_pod", "from_pod"])
@pytest.mark.parametrize(("name", "expected"), [("conf", "conf/hosts"), ("conf/hosts", "hosts")])
def test_a_copy_to_an_existing_folder_goes_inside_it(copy, tmp_path, state, name, expected):
    source, target = write(tmp_path / "source", {"conf/hosts": b"1"}), write(tmp_path / "target", {"other": b"2"})
    paths = ("local_path", "remote_path") if state == "to_pod" else ("remote_path", "local_path")

    copy.converge(state=state, **dict(zip(paths, (source / name, target))))

    assert read(target) == {expected: b"1", "other": b"2"}


@pytest.mark.parametrize("state", ["to_pod", "from_pod"])
def test_a_file_goes_into_a_new_folder_that_ends_with_a_slash(copy, tmp_path, state):
    source = write(tmp_path / "source", {"hosts": b"1"})
    paths = ("local_path", "remote_path") if state == "to_pod" else ("remote_path", "local_path")

    copy.converge(state=state, **dict(zip(paths, (source / "hosts", f"{tmp_path}/new/"))))

    assert read(tmp_path / "new") == {"hosts": b"1"}


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_streams_go_through_each_kind_of_proxy(shop, copy, inside, tmp_path, scheme):
    source = write(tmp_path / "source", {"binary": AWKWARD["binary"]})
    with Tunnel(shop.plane, scheme) as tunnel:
        through = {"proxy": tunnel.url, "ca_cert": shop.plane.ca.read_text() + tunnel.authority.pem}
        copy.run(local_path=source, remote_path=inside / "copy", **through)

    assert read(inside / "copy") == read(source)
    # The Pod is read, and then each command has a connection of its own.
    assert len(tunnel.names) > 3


@pytest.mark.parametrize("content", [f"{PASSWORD}\n", ""])
def test_content_becomes_a_private_file_and_stays_out_of_the_result(copy, nodes, content):
    name = f"-{len(content)}.txt"

    run = copy.converge(content=content, remote_path=name)

    assert (nodes.folder / name).read_text() == content
    assert (nodes.folder / name).stat().st_mode & 0o777 == 0o600
    assert PASSWORD not in str(run) + str(nodes.commands)


def test_links_go_in_as_links_and_do_not_come_out(copy, inside, tmp_path):
    source = write(tmp_path / "source", {"file": b"1"})
    (source / "link").symlink_to("file")

    copy.converge(local_path=source, remote_path=inside / "copy")
    run = copy.converge(state="from_pod", remote_path=inside / "copy", local_path=tmp_path / "back")

    assert os.readlink(inside / "copy/link") == "file"
    assert os.listdir(tmp_path / "back") == ["file"]
    assert "were not copied" in run.warned


@pytest.mark.parametrize("name", ["/../outside", "/a/../../outside", "-sibling", "//outside"])
def test_a_path_that_a_container_makes_up_lands_nowhere(copy, tmp_path, image_has, name):
    image_has("sh", rf"printf 'folder\0\0\0file\0/fine\0x\0file\0{name}\0x\0'")
    image_has("cat", "echo planted")

    run = copy.run(state="from_pod", remote_path="/data", local_path=tmp_path / "jail" / "copy", fails=True)

    assert "not below remote_path" in run["msg"]
    assert os.listdir(tmp_path) == ["bin"]


def test_a_local_link_leads_no_file_out_of_local_path(copy, inside, tmp_path):
    write(inside, {"a": b"1", "cache/planted": b"2"})
    (outside := tmp_path / "outside").mkdir()
    (local := tmp_path / "local").mkdir()
    (local / "cache").symlink_to(outside)

    run = copy.run(state="from_pod", remote_path=f"{inside}/", local_path=local, fails=True)

    assert "leads out of local_path" in run["msg"]
    assert (os.listdir(outside), os.listdir(local)) == ([], ["cache"])


def test_a_copy_that_fails_in_the_container_says_why(copy, inside, tmp_path, image_has):
    source = write(tmp_path / "source", {"large": bytes(30_000_000)}) / "large"
    image_has("tar", "echo 'tar: no space left on device' >&2; exit 2")

    assert "no space left" in copy.run(local_path=source, remote_path=inside / "large", fails=True)["msg"]
    missing = copy.run(state="from_pod", local_path=tmp_path / "x", remote_path=inside / "none", fails=True)
    assert "does not exist in remote pod filesystem" in missing["msg"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"local_path": "/no/such/file"}, "does not exist in local filesystem"),
        ({"local_path": ""}, "local_path is empty"),
        ({"content": "a", "remote_path": ""}, "remote_path is empty"),
        ({"content": "a", "state": "from_pod"}, "Give either"),
        ({"content": "a", "pod": "pair"}, "option 'container' should be set"),
        ({"content": "a", "deny": ["exec"]}, "deny refuses"),
    ],
)
def test_a_faulty_copy_runs_nothing(copy, nodes, options, said):
    assert said in copy.refused(**{"remote_path": "file", **options})
    assert nodes.commands == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"name": "shell"}, "one\ntwo\n"),
        ({"name": "shell", "tail_lines": 1}, "two\n"),
        ({"name": "shell", "previous": True}, "before\n"),
        ({"label_selectors": ["pod=pair"], "container": "proxy"}, "p\n"),
        ({"name": "pair", "all_containers": True}, "a\np\n"),
    ],
)
def test_logs(log, options, expected):
    assert log.run(**options) == {"changed": False, "log": expected, "log_lines": expected.split("\n")}


def test_the_log_of_a_workload_is_that_of_a_pod_which_it_selects(shop, log):
    selector = {"matchExpressions": [{"key": "pod", "operator": "In", "values": ["shell", "none"]}]}
    template = {**pod_template("web"), "metadata": {"labels": {"pod": "none"}}}
    shop.create(deployment("idle", {"replicas": 0, "paused": True, "selector": selector, "template": template}))
    shop.create(config_map())

    assert log.run(kind="Deployment", name="idle")["log"] == "one\ntwo\n"
    assert "has no Pod selector" in log.refused(kind="ConfigMap", name="settings")
    assert log.refused(name="none") == f"Pod {shop.namespace}/none not found."
    assert "a container name must be specified" in log.refused(name="pair")
    assert "matched selector pod=gone" in log.refused(label_selectors=["pod=gone"])
