"""Building kustomizations with the real kustomize."""

import base64
import subprocess
import tempfile
from pathlib import Path

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import ref_of
from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import MASK, Secrets
from ansible_collections.kubeplan.core.plugins.module_utils._sources.files import Files, Machine
from ansible_collections.kubeplan.core.plugins.module_utils._sources.mirror import mirror
from ansible_collections.kubeplan.core.plugins.module_utils._sources.source import Input
from support.charts import repository as chart_repository
from support.charts import write_chart
from support.programs import HELM_VERSIONS, folder_of, helm_folder
from support.samples import config_map, secret
from support.sealing import Repository

PASSWORD = "amber-Thicket-2290"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = Repository(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(made.scratch))
    return made


def read(repository, path="prod", option="kustomize", **environ):
    return Files(Machine([str(repository.folder)], repository.environ | environ), {option: path}).read()


def test_encrypted_files_are_opened_wherever_a_kustomization_names_them(repository):
    repository.write("common/db.yaml", secret(password=PASSWORD), "^stringData$")
    repository.write("common/settings.yaml", config_map(colour="red"))
    repository.write("common/kustomization.yaml", {"resources": ["db.yaml", "settings.yaml"]})
    (repository.folder / "base").symlink_to("common")
    for side in ("east", "west"):
        repository.write(f"{side}/Kustomization", {"bases": ["../base"], "namePrefix": f"{side}-"})
    repository.write("prod/app.env", f"URL=db://{PASSWORD}\nPIN=12\nSIZE=12\n", "^(URL|PIN)$")
    repository.write("prod/keys/tls.key", "abc\n", ".")
    repository.write("prod/patch.yaml", config_map("east-settings", extra="on-patch"), "^extra$")
    repository.write("prod/unused.yaml", "sops: {mac: 'ENC[AES256_GCM,'}")
    plugin = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}, "path": "patch.yaml"}
    repository.write("prod/plugin.yaml", plugin)
    generator = {"name": "app", "envs": ["app.env"], "files": ["key=keys/tls.key"]}
    repository.write(
        "prod/kustomization.yaml",
        {
            "resources": ["../east", "../west"],
            "transformers": ["plugin.yaml"],
            "configMapGenerator": [generator | {"options": {"disableNameSuffixHash": True}}],
        },
    )

    found = read(repository)

    assert not found.errors
    documents = {document.body["metadata"]["name"]: document for document in found.documents}
    assert documents["app"].body["data"] == {"URL": f"db://{PASSWORD}", "PIN": "12", "SIZE": "12", "key": "abc\n"}
    assert [documents[f"{side}-login"].body["stringData"] for side in ("east", "west")] == [{"password": PASSWORD}] * 2
    sensitive = {name: set(map(format_path, each.traits.sensitive)) for name, each in documents.items()}
    assert sensitive["app"] == {"data.URL", "data.PIN", "data.key"}
    assert (sensitive["east-settings"], sensitive["west-settings"]) == ({"data.extra"}, set())
    assert list(repository.scratch.iterdir()) == []


def test_no_file_ever_holds_the_plain_text(repository):
    large = PASSWORD.encode() * 20_000
    with mirror({"/a/secret": large, "/a/unread": large, "/a/b": b"b"}, {"/a/secret", "/a/unread"}, {}) as top:
        assert repository.files_with(PASSWORD) == []
        assert subprocess.check_output(["cat", *[f"{top}/a/secret"] * 20, f"{top}/a/b"]) == large * 20 + b"b"
        subprocess.run(["head", "-c1", f"{top}/a/secret"], check=True, capture_output=True)
        assert Path(f"{top}/a/secret").read_bytes() == large


def test_encryption_does_not_lift_the_load_restrictions(repository):
    repository.write("outside.yaml", secret(password=PASSWORD), "^stringData$")
    repository.write("prod/kustomization.yaml", {"resources": ["../outside.yaml"]})

    (error,) = read(repository).errors

    assert f"'{repository.folder}/outside.yaml' is not in or below" in str(error)


def test_kubectl_builds_when_kustomize_is_missing(repository):
    repository.write("prod/kustomization.yaml", {"secretGenerator": [{"name": "a", "literals": ["b=c"]}]})
    script = f'#!/bin/sh\n[ "$1" = kustomize ] && exec {folder_of("kustomize")}/kustomize build "$2"\n'
    kubectl = repository.write("bin/kubectl", script)
    assert "kustomize or kubectl is needed to build" in str(read(repository, PATH=str(kubectl.parent)).errors[0])
    kubectl.chmod(0o755)

    (document,) = read(repository, "prod/kustomization.yaml", PATH=str(kubectl.parent)).documents

    assert document.body["data"] == {"b": base64.b64encode(b"c").decode()}


@pytest.mark.parametrize(
    ("kustomization", "file", "said"),
    [
        ({"resources": ["missing.yaml"]}, "", "missing.yaml"),
        ({"secretGenerator": [{"name": "a", "literals": [f"a={PASSWORD}", PASSWORD]}]}, "", "expected key=value"),
        ({"secretGenerator": [{"name": "a", "envs": ["f"]}]}, f"A={PASSWORD}".encode() + b"\xff", "env source files"),
        ({"patches": [{"patch": f"stringData: {{a: {PASSWORD}}}"}]}, "", "unable to parse"),
        ({"resources": ["f"]}, f"kind: Secret\nstringData: {{a: *{PASSWORD}}}", "unknown anchor"),
        ({"resources": ["f"]}, f"kind: Secret\nmetadata: {{annotations: {{a: {PASSWORD}}}}}", "missing metadata.name"),
        ({"resources": ["f"]}, "$ANSIBLE_VAULT;1.1;AES256\n00", "only the controller can decrypt"),
        ("resources: [", "", "invalid Kustomization"),
    ],
)
def test_a_fault_is_named_without_a_secret(repository, kustomization, file, said):
    repository.write("prod/kustomization.yaml", kustomization)
    repository.write("prod/f", file)

    (error,) = read(repository).errors

    assert said in str(error)
    assert PASSWORD not in str(error)


def test_a_blank_resource_file_is_told(repository):
    repository.write("prod/kustomization.yaml", {"resources": ["a.yaml"]})
    blank = repository.write("prod/a.yaml", "")

    assert read(repository) == Input(blank=(str(blank),))


@pytest.mark.parametrize("name", ["kustomization.yaml", "deep/kustomization.yml", "Kustomization"])
def test_src_and_kustomize_each_point_to_the_other(repository, name):
    repository.write("prod/a.yaml", config_map())
    assert "Give plain manifests as src" in str(read(repository).errors[0])
    repository.write(f"prod/{name}", {"apiVersion": "kustomize.config.k8s.io/v1beta1", "resources": []})
    assert "Build it with the option kustomize" in str(read(repository, option="src").errors[0])

    repository.write(f"prod/{name}", {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization"})
    assert len(read(repository, option="src").documents) == 2


def shown(found):
    """The input as a plan would show it, by name."""
    assert not found.errors
    secrets = Secrets()
    secrets.follow(found.traces)
    for document in found.documents:
        secrets.declare(ref_of(document.body), document.body, document.traits.sensitive)
    return {document.body["metadata"]["name"]: secrets.mask(document.body) for document in found.documents}


def test_a_piece_that_a_replacement_cuts_out_of_a_secret_is_sensitive(repository):
    repository.write("prod/db.yaml", secret(url=f"shop:{PASSWORD}"), "^stringData$")
    repository.write("prod/settings.yaml", config_map(word="x", colour="red"))
    source = {"kind": "Secret", "fieldPath": "stringData.url", "options": {"delimiter": ":", "index": 1}}
    replacement = {"source": source, "targets": [{"select": {"kind": "ConfigMap"}, "fieldPaths": ["data.word"]}]}
    repository.write(
        "prod/kustomization.yaml", {"resources": ["db.yaml", "settings.yaml"], "replacements": [replacement]}
    )

    assert shown(read(repository))["settings"]["data"] == {"word": MASK, "colour": "red"}


@pytest.mark.parametrize("version", HELM_VERSIONS)
@pytest.mark.parametrize("remote", [False, True], ids=["local", "remote"])
def test_charts_are_rendered_with_encrypted_values_and_leave_nothing_behind(repository, tmp_path, remote, version):
    settings = config_map(word="{{ .Values.word | upper }}", colour="{{ .Values.colour }}")
    chart = write_chart((tmp_path if remote else repository.folder / "prod/charts") / "shop", settings)
    repository.write("prod/values.yaml", {"word": PASSWORD, "colour": "red"}, "^word$")
    helm, served = helm_folder(version) / "helm", tmp_path / "served"
    with chart_repository(served) as (url, _asked):
        for words in (["package", chart, "-d", served], ["repo", "index", served]):
            subprocess.run([helm, *words], check=True, capture_output=True, env={"KUBECONFIG": "/dev/null"})
        entry = {"name": "shop", "valuesFile": "values.yaml", **({"repo": url, "version": "1.0.0"} if remote else {})}
        repository.write("prod/kustomization.yaml", {"helmCharts": [entry]})
        before = sorted(repository.folder.rglob("*"))

        found = read(repository, PATH=f"{helm.parent}:{repository.environ['PATH']}")

    assert found.documents[0].body["data"]["word"] == PASSWORD.upper()
    assert shown(found)["settings"]["data"] == {"word": MASK, "colour": "red"}
    assert sorted(repository.folder.rglob("*")) == before
    without_helm = f"{folder_of('kustomize')}:{folder_of('sops')}"
    assert "helm is needed to render" in str(read(repository, PATH=without_helm).errors[0])


def test_a_folder_of_plugins_names_files_of_the_kustomization_that_uses_it(repository):
    plugin = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}, "path": "patch.yaml"}
    repository.write("shared/plugin.yaml", plugin)
    repository.write("shared/kustomization.yaml", {"resources": ["plugin.yaml"]})
    repository.write("prod/patch.yaml", config_map(word=PASSWORD), "^word$")
    repository.write("prod/settings.yaml", config_map(colour="red"))
    repository.write("prod/kustomization.yaml", {"resources": ["settings.yaml"], "transformers": ["../shared"]})

    assert shown(read(repository))["settings"]["data"] == {"word": MASK, "colour": "red"}


@pytest.mark.parametrize("option", ["src", "kustomize"])
def test_a_file_that_sops_took_as_one_value_is_sensitive_throughout(repository, option):
    repository.write("prod/settings.enc", config_map(word=PASSWORD, pin="47"), ".")
    repository.write("prod/kustomization.yaml", {"resources": ["settings.enc"]})

    found = read(repository, "prod/settings.enc" if option == "src" else "prod", option)

    assert shown(found)["settings"]["data"] == {"word": MASK, "pin": MASK}


@pytest.mark.parametrize("key", ["envs", "files"])
def test_a_generator_s_blank_file_prunes_nothing_and_empties_no_secret(repository, key):
    blank = repository.write("prod/db.env", "\n")
    repository.write("prod/kustomization.yaml", {"configMapGenerator": [{"name": "db", key: ["db.env"]}]})
    assert read(repository).blank == (str(blank),)

    repository.write("prod/kustomization.yaml", {"secretGenerator": [{"name": "db", key: ["db.env"]}]})
    assert "would empty a Secret" in str(read(repository).errors[0])


def test_a_file_s_last_line_is_ended_as_kubectl_ends_it(repository):
    repository.write("a.yaml", "kind: ConfigMap\ndata:\n  users: |\n    ann")

    assert read(repository, "a.yaml", "src").documents[0].body["data"] == {"users": "ann\n"}
