"""The schema package against the real server: its defaults are the server's, and it rejects nothing valid."""

import json
import random
import time
from functools import cache
from importlib.util import find_spec

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._schema.defaults import with_defaults, without_defaults
from ansible_collections.kubeplan.core.plugins.module_utils._schema.resolve import schema_from_crd, schema_from_openapi
from ansible_collections.kubeplan.core.plugins.module_utils._schema.validate import unchecked, validate
from support.controlplane import ControlPlane
from support.specimens import DATA, REMOVED, damaged, each_built_in, paths, specimen, with_value

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class Judge:
    """Asks a server of its own, on which the corpus's CRDs cannot disturb other tests."""

    def __init__(self, plane):
        self.plane = plane
        self.get = cache(lambda path: plane.request("GET", path)[1])

    def collection(self, obj):
        root = group_path(obj)
        listed = self.get(root)
        resources = listed["resources"] if isinstance(listed, dict) else []
        found = next((r for r in resources if r["kind"] == obj["kind"] and "/" not in r["name"]), None)
        if found is None:
            pytest.skip(f"this server has no {obj['kind']} in {obj['apiVersion']}")
        return f"{root}{'/namespaces/default' * found['namespaced']}/{found['name']}"

    def create(self, obj):
        return self.plane.request("POST", f"{self.collection(obj)}?dryRun=All&fieldValidation=Strict", obj)

    def accepts_apply(self, obj):
        path = f"{self.collection(obj)}/{obj['metadata']['name']}?dryRun=All"
        kind = "application/apply-patch+yaml"
        return self.plane.request("PATCH", path, obj, content_type=kind, manager="test")[0] < 300

    def schema(self, obj):
        self.collection(obj)
        group, _, version = obj["apiVersion"].rpartition("/")
        return schema_from_openapi(self.get(f"/openapi/v3{group_path(obj)}"), group, version, obj["kind"])

    def install(self, crds):
        for crd in crds:
            status, answer = self.plane.request("POST", CRDS, crd)
            assert status == 201, answer["message"]
        # The server holds back every create for two seconds while a CRD is less than five seconds old.
        time.sleep(5)


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("judge"), controllers=False) as plane:
        plane.request("POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": "default"}})
        yield Judge(plane)


def group_path(obj):
    return "/api/v1" if obj["apiVersion"] == "v1" else f"/apis/{obj['apiVersion']}"


def content(obj):
    metadata = {key: value for key, value in obj["metadata"].items() if key in ("name", "labels", "annotations")}
    return {**{key: value for key, value in obj.items() if key != "status"}, "metadata": metadata}


@each_built_in
def test_stripping_the_servers_answer_gives_back_what_was_sent(judge, sample):
    status, live = judge.create(sample)
    assert status == 201, live
    untouched = json.dumps(live)
    assert content(without_defaults(live)) == sample
    assert json.dumps(live) == untouched
    assert validate(live, judge.schema(sample)) == []


@each_built_in
def test_a_built_in_object_is_rejected_only_if_the_server_rejects_it(judge, sample):
    schema, chance = judge.schema(sample), random.Random(sample["kind"])
    assert validate(sample, schema) == []
    inside = [path for path in paths(sample) if path[0] not in ("apiVersion", "kind", "metadata")]
    variants = [with_value(sample, path, REMOVED) for path in inside] + [damaged(sample, chance) for _ in inside]
    # Older servers store a StatefulSet whatever its Pod spec holds, and refuse only its Pods.
    is_lax = sample["kind"] == "StatefulSet" and int(judge.get("/version")["minor"].rstrip("+")) < 34
    for variant in variants:
        problems = [p for p in validate(variant, schema) if not (is_lax and p.path[:3] == ("spec", "template", "spec"))]
        if {problem.code for problem in problems} == {"duplicate"}:
            # A plain create lets some duplicates through, but no apply does.
            assert not judge.accepts_apply(variant), problems
        elif problems:
            assert judge.create(variant)[0] >= 400, problems


def without_cel(value):
    """With no CEL rules left to reject an object, the server's verdict and ours can be compared both ways."""
    if isinstance(value, dict):
        return {key: without_cel(child) for key, child in value.items() if key != "x-kubernetes-validations"}
    return [without_cel(item) for item in value] if isinstance(value, list) else value


def compare(judge, crds, specimens, variants):
    """Return how many objects the server accepted, how many it rejected, and those of them that we let pass."""
    accepted, rejected, missed = 0, 0, []
    for crd in crds:
        spec, chance = crd["spec"], random.Random(crd["metadata"]["name"])
        version = next(version["name"] for version in spec["versions"] if version["storage"])
        head = {"apiVersion": f"{spec['group']}/{version}", "kind": spec["names"]["kind"], "metadata": {"name": "a"}}
        schema = schema_from_crd(crd, version)
        served = judge.schema(head)
        for _ in range(specimens):
            obj = {**head, "spec": specimen(schema["properties"]["spec"], chance)}
            for variant in [obj, *(damaged(obj, chance) for _ in range(variants))]:
                problems = validate(variant, schema)
                assert set(validate(variant, served)) == set(problems)
                status, answer = judge.create(variant)
                if status == 201:
                    accepted += 1
                    assert problems == [], variant
                    assert with_defaults(variant, schema).get("spec") == answer.get("spec")
                    assert with_defaults(without_defaults(answer, schema), schema).get("spec") == answer.get("spec")
                else:
                    rejected += 1
                    unread = not find_spec("re2") and any(
                        "the pattern" in rule for _, rule in unchecked(variant, schema)
                    )
                    missed += [] if problems or unread else [answer["message"]]
    return accepted, rejected, missed


def test_every_keyword_is_judged_as_the_server_judges_it(judge):
    crds = [yaml.safe_load((DATA / "every_keyword_crd.yaml").read_text())]
    judge.install(crds)
    accepted, rejected, missed = compare(judge, crds, specimens=100, variants=5)
    assert min(accepted, rejected) > 100
    # A format's test is lenient, so nothing follows from it under `not`.
    assert [message for message in missed if '"spec.host" must not validate' not in message] == []


def test_resources_of_real_crds_are_judged_as_the_server_judges_them(judge, corpus):
    files = [
        max((corpus / "cert-manager").glob("*.yaml")),
        *sorted((corpus / "gateway-api").glob("*.yaml")),
        *sorted((corpus / "kube-prometheus" / "setup").glob("*.yaml")),
    ]

    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        """PyYAML has no constructor for the bare `=` in Alertmanager's CRD."""

    Loader.add_constructor("tag:yaml.org,2002:value", Loader.construct_yaml_str)
    documents = [document for file in files for document in yaml.load_all(file.read_text(), Loader)]
    crds = [without_cel(each) for each in documents if each and each["kind"] == "CustomResourceDefinition"]
    judge.install(crds)
    accepted, rejected, missed = compare(judge, crds, specimens=8, variants=5)
    assert min(accepted, rejected) > 300
    assert missed == []
