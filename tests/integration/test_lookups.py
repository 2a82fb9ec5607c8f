"""The lookups against the real server, and against CRD files with none."""

import json

import pytest
import yaml
from ansible.errors import AnsibleLookupError
from ansible.parsing.dataloader import DataLoader

from ansible_collections.kubeplan.core.plugins.lookup import api_resource, crd_schema, crd_validate
from support.playbooks import doc_examples, run_tasks
from support.samples import config_map, crd, deployment, fields, gadget, obj, secret, service
from support.workshop import no_writes

GROUP = "example.com"
RANGE = {
    **fields(low="integer", high="integer"),
    "x-kubernetes-validations": [{"rule": "self.low <= self.high", "message": "low is above high"}],
}


def query(plugin, *terms, **options):
    return plugin.LookupModule(loader=DataLoader()).run(list(terms), {}, **options)


def problems(*terms, **options):
    return {entry["path"]: entry["message"] for entry in query(crd_validate, *terms, **options)}


@pytest.fixture
def admin(plane):
    return {"kubeconfig": str(plane.kubeconfig())}


@pytest.fixture
def crds(tmp_path):
    definition = crd(GROUP, RANGE)
    older = crd(GROUP, fields(size="string"))["spec"]["versions"][0]
    definition["spec"]["versions"].insert(0, {**older, "name": "v1beta1", "storage": False})
    (tmp_path / "crds.yaml").write_text(yaml.safe_dump_all([config_map(), definition]))
    return {"src": str(tmp_path)}


def test_kinds_are_found_by_any_name(admin):
    found = query(api_resource, "NETPOL", "namespaces", "deployments.apps", **admin)
    assert [(each["kind"], each["namespaced"]) for each in found] == [
        ("NetworkPolicy", True),
        ("Namespace", False),
        ("Deployment", True),
    ]
    assert found[1]["short_names"] == ["ns"]
    assert "watch" in found[1]["verbs"]


def test_each_version_has_its_own_schema(admin, crds):
    def names(kind, **options):
        return query(crd_schema, kind, path="spec", **options)[0]["properties"]

    assert "metrics" in names("hpa", **admin)
    assert "targetCPUUtilizationPercentage" in names("hpa", api_version="autoscaling/v1", **admin)
    assert set(names("gadgets", **crds)) == {"low", "high"}
    assert set(names("Gadget", api_version="v1beta1", **crds)) == {"size"}


def test_a_schema_is_plain_openapi(admin):
    text = json.dumps(query(crd_schema, "crd", "StatefulSet", **admin))
    assert "#/components" not in text
    assert "x-kubeplan" not in text


@pytest.mark.parametrize(
    ("plugin", "terms", "options", "words"),
    [
        (crd_schema, ["Gadgte"], {}, "Did you mean Gadget?"),
        (crd_schema, ["Gadget"], {"api_version": f"{GROUP}/v2"}, f"It is served as {GROUP}/v1 or"),
        (crd_schema, ["Gadget"], {"path": "spec.hihg"}, "no field spec.hihg. Did you mean high?"),
        (crd_schema, ["Gadget"], {"path": "spec[0]"}, "not a list"),
        (crd_schema, ["Gadget"], {"path": "spec["}, "is not a field path"),
        (crd_schema, ["Gadget"], {"paht": "spec"}, "unknown option paht. Did you mean path?"),
        (crd_schema, ["Gadget"], {"src": "missing.yaml"}, "could not find missing.yaml"),
        (crd_schema, ["Gadget"], {"src": None}, "No cluster is configured"),
        (api_resource, [{}], {}, "Name one or more kinds"),
        (crd_validate, [], {}, "Give the manifests"),
        (crd_validate, ["a: [\nb"], {}, "input:"),
        (crd_validate, [7], {}, "this is not a manifest"),
    ],
)
def test_bad_input_is_explained(crds, plugin, terms, options, words):
    with pytest.raises(AnsibleLookupError) as raised:
        query(plugin, *terms, **{**crds, **options})
    assert words in str(raised.value)


@pytest.mark.parametrize("keyword", [{"minimum": "1"}, {"properties": ["a"]}, {"required": True}, {"oneOf": ["a"]}])
def test_a_malformed_crd_is_named_with_its_line(tmp_path, keyword):
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd(GROUP, fields(low=keyword))))
    with pytest.raises(AnsibleLookupError, match=rf"crd.yaml:\d+: .*properties.low.{next(iter(keyword))}"):
        query(crd_validate, gadget(GROUP, low=1), src=str(tmp_path))


def test_with_no_cluster_it_says_what_it_could_not_check(crds):
    manifests = [gadget(GROUP, low=2, high=1), deployment()]
    assert problems(manifests, **crds) == {}
    assert problems(manifests, unchecked="list", **crds) == {
        "spec": "not checked: the CEL rule: low is above high",
        "": "not checked: the whole object",
    }


@pytest.mark.parametrize(
    ("manifest", "path", "words"),
    [
        ({**gadget(GROUP), "kind": "Gadgte"}, "kind", "Did you mean Gadget?"),
        ({**gadget(GROUP), "kind": "gadget"}, "kind", "must be written Gadget"),
        ({**gadget(GROUP), "apiVersion": None}, "apiVersion", "missing"),
        ({**gadget(GROUP), "metadata": {}}, "metadata.name", "missing"),
        ({**gadget(GROUP), "metadata": "one"}, "metadata", "must be a map"),
        (obj(f"{GROUP}/v1", "Gadget", "a", {"labels": {"a/b": 1}}), 'metadata.labels["a/b"]', "put it in quotes"),
        (yaml.safe_dump(gadget(GROUP, low="a")), "spec.low", "must be an integer, not a string (input:6)"),
    ],
)
def test_a_problem_is_found_with_no_cluster(crds, manifest, path, words):
    found = problems(manifest, **crds)
    assert list(found) == [path]
    assert words in found[path]


def test_the_server_judges_what_a_schema_cannot(shop, admin):
    shop.run(definition=[crd(shop.group, RANGE), service(type="NodePort")])
    backwards, unplaced = gadget(shop.group, low=2, high=1), obj("v1", "ConfigMap", "Bad_Name", {"namespace": "soon"})
    with no_writes(shop.plane):
        assert problems(backwards, **admin) == {"spec": "Invalid value: low is above high"}
        assert problems(backwards, dry_run=False, **admin) == {}
        assert list(problems(unplaced, **admin)) == ["metadata.name"]
        assert problems(shop.get(service()), deployment(), unchecked="list", **admin) == {}
        registry = {**secret(**{".dockerconfigjson": "hunter2"}), "type": "kubernetes.io/dockerconfigjson"}
        found = problems(registry, **admin)
    assert list(found) == ["data[.dockerconfigjson]"]
    assert "hunter2" not in str(found)


def test_an_account_that_only_reads_gets_the_schemas_verdict(plane):
    viewer = {"kubeconfig": str(plane.kubeconfig("viewer"))}
    assert list(problems(deployment(imagePulPolicy="Always"), **viewer)) == [
        "spec.template.spec.containers[0].imagePulPolicy"
    ]
    assert problems(deployment(), unchecked="list", **viewer) == {
        "": "not checked: the server's own rules for this built-in kind"
    }


def test_a_crd_in_the_input_serves_the_resources_beside_it(admin):
    assert list(problems([crd(GROUP, RANGE), gadget(GROUP, lwo=1)], **admin)) == ["spec.lwo"]


def test_the_guide(admin, crds, tmp_path):
    definition, validating, expected, *others = doc_examples("schemas.md", "yaml")
    tasks = [validating, *others]
    (tmp_path / "crds").mkdir()
    (tmp_path / "crds" / "backup.yaml").write_text(definition)
    unchecked = {"ansible.builtin.debug": {"msg": "{{ query('kubeplan.core.crd_validate', one, src='crds.yaml') }}"}}
    variables = {**yaml.safe_load(expected), "one": gadget(GROUP, low=1, high=2)}
    environ = {"KUBECONFIG": admin["kubeconfig"]}
    output = run_tasks(tmp_path, environ, [*yaml.safe_load("".join(tasks)), unchecked], **variables)
    assert "ok=4" in output
    assert "Gadget one: some rules were not checked" in output
