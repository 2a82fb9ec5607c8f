"""What the action plugin reads on the controller, and what it prints."""

import json
import re
import subprocess

import pytest
import yaml

from support.playbooks import BIN, Playbooks, managed
from support.proxy import KeepAliveHandler, LoopbackServer
from support.samples import config_map, deployment, secret


@pytest.fixture
def ansible(plane, tmp_path):
    return Playbooks(plane, tmp_path)


def in_namespace(shop):
    return {"module_defaults": {"group/kubeplan.core.k8s": {"namespace": shop.namespace}}}


def failing(title, **options):
    return managed(title, **options) | {"ignore_errors": True}


def names(result):
    return sorted(entry["name"] for entry in result["plan"]["objects"])


class Downloads(KeepAliveHandler):
    def do_GET(self):  # noqa: N802 - http.server's name
        if self.path.startswith("/moved"):
            self.reply(302, [("Location", "/release.yaml")], b"")
        elif self.path == "/release.yaml":
            self.reply(200, [], yaml.safe_dump_all([config_map("far-1"), config_map("far-2")]).encode())
        else:
            self.reply(404, [], b"")


def test_src_takes_files_folders_globs_urls_and_vaulted_files(ansible, shop):
    ansible.write("files/one.yml", config_map("one", text="{{ not_a_variable }}"))
    ansible.write("app/a.yaml", config_map("a"))
    ansible.write("app/deep/b.json", json.dumps(config_map("b")))
    ansible.write("app/notes.txt", "not: a manifest")
    ansible.write("roles/shop/files/one.yml", config_map("of-the-role"))
    ansible.write("roles/shop/tasks/main.yml", [managed("role", src="one.yml")])
    ansible.write("files/broken.yml", "kind: ConfigMap\nmetadata:\n  name: [\n")
    vaulted = [
        ansible.write("files/login.yml", secret(password="hunter2")),
        ansible.write("files/cluster", shop.plane.kubeconfig().read_text()),
    ]
    vault = ["--vault-password-file", ansible.write("vault-password", "open sesame")]
    subprocess.run([BIN / "ansible-vault", "encrypt", *vault, *vaulted], stdin=subprocess.DEVNULL, check=True)
    inline = vaulted[0].read_text().replace("\n", "\n  ")
    ansible.write("vars.yml", f"day: 2024-05-01\ninline: !vault |\n  {inline}")
    ansible.write("files/foreign.yml", vaulted[0].read_text()[:-12])
    with LoopbackServer(Downloads) as server:
        url = f"http://127.0.0.1:{server.port}"
        tasks = [
            managed("file", src="one.yml"),
            managed("folder", src="app"),
            managed("glob", src="app/**/*.json"),
            managed("several", src=["one.yml", f"{url}/moved"]),
            managed("vaulted", src="login.yml", kubeconfig="cluster"),
            managed("inline vault", definition="{{ inline }}"),
            managed("date", definition=config_map("dated", day="{{ day }}")),
            {"include_role": {"name": "shop"}},
            failing("content", src="{{ lookup('file', 'login.yml') }}"),
            failing("all wrong", src=["missing.yml", "broken.yml", "foreign.yml", f"{url}/gone?token=hunter2"]),
        ]
        env = {"no_proxy": "127.0.0.1"}
        played = ansible.play(tasks, *vault, "--diff", "-e", "@vars.yml", env=env, **in_namespace(shop))

    assert shop.get(config_map("one"))["data"] == {"text": "{{ not_a_variable }}"}
    assert shop.get(config_map("dated"))["data"] == {"day": "2024-05-01"}
    assert [names(played[task]) for task in ("folder", "glob", "several", "vaulted", "role")] == [
        *(["a", "b"], ["b"], ["far-1", "far-2", "one"], ["login"], ["of-the-role"])
    ]
    assert played["inline vault"].only["action"] == "unchanged"
    for words in ("could not find missing.yml", "broken.yml:", "foreign.yml: cannot be decrypted", "404"):
        assert words in played["all wrong"]["msg"]
    assert "Give the text as definition" in played["content"]["msg"]
    assert "hunter2" not in json.dumps(played.results)


def test_every_form_of_template_renders_once(ansible, shop):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "
    templates = {
        "plain.j2": head + "plain-{{ item }}\ndata:\n{% include 'parts/data.j2' %}\n",
        "parts/data.j2": "  colour: {{ colour }}\n  text: {{ unsafe | to_json }}\n  file: {{ template_path }}\n",
        "brackets.j2": head + "[[ colour ]]\ndata:\n<% if true %>\n  alert: '{{ $value }}'\n<% endif %>\n",
        "header.j2": "#jinja2: variable_start_string:'<<', variable_end_string:'>>'\n" + head + "h-<< colour >>\n",
        "stripped.j2": head + "stripped\ndata:\n    {% for n in [1, 2] %}\n  k{{ n }}: v\n    {% endfor %}\n",
        "macros.j2": "{% macro one(name) %}\n---\n" + head + "{{ name }}\n{% endmacro %}\n",
        "imports.j2": "{% from 'macros.j2' import one %}\n{{ one('m1') }}{{ one('m2') }}",
        "json.j2": '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json-{{ colour }}"}}',
        "lookup.j2": head + "looked-up\ndata:\n  text: {{ lookup('file', 'note.txt') }}\n  by: {{ ansible_managed }}\n",
        "empty.j2": "{% if false %}\nkind: Nothing\n{% endif %}\n",
        "undefined.j2": head + "{{ nowhere }}\n",
        "no-include.j2": "{% include 'absent.j2' %}\n",
        "syntax.j2": "{% if %}\n",
    }
    for name, text in templates.items():
        ansible.write(f"templates/{name}", text)
    ansible.write("files/note.txt", "noted\n")
    ansible.write("vars.yml", "colour: green\nunsafe: !unsafe '{{ 1 + 1 }}'\n")
    delimiters = {"variable_start_string": "[[", "variable_end_string": "]]"}
    delimiters |= {"block_start_string": "<%", "block_end_string": "%>"}
    several = ["header.j2", {"path": "stripped.j2", "lstrip_blocks": "yes", "newline_sequence": "\r\n"}]
    tasks = [
        managed("path", template="plain.j2") | {"loop": [1]},
        managed("dict", template={"path": "brackets.j2", **delimiters}),
        managed("list", template=[*several, "imports.j2", "templates/json.j2", "lookup.j2", "empty.j2"]),
        managed("nothing", template="empty.j2"),
        failing("all wrong", template=["undefined.j2", "no-include.j2", "syntax.j2", "missing.j2"]),
        failing("setting", template={"path": "plain.j2", "trim_block": True}),
    ]
    played = ansible.play(tasks, "-e", "@vars.yml", **in_namespace(shop))

    assert shop.get(config_map("plain-1"))["data"] == {"colour": "green", "text": "{{ 1 + 1 }}", "file": "plain.j2"}
    assert shop.get(config_map("green"))["data"] == {"alert": "{{ $value }}"}
    assert names(played["list"]) == ["h-green", "json-green", "looked-up", "m1", "m2", "stripped"]
    assert shop.get(config_map("stripped"))["data"] == {"k1": "v", "k2": "v"}
    assert shop.get(config_map("looked-up"))["data"] == {"text": "noted", "by": "Ansible managed"}
    assert not played["nothing"]["changed"]
    for pattern in (
        "undefined.j2: .*nowhere",
        "no-include.j2: .*absent.j2",
        "syntax.j2: ",
        "could not find missing.j2",
    ):
        assert re.search(pattern, played["all wrong"]["msg"])
    assert "Did you mean trim_blocks?" in played["setting"]["msg"]


def test_the_shipped_playbook_previews_in_colour_and_reports_while_it_waits(ansible, shop):
    shop.run(definition=config_map(a="1", b="1"))
    ansible.write("manifests/all.yml", [config_map(a="2"), deployment()])
    options = ["-e", "src=manifests", "-e", f"namespace={shop.namespace}"]
    options += ["-e", "kubeconfig=cluster"]
    ansible.write("cluster", shop.plane.kubeconfig().read_text())

    env = {"ANSIBLE_FORCE_COLOR": "1", "KUBECONFIG": "/nonexistent"}
    preview = ansible.run("kubeplan.core.apply", *options, "--check", "--diff", env=env)
    assert f"\x1b[0;32m+ Deployment {shop.namespace}/web\x1b[0m" in preview.text
    assert "\x1b[0;33m    ~ data.a: " in preview.text
    assert "\x1b[0;31m    - data.b: " in preview.text
    plan_id = preview.results[0]["plan"]["id"]

    # No kubelet runs here, so the Deployment never becomes ready.
    waiting = ["-e", f"expect_plan={plan_id}", "-e", "wait=true", "-e", "wait_timeout=2"]
    run = ansible.run("kubeplan.core.apply", *options, *waiting, fails=True)
    assert f"[localhost] Waiting for Deployment {shop.namespace}/web to be ready" in run.text
    assert shop.get(config_map())["data"] == {"a": "2"}
