"""A chart, its values and its dependencies mean here what they mean to helm, which is asked each time."""

import json
import subprocess

import pytest
import yaml

from support.charts import Release, write_chart
from support.playbooks import BIN, Playbooks
from support.programs import HELM_VERSIONS
from support.samples import config_map, crd

ALL_VALUES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {all: {{ toJson .Values | quote }}}"
ODD_VALUES = f"""
base: &base {{size: small, tier: a}}
other: &other {{size: huge, zone: b}}
above: {{size: large, <<: *base}}
below: {{<<: *base, size: large}}
several: {{<<: [*base, *other]}}
tagged: [!Ref bucket, !secret 12, !Sub {{a: 1}}, !!python/str x]
? {"k" * 1500}
: {'"v": ' * 300!r}
"""


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


@pytest.mark.parametrize("version", HELM_VERSIONS)
def test_odd_yaml_in_a_values_file_is_read_as_helm_reads_it(shop, tmp_path, version):
    release = Release(shop, tmp_path, version)
    release.chart(files={"templates/all.yaml": ALL_VALUES})
    (tmp_path / "odd.yaml").write_text(ODD_VALUES)
    expected = yaml.safe_load(release.helm("template", release.chart_folder, "-f", tmp_path / "odd.yaml"))["data"]

    release.run(values_files=[tmp_path / "odd.yaml"])
    release.run(values={"more": 1}, reset_values=False, reuse_values=True)

    assert json.loads(shop.get(config_map())["data"]["all"]) == json.loads(expected["all"]) | {"more": 1}


def test_dependency_update_leaves_what_helm_s_does(release, tmp_path):
    def depending_on(wanted):
        listed = [{"name": "cache", "alias": "sessions", "version": wanted, "repository": "file://../cache"}]
        vendored = {"Chart.yaml": {"apiVersion": "v2", "name": "own", "version": "1.0.0"}}
        vendored["templates/own.yaml"] = config_map("own")
        release.chart(dependencies=listed, files={f"charts/own/{name}": data for name, data in vendored.items()})
        release.helm("package", tmp_path / "legacy", "--destination", release.chart_folder / "charts")

    write_chart(tmp_path / "legacy", config_map("legacy"))
    write_chart(tmp_path / "cache", config_map("{{ .Chart.Name }}"), version="2.1.0")
    depending_on("~1.0.0")
    assert "cache has version 2.1.0, and Chart.yaml asks for ~1.0.0" in release.refused(dependency_update=True)

    depending_on(">=2 <3")
    ours = release.preview(dependency_update=True).actions
    release.helm("dependency", "update", release.chart_folder)
    assert ours == release.preview().actions == {"ConfigMap own": "create", "ConfigMap sessions": "create"}


@pytest.mark.parametrize(
    ("options", "enabled"),
    [
        ({}, False),
        ({"values": {"more": 1}}, True),
        ({"values": {"more": 1}, "reuse_values": True}, False),
        ({"values": {"more": 1}, "reset_then_reuse_values": True}, False),
    ],
)
def test_a_subchart_s_crds_come_exactly_when_its_objects_do(shop, release, options, enabled):
    subchart = {
        "charts/operator/Chart.yaml": {"apiVersion": "v2", "name": "operator", "version": "1.0.0"},
        "charts/operator/crds/gadget.yaml": crd(shop.group),
        "charts/operator/templates/own.yaml": config_map("operator"),
    }
    release.chart(files=subchart, dependencies=[{"name": "operator", "version": "1.0.0", "condition": "operator.on1"}])
    release.run(values={"operator": {"on1": False}})

    assert len(release.preview(reset_values=False, **options).actions) == 2 * enabled


def test_two_runs_of_a_post_renderer_do_not_overlap(shop, release, tmp_path):
    release.chart(config_map(colour="red"))
    program = tmp_path / "paint"
    program.write_text(f"#!/bin/sh -e\nmkdir {tmp_path}/busy\nsleep 0.5\nsed s/red/blue/\nrmdir {tmp_path}/busy\n")
    program.chmod(0o755)

    release.run(post_renderer=program)

    assert shop.get(config_map())["data"] == {"colour": "blue"}


def test_the_environment_can_say_how_many_revisions_stay(shop, release):
    release.chart(config_map())
    shop.environ["HELM_MAX_HISTORY"] = "1"
    for number, options in enumerate([{}, {}, {"history_max": 2}]):
        release.run(values={"round": number}, **options)

    assert release.history() == {2: "superseded", 3: "deployed"}


def test_a_release_of_one_helm_is_unchanged_for_the_other(shop, tmp_path):
    about = {
        "description": "A  shop",
        "type": "application",
        "keywords": ["shop"],
        "maintainers": [{"name": "team", "email": "team@example.com"}],
        "annotations": {"changes": "- one\n- two\n"},
        "kubeVersion": ">=1.20.0-0",
    }
    for name, versions in {"up": HELM_VERSIONS, "down": HELM_VERSIONS[::-1]}.items():
        first, second = (Release(shop, tmp_path, version) for version in versions)
        first.chart(config_map(name, empty=None), **about)
        first.helm("install", name, first.chart_folder)

        assert not second.preview(name=name)["changed"]


def test_a_post_renderer_runs_in_the_playbook_s_folder(shop, release, tmp_path):
    release.chart(config_map(colour="red"))
    ansible = Playbooks(shop.plane, tmp_path / "project")
    ansible.write("site/colour.sed", "s/red/blue/")
    ansible.write("site/paint", "#!/bin/sh\nsed -f colour.sed\n").chmod(0o755)
    task = {"kubeplan.core.helm_managed": release.options(post_renderer="./paint")}
    playbook = ansible.write("site/site.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])

    environ = ansible.environment() | release.variables
    subprocess.run([BIN / "ansible-playbook", playbook], cwd=tmp_path, env=environ, input=b"", check=True)

    assert shop.get(config_map())["data"] == {"colour": "blue"}
