import copy
import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._schema.defaults import with_defaults, without_defaults
from ansible_collections.kubeplan.core.plugins.module_utils._schema.resolve import (
    published,
    schema_from_crd,
    schema_from_openapi,
    subschema,
)
from ansible_collections.kubeplan.core.plugins.module_utils._schema.validate import unchecked, validate

STRING = {"type": "string"}
SECRET = "hunter2"


def fields(**properties):
    return {"type": "object", "properties": properties}


def listing(items, list_type="atomic", *keys):
    return {"type": "array", "items": items, "x-kubernetes-list-type": list_type, "x-kubernetes-list-map-keys": keys}


def widget_schema(spec, **version):
    root = fields(spec=spec, status={**fields(phase={**STRING, "default": "New"}), "required": ["since"]})
    return schema_from_crd(
        {"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": root}, **version}]}}, "v1"
    )


def widget(spec, **more):
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec, **more}


PORTS = listing(fields(port={"type": "integer"}, protocol={**STRING, "default": "TCP"}), "map", "port", "protocol")
EMBEDDED = {"type": "object", "x-kubernetes-embedded-resource": True, "x-kubernetes-preserve-unknown-fields": True}
EITHER = {**fields(a=STRING, b=STRING), "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}


@pytest.mark.parametrize(
    ("schema", "value", "path", "code", "words"),
    [
        (fields(email=STRING), {"emial": SECRET}, ("emial",), "unknown", "did you mean email?"),
        (fields(hostedZoneID=STRING), {"hosted_zone_id": SECRET}, ("hosted_zone_id",), "unknown", "hostedZoneID?"),
        (fields(acme=fields(email=STRING)), {"email": SECRET}, ("email",), "unknown", "under acme?"),
        ({"type": "object"}, {1: SECRET}, ("1",), "unknown", "unknown field"),
        ({"type": "integer"}, SECRET, (), "type", "must be an integer, not a string"),
        ({"type": "integer"}, True, (), "type", "not a boolean"),
        (STRING, 1.5, (), "type", "put it in quotes"),
        ({"x-kubernetes-int-or-string": True}, [SECRET], (), "type", "an integer or a string"),
        (listing(STRING), [None], (0,), "type", "not null"),
        ({**fields(a=STRING), "required": ["a"]}, {"a": None}, ("a",), "required", "missing"),
        (EMBEDDED, {"apiVersion": "v1", "data": 1}, ("kind",), "required", "missing"),
        (EMBEDDED, widget(1, metadata={"lables": {}}), ("metadata", "lables"), "unknown", "labels?"),
        ({**STRING, "enum": ["a", "b"]}, SECRET, (), "value", 'one of "a", "b"'),
        ({**STRING, "pattern": "^[a-z]+$"}, SECRET, (), "value", "^[a-z]+$"),
        ({**STRING, "maxLength": 1}, SECRET, (), "value", "at most 1 character"),
        ({**STRING, "format": "byte"}, SECRET, (), "value", "base64"),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 0, (), "value", "greater than 0"),
        ({"type": "integer", "multipleOf": 5}, 7, (), "value", "multiple of 5"),
        (PORTS, [{"port": 80}, {"port": 80, "protocol": "TCP"}], (1,), "duplicate", "port=80,protocol=TCP"),
        (listing(STRING, "set"), [SECRET, "a", SECRET], (2,), "duplicate", "item 0"),
        (EITHER, {}, (), "value", "a: required field is missing; or b"),
        (EITHER, {"a": SECRET, "b": SECRET}, (), "value", "choose among a, b"),
    ],
)
def test_a_problem_is_named_without_its_value(schema, value, path, code, words):
    (problem,) = validate(widget(value), widget_schema(schema))
    assert (problem.path, problem.code) == (("spec", *path), code)
    assert words in problem.message
    assert SECRET not in problem.message


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        pytest.param({**fields(a={**STRING, "default": ""}), "required": ["a"]}, {}, id="required with a default"),
        pytest.param({**fields(a={**STRING, "nullable": True}), "required": ["a"]}, {"a": None}, id="nullable"),
        pytest.param(fields(a=STRING), {"a": None}, id="null is dropped"),
        pytest.param({"type": "integer"}, 2.0, id="whole float"),
        pytest.param({"type": "number", "multipleOf": 0.1}, 0.3, id="rounding"),
        pytest.param({"type": "object", "additionalProperties": True}, {"a": 1}, id="any key"),
        pytest.param(PORTS, [{"port": 53}, {"port": 53, "protocol": "UDP"}], id="keys differ in part"),
        pytest.param({**STRING, "not": {"format": "ipv4"}}, "010.0.0.1", id="a doubt is not negated"),
    ],
)
def test_valid(schema, value):
    assert validate(widget(value), widget_schema(schema)) == []


def test_a_status_that_the_server_discards_is_not_held_to_its_rules():
    obj = widget("a", status={})
    assert validate(obj, widget_schema(STRING, subresources={"status": {}})) == []
    assert [problem.path for problem in validate(obj, widget_schema(STRING))] == [("status", "since")]


def test_unchecked_names_only_the_rules_that_apply():
    rule = {"x-kubernetes-validations": [{"rule": "self != 'x'", "message": "must not\n be x"}]}
    schema = fields(a={**STRING, **rule}, b={**STRING, **rule}, c={**STRING, "pattern": "(?=y)", "format": "uri"})
    assert unchecked(widget({"a": "x", "c": "y"}), widget_schema(schema)) == [
        (("spec", "a"), "the CEL rule: must not be x"),
        (("spec", "c"), "the pattern (?=y)"),
        (("spec", "c"), "the format uri"),
    ]


@pytest.mark.parametrize(
    ("bare", "full"),
    [
        ({}, {"retry": {"times": 0}}),
        ({"retry": {"times": False}}, {"retry": {"times": False}}),
        ({"retry": {"wait": "1s"}}, {"retry": {"wait": "1s", "times": 0}}),
        ({"ports": [{"port": 1}]}, {"ports": [{"port": 1, "protocol": "TCP"}], "retry": {"times": 0}}),
    ],
)
def test_defaults_go_on_and_come_off(bare, full):
    retry = {**fields(times={"default": 0}, wait=STRING), "default": {}}
    schema = widget_schema(fields(retry=retry, ports=PORTS))
    live = widget(full, status={"phase": "New"})
    before = copy.deepcopy((bare, live, schema))
    assert with_defaults(widget(bare), schema) == widget(full)
    assert without_defaults(live, schema) == widget(bare, status={"phase": "New"})
    assert (bare, live, schema) == before


def test_references_are_inlined_and_recursion_ends():
    def ref(name):
        return {"$ref": f"#/components/schemas/{name}"}

    kind = {"x-kubernetes-group-version-kind": [{"group": "g", "version": "v1", "kind": "Tree"}]}
    named = {
        "Tree": {**fields(root={"allOf": [ref("Node")], "description": "The top."}), **kind},
        "Node": fields(children=listing(ref("Node")), **{"$ref": STRING}),
    }
    document = {"components": {"schemas": named}}
    schema = schema_from_openapi(document, "g", "v1", "Tree")
    assert subschema(schema, ["root"])["description"] == "The top."
    assert subschema(schema, ["root", "$ref"]) == STRING
    assert validate({"root": {"children": [{"children": []}]}}, schema) == []
    assert "#/components" not in json.dumps(schema)
    assert "x-kubeplan" not in json.dumps(published(schema))
    assert schema_from_openapi(document, "g", "v2", "Tree") is None


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (("spec", "port"), {"type": "integer"}),
        (("spec", 3, "port"), {"type": "integer"}),
        (("metadata", "labels", "any"), STRING),
        (("spec", "host"), None),
        (("kind", 0), None),
        (("nothing", "more"), None),
    ],
)
def test_subschema(path, expected):
    assert subschema(widget_schema(PORTS), path) == expected
