"""Where charts come from: a stack's lock file, private and planned repositories, and helm_template."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_repository import (
    HELM_REPOSITORY_SPEC,
    manage_repository,
)
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_template import HELM_TEMPLATE_SPEC, render_chart
from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.stack_files import validated_unit
from support.charts import Release, hook, registry, repository, write_chart
from support.controlplane import LOOPBACK
from support.programs import HELM_VERSIONS, helm_folder
from support.samples import config_map, secret
from support.stacks import Stack

LOGIN = {"chart_repo_username": "me", "chart_repo_password": "hunter2/@:"}
LOCKED = {"lock_file": "platform.lock"}


@pytest.fixture
def stack(shop, tmp_path):
    return Stack(shop, tmp_path)


def publish(release, *versions, **data):
    for version in versions:
        release.chart(config_map(version="{{ .Chart.Version }}", **data), version=version)
        release.helm("package", release.chart_folder, "--destination", release.folder / "site")
    release.helm("repo", "index", release.folder / "site")
    return release.folder / "site"


def perform(release, task, spec, check=False, extra=None, **options):
    params = {**validated_unit(json.loads(json.dumps(options, default=str)), spec, "task"), **(extra or {})}
    return release.shop.perform(task, params, check, release.variables)


@contextmanager
def asking_for_a_login(handler):
    """Yields the host and port of a server that answers only `LOGIN`."""
    expected = "Basic " + base64.b64encode(":".join(LOGIN.values()).encode()).decode()

    class Handler(handler.func):
        def log_message(self, *_words):
            pass

        def send_head(self):
            if self.headers["Authorization"] == expected:
                return super().send_head()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="charts"')
            self.end_headers()
            return None

    with ThreadingHTTPServer((LOOPBACK, 0), partial(Handler, **handler.keywords)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


class Forwarding(SimpleHTTPRequestHandler):
    """Its `directory` is the address of the server behind it."""

    def send_head(self):
        connection = HTTPConnection(self.directory)
        connection.request(self.command, self.path, headers={"Accept": self.headers["Accept"] or "*/*"})
        response = connection.getresponse()
        self.send_response(response.status)
        for name, value in response.getheaders():
            self.send_header(name, value)
        self.end_headers()
        content = io.BytesIO(response.read())
        connection.close()
        return content


def spying_helm(folder, version):
    """A helm that first writes down its command line and its environment."""
    path = folder / "spy"
    path.write_text(f'#!/bin/sh\n(echo "$@"; env) >> {folder}/seen\nexec {helm_folder(version)}/helm "$@"\n')
    path.chmod(0o755)
    return path


def test_a_lock_holds_a_version_until_it_is_upgraded(shop, stack):
    with repository(publish(stack.release, "1.0.0")) as (url, asked):
        unit = {"chart_ref": "shop", "chart_repo_url": url, "chart_version": "~1.0", "namespace": shop.namespace}
        units = {"shop": unit, "local": stack.chart("local", config_map("local")), "plain": stack.manifests(secret())}
        stack.lock(units)
        index = yaml.safe_load((stack.folder / "site/index.yaml").read_text())
        assert yaml.safe_load(stack.lock_text)["charts"] == {
            "shop": {
                **{key: unit[key] for key in ("chart_ref", "chart_repo_url", "chart_version")},
                "version": "1.0.0",
                "digest": f"sha256:{index['entries']['shop'][0]['digest']}",
            }
        }
        publish(stack.release, "1.0.1", "2.0.0")
        stack.run(units, **LOCKED)
        asked.clear()
        assert not stack.run(units, **LOCKED)["changed"]
        assert (asked, shop.get(config_map())["data"]) == ([], {"version": "1.0.0"})

        outdated = stack.lock(units, check=True)
        (chart,) = outdated["charts"]
        assert not outdated["changed"]
        assert (chart["locked"], chart["allowed"], chart["newest"]) == ("1.0.0", "1.0.1", "2.0.0")
        assert "matches no unit. Did you mean shop?" in stack.lock(units, upgrade=["shoop"], fails=True)["msg"]
        assert "chart_version is ^2, and was ~1.0" in stack.refused({"shop": unit | {"chart_version": "^2"}}, **LOCKED)
        assert "does not have its chart" in stack.refused({"other": unit}, **LOCKED)

        assert stack.lock(units, upgrade=["s*"])["changed"]
        assert stack.preview(units, **LOCKED).changes == {("update", "data.version")}


def test_a_chart_that_was_published_again_is_refused(shop, stack):
    with repository(publish(stack.release, "1.0.0")) as (url, _asked):
        units = {"shop": {"chart_ref": f"{url}/shop-1.0.0.tgz", "namespace": shop.namespace}}
        stack.lock(units)
        publish(stack.release, "1.0.0", smuggled="yes")

        assert "published again with other content" in stack.refused(units, **LOCKED)
        kept = stack.lock(units)
        assert (kept["changed"], "published again" in kept.warned) == (False, True)
        stack.lock(units, upgrade=["shop"])
        assert stack.preview(units, **LOCKED)["changed"]


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_a_login_reaches_helm_on_no_command_line(shop, tmp_path, version):
    release, spy = Release(shop, tmp_path, version), spying_helm(tmp_path, version)
    site = publish(release, "1.0.0")
    with (
        asking_for_a_login(partial(SimpleHTTPRequestHandler, directory=str(site))) as host,
        registry() as hidden,
        asking_for_a_login(partial(Forwarding, directory=hidden)) as oci,
    ):
        release.helm("push", site / "shop-1.0.0.tgz", f"oci://{hidden}/charts", "--plain-http")
        render = partial(perform, release, render_chart, HELM_TEMPLATE_SPEC, binary_path=spy)
        for source in (
            {"chart_ref": "shop", "chart_repo_url": f"http://{host}"},
            {"chart_ref": f"http://{host}/shop-1.0.0.tgz"},
            {"chart_ref": f"oci://{oci}/charts/shop", "plain_http": True},
        ):
            assert "1.0.0" in render(**source, **LOGIN).get("stdout", "")
            refusal = render(**source, **LOGIN | {"chart_repo_password": "hunter2"})["msg"]
            assert "Check chart_repo_username" in refusal
            assert "hunter2" not in refusal
        assert "1.0.0" in render(chart_ref="shop", chart_repo_url=f"http://me:hunter2%2F%40%3A@{host}")["stdout"]

        named = {"name": "house", "url": f"http://{host}", "username": "me", "password": LOGIN["chart_repo_password"]}
        added = perform(release, manage_repository, HELM_REPOSITORY_SPEC, binary_path=spy, **named)
        assert "1.0.0" in render(chart_ref="house/shop")["stdout"]
    assert "hunter2" not in (tmp_path / "seen").read_text() + json.dumps(added)


def test_a_repository_is_added_replaced_and_removed(shop, tmp_path):
    release = Release(shop, tmp_path)
    manage = partial(perform, release, manage_repository, HELM_REPOSITORY_SPEC, name="house")
    with repository(publish(release, "1.0.0")) as (url, _asked), repository(tmp_path / "site") as (other, _asked):
        assert [manage(url=address)["changed"] for address in (url, f"{url}/")] == [True, False]
        assert "force_update" in manage(url=other)["msg"]
        assert "could not be changed" in manage(url=f"{other}/nothing", force=True)["msg"]
        assert manage(url=other, force=True)["changed"]
    assert [entry["url"] for entry in json.loads(release.helm("repo", "list", "-o", "json"))] == [other]
    assert [manage(state="absent")["changed"] for _ in range(2)] == [True, False]


def test_a_preview_uses_a_repository_that_it_has_only_planned(shop, tmp_path):
    release = Release(shop, tmp_path)
    manage = partial(perform, release, manage_repository, HELM_REPOSITORY_SPEC, check=True, name="house")
    umbrella = write_chart(tmp_path / "all", dependencies=[{"name": "shop", "version": "^1", "repository": "@house"}])
    with repository(publish(release, "1.0.0")) as (url, _asked), shop.one_playbook(previewed=True):
        assert [manage(url=url)["changed"] for _ in range(2)] == [True, False]
        assert release.preview(chart_ref="house/shop", update_repo_cache=True).actions == {
            "ConfigMap settings": "create"
        }
        rendered = perform(release, render_chart, HELM_TEMPLATE_SPEC, True, chart_ref=umbrella, dep_up=True)
        assert "1.0.0" in rendered["stdout"]
        assert manage(state="absent")["changed"]
        assert "a repository that helm knows" in release.preview(chart_ref="house/shop", fails=True)["msg"]
    assert not (tmp_path / "helm/CONFIG/repositories.yaml").exists()


def test_a_template_is_what_helm_renders(shop, tmp_path):
    release = Release(shop, tmp_path)
    objects = config_map(colour="{{ .Values.colour }}"), hook(config_map("hook"), "pre-install"), secret(a="hunter2")
    release.chart(*objects, files={"crds/a.yaml": config_map("crd")})
    given = {"chart_ref": release.chart_folder, "name": "blog", "release_namespace": shop.namespace}
    render = partial(perform, release, render_chart, HELM_TEMPLATE_SPEC, **given, values={"colour": "green"})

    for options, flags in (
        ({}, []),
        ({"include_crds": True, "disable_hook": True}, ["--include-crds", "--no-hooks"]),
        ({"show_only": ["templates/0.yaml"]}, ["--show-only=templates/0.yaml"]),
    ):
        expected = release.helm("template", "blog", release.chart_folder, "--set=colour=green", *flags)
        assert render(extra={"_registered": True}, **options)["stdout"] == expected
    unregistered = render()
    assert (unregistered["changed"], "green" in unregistered["stdout"], "hunter2" in str(unregistered)) == (
        False,
        True,
        False,
    )

    assert render(check=True, output_dir=tmp_path / "out")["changed"]
    assert not (tmp_path / "out").exists()
    assert [render(output_dir=tmp_path / "out")["changed"] for _ in range(2)] == [True, False]
    assert "green" in (tmp_path / "out/shop/templates/0.yaml").read_text()
