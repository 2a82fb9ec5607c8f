"""Where charts and values come from, and that no secret among the values is printed."""

import base64
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from support.charts import Release, hook, registry, repository, write_chart
from support.playbooks import Playbooks
from support.programs import HELM_VERSIONS
from support.samples import ANYTHING, config_map, crd, deployment, obj, secret
from support.sealing import Repository
from support.sshd import can_start_sshd, ssh_host

VERSIONED = config_map(version="{{ .Chart.Version }}")
ALL_VALUES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {all: {{ toJson .Values | quote }}}"


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


def leaks(output, *secrets):
    text = output if isinstance(output, str) else json.dumps(output)
    return [value for value in secrets if value in text or base64.b64encode(value.encode()).decode() in text]


def publish(release, site, *versions):
    for version in versions:
        release.chart(VERSIONED, version=version)
        release.helm("package", release.chart_folder, "--destination", site)
    release.helm("repo", "index", site)


def version_in(result):
    return next(change["after"] for change in result.only["changes"] if change["path"] == "data.version")


def test_a_pinned_chart_of_a_repository_is_downloaded_once(shop, release, tmp_path):
    publish(release, tmp_path / "site", "1.0.0", "1.1.0")
    with repository(tmp_path / "site") as (url, asked):
        pinned = {"chart_ref": "shop", "chart_repo_url": url, "chart_version": "1.0.0"}
        release.converge(**pinned)
        assert asked.count("/shop-1.0.0.tgz") == 1
        for cached in Path(shop.environ["KUBEPLAN_CACHE_DIR"]).glob("charts/*"):
            cached.write_bytes(cached.read_bytes()[:100])
        assert not release.preview(**pinned)["changed"]
        assert not release.preview(**pinned, update_repo_cache=True)["changed"]
        assert asked.count("/shop-1.0.0.tgz") == 3

        release.helm("repo", "add", "ours", url)
        for source in (
            pinned | {"chart_version": "^1"},
            {"chart_ref": "ours/shop"},
            {"chart_ref": f"{url}/shop-1.1.0.tgz"},
        ):
            assert version_in(release.preview(**source)) == "1.1.0"

    assert not release.preview(**pinned, binary_path="/no/helm/is/needed")["changed"]
    assert not release.preview(chart_ref=tmp_path / "site" / "shop-1.0.0.tgz")["changed"]
    unreachable = release.refused(chart_ref="shop", chart_repo_url=url.replace("://", "://me:hunter2@"))
    assert "could not be fetched" in unreachable
    assert not leaks(unreachable, "hunter2")


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_a_chart_comes_from_an_oci_registry(shop, tmp_path, version):
    release = Release(shop, tmp_path, version)
    publish(release, tmp_path / "site", "1.0.0")
    with registry() as host:
        release.helm("push", tmp_path / "site" / "shop-1.0.0.tgz", f"oci://{host}/charts", "--plain-http")
        source = {"chart_ref": f"oci://{host}/charts/shop", "plain_http": True}
        assert version_in(release.preview(**source)) == "1.0.0"
        release.run(**source, chart_version="1.0.0")
    assert not release.preview(**source, chart_version="1.0.0")["changed"]


def test_dependencies_are_fetched_without_touching_the_chart(shop, release, tmp_path):
    publish(release, tmp_path / "site", "1.0.0")
    beside = write_chart(tmp_path / "beside", config_map("beside", size="small"))
    with repository(tmp_path / "site") as (url, asked):
        listed = [
            {"name": "shop", "version": "1.0.0", "repository": url},
            {"name": "beside", "version": "1.0.0", "repository": "file://../beside"},
        ]
        umbrella = write_chart(tmp_path / "umbrella", dependencies=listed)
        assert "dependency_update" in release.refused(chart_ref=umbrella)
        assert len(release.converge(chart_ref=umbrella, dependency_update=True).actions) == 2
    assert (asked.count("/shop-1.0.0.tgz"), os.listdir(umbrella)) == (1, ["Chart.yaml"])

    write_chart(beside, config_map("beside", size="large"))
    assert release.preview(chart_ref=umbrella, dependency_update=True).changes == {("update", "data.size")}


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_values_are_what_helm_makes_of_them(shop, tmp_path, version):
    release = Release(shop, tmp_path, version)
    release.chart(files={"templates/all.yaml": ALL_VALUES, "values.yaml": {"dropped": 1, "kept": 1}})
    one, two, text = (tmp_path / name for name in ("one.yaml", "two.yaml", "text.ini"))
    one.write_text('a: {b: 1, c: [1, 2]}\nagain: 1\nagain: {x: no}\nmode: 0644\nday: 2024-01-02\nsmile: "😀\\u2028"\n')
    two.write_bytes("\ufeffa: {c: [3], d: 1.50}\r\ndropped: null\r\n".encode())
    text.write_text("a,b=c\n")
    assigned = {
        "raw": "a.e=10000000,list={x,y}",
        "string": "a.f=007",
        "json": 'a.g={"h": true}',
        "file": f"text={text}",
    }
    flags = [f"--set-{kind}={value}".replace("-raw", "") for kind, value in assigned.items()]
    release.helm("install", "shop", release.chart_folder, "-f", one, "-f", two, *flags)

    set_values = [{"value": value, "value_type": kind} for kind, value in assigned.items()]
    set_values[0]["value"] = 'a."e"=10000000,list={x,y}'
    assert not release.preview(values_files=[one, two], set_values=set_values)["changed"]

    before = json.loads(shop.get(config_map())["data"]["all"])
    release.converge(values={"a": {"b": 2}}, reset_values=False, reuse_values=True)
    assert json.loads(shop.get(config_map())["data"]["all"])["a"] == before["a"] | {"b": 2}
    release.run(values={"a": 1})
    assert json.loads(shop.get(config_map())["data"]["all"]) == {"a": 1, "dropped": 1, "kept": 1}


def test_a_post_renderer_changes_objects_but_not_hooks(shop, release, tmp_path):
    release.chart(config_map(colour="green"), hook(config_map("hook", colour="green"), "pre-install"))
    program = tmp_path / "paint"

    def paint(script):
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    paint("sed s/green/red/")
    release.converge(post_renderer=program)
    assert [shop.get(config_map(name))["data"]["colour"] for name in ("settings", "hook")] == ["red", "green"]
    paint("sed s/green/blue/")
    assert release.preview(post_renderer=program).changes == release.preview().changes == {("update", "data.colour")}

    release.chart(obj("v1", "Secret", "db", data={"password": "{{ print .Chart.Name 1234 | b64enc }}"}))
    paint("cat >&2; exit 3")
    message = release.refused(post_renderer=program)
    assert "paint failed" in message
    assert not leaks(message, "shop1234")


def test_helm_4_runs_a_post_renderer_that_is_its_plugin(shop, tmp_path):
    release = Release(shop, tmp_path, HELM_VERSIONS[-1])
    release.chart(config_map(colour="green"))
    about = {
        "apiVersion": "v1",
        "type": "postrenderer/v1",
        "name": "paint",
        "version": "1.0.0",
        "runtime": "subprocess",
    }
    command = {"runtimeConfig": {"platformCommand": [{"command": "sed", "args": ["s/green/red/"]}]}}
    release.helm("plugin", "install", write_chart(tmp_path / "paint", files={"plugin.yaml": about | command}))

    release.run(post_renderer="paint")

    assert shop.get(config_map())["data"] == {"colour": "red"}


def test_ciphertext_is_refused_unless_an_operator_opens_it(shop, release):
    sealed = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"
    release.chart(config_map(a=sealed))
    assert "data.a" in release.preview(fails=True)["msg"]
    assert "values_files" in release.preview(values={"a": sealed}, fails=True)["msg"]

    definition = crd(shop.group, kind="SopsSecret")
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = ANYTHING
    release.chart(files={"crds/sops.yaml": definition, "templates/extra.yaml": "{{ toYaml .Values.extra }}"})
    extra = obj(f"{shop.group}/v1", "SopsSecret", "db", spec={"a": sealed}, sops={"mac": sealed})
    assert release.preview(values={"extra": extra}).actions["SopsSecret db"] == "create"


def test_a_short_or_reused_secret_stays_masked(release):
    notes = {"templates/NOTES.txt": "Enter {{ .Values.door }} now"}
    release.chart(secret(door="{{ .Values.door }}"), config_map(licence="{{ .Values.licence }}"), files=notes)
    first = release.run(values={"door": "k9x2", "licence": "hunter2"}, sensitive_values=["licence"])
    second = release.run(values={"more": 1}, reset_values=False, reuse_values=True)

    assert first["stdout"] == "Enter (sensitive) now"
    assert not leaks([first, second, release.info()], "k9x2", "hunter2")


def test_secret_values_are_masked_wherever_the_chart_puts_them(shop, release, tmp_path):
    sealed = Repository(tmp_path)
    shop.environ["SOPS_AGE_KEY_FILE"] = sealed.environ["SOPS_AGE_KEY_FILE"]
    names = ("licence", "pin", "apiToken", "login", "marked")
    env = [{"name": name, "value": f"is {{{{ .Values.{name} }}}}"} for name in (*names, "plain")]
    login = secret(login="{{ .Values.login }}", user="postgres", file="code = {{ .Values.embedded }};")
    notes = {"templates/NOTES.txt": "Welcome. {{ range .Values }}{{ . }} {{ end }}"}
    release.chart(deployment(image="postgres:{{ .Values.tag }}", env=env), login, files=notes)

    results, used = [], []
    for age in "12":
        private = {name: f"hunter{age}-{len(name)}{name[::-1]}" for name in (*names, "embedded")} | {"pin": f"471{age}"}
        file = sealed.write("values.yaml", {name: private[name] for name in names[:2]} | {"tag": "16"}, "licence|pin")
        values = {name: private[name] for name in (*names[2:], "embedded")} | {"plain": f"readable-{age}"}
        options = {"values_files": [file], "values": values, "sensitive_values": ["marked"]}
        results += [release.preview(**options), release.run(**options)]
        used += private.values()
    results += [release.info(get_all_values=True), release.preview(revision=1), release.preview(state="absent")]

    without_ids = re.sub(r"[0-9a-f-]{32,}|\.\d{6,}|:\d{5}|t[0-9a-f]{8}", "", json.dumps(results))
    assert not leaks(without_ids, *used)
    assert "postgres:16" in results[0].text
    assert "readable-2" in results[2].text
    assert "Welcome." in results[3]["stdout"]
    assert results[3]["status"]["values"]["plain"] == "readable-2"
    assert release.info(reveal_secrets=True)["status"]["values"]["licence"] == private["licence"]
    del shop.environ["SOPS_AGE_KEY_FILE"]
    assert "no key" in release.refused(**options)


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_helm_s_errors_quote_no_value(shop, tmp_path, version):
    release = Release(shop, tmp_path, version)
    schema = {"properties": {"code": {"type": "string", "pattern": "^[0-9]+$"}}}
    unquoted = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  a: {{ .Values.word }}\n"
    release.chart(files={"values.schema.json": json.dumps(schema), "templates/db.yaml": unquoted})

    refused = release.preview(values={"code": "hunter2", "word": "shop"}, fails=True)["msg"]
    unparsed = release.preview(values={"word": "*hunter2!x"}, fails=True)["msg"]

    assert "code" in refused
    assert "shop/templates/db.yaml" in unparsed
    assert not leaks(refused + unparsed, "hunter2")
    assert release.preview(values={"code": "x", "word": "z"}, skip_schema_validation=True)["changed"]


@pytest.mark.parametrize("way", ["in process", "other interpreter", "ssh"])
def test_files_on_the_controller_reach_the_host_and_may_be_vaulted(shop, release, tmp_path, way, request):
    ansible = Playbooks(shop.plane, tmp_path / "project")
    host = {"ansible_connection": "local"}
    if way == "other interpreter":
        python = ansible.write("python", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
        python.chmod(0o755)
        host["ansible_python_interpreter"] = str(python)
    elif way == "ssh":
        if not can_start_sshd():
            pytest.skip("as root, sshd needs the account sshd and the folder /var/empty")
        running = ssh_host(tmp_path / "ssh")
        host = running.__enter__()
        request.addfinalizer(lambda: running.__exit__(None, None, None))
    vault = VaultLib([("default", VaultSecret(b"open"))])
    shown = config_map(a="{{ .Values.a }}", b="{{ .Values.b }}", c='{{ .Files.Get "c.txt" }}', d="{{ .Values.d }}")
    release.chart(
        shown, files={"values.yaml": vault.encrypt("a: first-hunter2"), "c.txt": vault.encrypt("third-hunter2")}
    )
    shutil.move(release.chart_folder, ansible.write("files/values.yml", vault.encrypt("b: second-hunter2")).parent)
    options = {"name": "shop", "namespace": shop.namespace}
    source = {"chart_ref": "shop", "values_files": ["values.yml"], "values": {"d": "{{ '{{ text }}' }}"}}
    tasks = [
        {"name": "install", "kubeplan.core.helm_managed": options | source},
        {"name": "read", "kubeplan.core.helm_info": options | {"get_all_values": True}},
    ]

    played = ansible.play(
        tasks,
        *("-vvv", "--diff", "-i", ansible.write("inventory.yml", {"all": {"hosts": {"runner": host}}})),
        *("--vault-password-file", ansible.write("password", "open")),
        hosts="runner",
        environment=release.variables,
        env={"KUBECONFIG": "/nonexistent"},
        module_defaults={"group/kubeplan.core.helm": {"kubeconfig_path": str(shop.plane.kubeconfig())}},
    )

    stored = {"a": "first-hunter2", "b": "second-hunter2", "c": "third-hunter2", "d": "{{ text }}"}
    assert shop.get(shown)["data"] == stored
    assert not leaks(played.text + json.dumps(played.results), "hunter2")
    assert played["install"]["ansible_stats"]["data"]["kubeplan_plans"] == [played["install"]["plan"]["id"]]
    assert played["read"]["status"]["chart"] == "shop-1.0.0"
