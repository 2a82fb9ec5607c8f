import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._schema.wellformed import malformed_keyword
from support.samples import crd, fields

SPEC = ("spec", "versions", 0, "schema", "openAPIV3Schema", "properties", "spec")


@pytest.mark.parametrize(
    ("schema", "path", "expected"),
    [
        ({"required": "size"}, ("required",), "a list"),
        (fields(size={"maximum": "3"}), ("properties", "size", "maximum"), "a number"),
        ({"properties": {"size": "string"}}, ("properties", "size"), "a map"),
        ({"items": {"anyOf": [{"pattern": 5}]}}, ("items", "anyOf", 0, "pattern"), "a string"),
        ({"additionalProperties": {"enum": "a"}}, ("additionalProperties", "enum"), "a list"),
    ],
)
def test_a_keyword_of_the_wrong_type_is_found_at_any_depth(schema, path, expected):
    found, message = malformed_keyword(crd("example.com", schema))

    assert found == SPEC + path
    assert message.startswith(f"must be {expected}")


@pytest.mark.parametrize(
    "schema",
    [
        pytest.param({"additionalProperties": True}, id="a switch in place of a schema"),
        pytest.param(fields(type="string", required="boolean"), id="fields that are named like keywords"),
        pytest.param({"default": {"required": 1}, "pattern": None}, id="a default is no schema, and null no keyword"),
    ],
)
def test_what_only_looks_wrong_passes(schema):
    assert malformed_keyword(crd("example.com", schema)) is None
