"""The schema of `metadata`, which a CRD leaves to the server."""

from __future__ import annotations

from .marks import GO_TYPE, Schema

_PACKAGE = "io.k8s.apimachinery.pkg.apis.meta.v1."
_STRING: Schema = {"type": "string"}
_BOOLEAN: Schema = {"type": "boolean"}
_INTEGER: Schema = {"type": "integer", "format": "int64"}
_TIME: Schema = {"type": "string", "format": "date-time", GO_TYPE: _PACKAGE + "Time"}
_STRING_MAP: Schema = {"type": "object", "additionalProperties": _STRING}

_OWNER_REFERENCE: Schema = {
    GO_TYPE: _PACKAGE + "OwnerReference",
    "type": "object",
    "required": ["apiVersion", "kind", "name", "uid"],
    "properties": {
        **dict.fromkeys(("apiVersion", "kind", "name", "uid"), _STRING),
        **dict.fromkeys(("blockOwnerDeletion", "controller"), _BOOLEAN),
    },
}

_MANAGED_FIELDS_ENTRY: Schema = {
    GO_TYPE: _PACKAGE + "ManagedFieldsEntry",
    "type": "object",
    "properties": {
        **dict.fromkeys(("apiVersion", "fieldsType", "manager", "operation", "subresource"), _STRING),
        "fieldsV1": {"type": "object", GO_TYPE: _PACKAGE + "FieldsV1"},
        "time": _TIME,
    },
}

OBJECT_META: Schema = {
    GO_TYPE: _PACKAGE + "ObjectMeta",
    "type": "object",
    "properties": {
        **dict.fromkeys(("name", "generateName", "namespace", "resourceVersion", "selfLink", "uid"), _STRING),
        **dict.fromkeys(("labels", "annotations"), _STRING_MAP),
        **dict.fromkeys(("creationTimestamp", "deletionTimestamp"), _TIME),
        **dict.fromkeys(("generation", "deletionGracePeriodSeconds"), _INTEGER),
        "finalizers": {"type": "array", "items": _STRING, "x-kubernetes-list-type": "set"},
        "managedFields": {"type": "array", "items": _MANAGED_FIELDS_ENTRY, "x-kubernetes-list-type": "atomic"},
        "ownerReferences": {
            "type": "array",
            "items": _OWNER_REFERENCE,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["uid"],
        },
    },
}


def as_resource(schema: Schema) -> Schema:
    """The schema with the three fields that every resource has. A CRD may narrow only the two name fields."""
    declared = schema.get("properties") or {}
    narrowed = (declared.get("metadata") or {}).get("properties") or {}
    names = {key: {**_STRING, **narrowed[key]} for key in ("name", "generateName") if key in narrowed}
    metadata = {**OBJECT_META, "properties": {**OBJECT_META["properties"], **names}} if names else OBJECT_META
    return {**schema, "properties": {"apiVersion": _STRING, "kind": _STRING, **declared, "metadata": metadata}}
