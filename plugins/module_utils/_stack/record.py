"""A stack's record: a ConfigMap that lists its units and carries its lock.

A unit is put on it before the unit's first write and taken off after its last, so a killed run loses none.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._apply.lock import Lock, LockObject, holder_of
from .._bundle.parent import CONFIG_MAPS
from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref, namespace_ref, ref_of
from .._core.values import Json, canonical, dig
from .._model.manifest import Manifest
from .._model.plan import Revision
from .._model.provenance import Provenance
from .._plan.context import Context
from .._plan.create import plan_create

LABEL = "kubeplan.core/stack-record"
RELEASE, BUNDLE = "release", "bundle"

_UNITS = "kubeplan.core/units"


class Identity(NamedTuple):
    """A release or a bundle, by where it is recorded. A unit can be renamed and stay the same one."""

    type: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.namespace}/{self.name}"


class Entry(NamedTuple):
    """All that it takes to remove a unit once its options are gone."""

    unit: str
    identity: Identity
    needs: tuple[str, ...]
    field_manager: str
    # A bundle whose unit names no namespace, so that each context has its own.
    from_context: bool = False


class OtherStacks(NamedTuple):
    # The stack that each of their units is in.
    of_unit: dict[Identity, str]
    # What is wrong with each record that does not tell.
    damaged: list[KubeplanError]


def record_ref(name: str, namespace: str) -> Ref:
    return Ref("", "ConfigMap", namespace, f"kubeplan-stack.{name}")


def entries_of(record: Json) -> list[Entry]:
    try:
        return [_entry(item) for item in json.loads(dig(record, "metadata", "annotations", _UNITS))]
    except (ValueError, TypeError, KeyError):
        raise KubeplanError(
            f"{ref_of(record)} records a stack, and its annotation {_UNITS} is damaged. Restore it, or delete the "
            "ConfigMap: the next run then records the units that it has, and knows of no others."
        ) from None


def _entry(item: Any) -> Entry:
    identity = Identity(*(str(item[key]) for key in Identity._fields))
    if identity.type not in (RELEASE, BUNDLE):
        raise ValueError(identity.type)
    needs = tuple(map(str, item["needs"]))
    return Entry(str(item["unit"]), identity, needs, str(item["field_manager"]), bool(item.get("from_context")))


def _text(entries: Collection[Entry]) -> str:
    return canonical([{**_without_identity(entry), **entry.identity._asdict()} for entry in sorted(entries)])


def _without_identity(entry: Entry) -> Json:
    return {key: value for key, value in entry._asdict().items() if key != "identity"}


class StackRecord:
    """Good for one plan."""

    def __init__(self, context: Context, name: str, namespace: str) -> None:
        self._cluster = context.cluster
        self._name = name
        self.ref = record_ref(name, namespace)
        self.title = f"{namespace}/{name}"
        self.seen = self._read(context)
        self.entries = {entry.identity: entry for entry in entries_of(self.seen)} if self.seen else {}

    def _read(self, context: Context) -> Json | None:
        try:
            found = context.cluster.get(CONFIG_MAPS, self.ref.namespace, self.ref.name)
        except ApiError as error:
            raise KubeplanError(
                f"{self.ref}, which records the stack, cannot be read: {error} Set namespace to one that this account "
                "may write to.",
                **error.details,
            ) from None
        if found and dig(found, "metadata", "labels", LABEL) != self._name:
            raise KubeplanError(f"{self.ref} exists and is not the record of this stack. Choose another name.")
        return found

    @property
    def is_locked(self) -> bool:
        return bool(holder_of(self.seen))

    def body(self, entries: Collection[Entry]) -> Json:
        metadata = {"name": self.ref.name, "namespace": self.ref.namespace, "labels": {LABEL: self._name}}
        return {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {**metadata, "annotations": {_UNITS: _text(entries)}},
        }

    def verify(self, context: Context, entries: Collection[Entry]) -> None:
        """Has the server check that a new record can be made."""
        if self.seen or not entries or context.is_pending(namespace_ref(self.ref.namespace)):
            return
        try:
            # An ApiError says that another run has just created it.
            with suppress(ApiError):
                plan_create(context, Manifest(CONFIG_MAPS, self.ref, self.body(entries)))
        except KubeplanError as error:
            remedy = "Choose another namespace or, if it is missing, set create_namespace: true."
            raise KubeplanError(f"The stack cannot be recorded: {error} {remedy}", **error.details) from None

    def revision(self, after: Mapping[Identity, Entry]) -> Revision | None:
        """What the plan says of the record itself, and what an approval covers of it."""
        if after == self.entries and (after or not self.seen):
            return None
        before = self.entries
        changes = {
            "adds": [entry.unit for key, entry in after.items() if key not in before],
            "updates": [entry.unit for key, entry in after.items() if before.get(key, entry) != entry],
            "drops": [entry.unit for key, entry in before.items() if key not in after],
        }
        told = " and ".join(f"{verb} {listed(units)}" for verb, units in changes.items() if units) or "goes"
        return Revision(f"Stack {self.title}: its record {told}", [self.title, _text(after.values())])

    def lock_object(self, coming: Mapping[Identity, Entry]) -> LockObject:
        return LockObject(f"the stack {self._name}", CONFIG_MAPS, self.body(coming.values()), self.seen)

    def widen(self, lock: Lock, coming: Mapping[Identity, Entry]) -> None:
        if (text := _text({**self.entries, **coming}.values())) != dig(lock.obj, "metadata", "annotations", _UNITS):
            lock.annotate({_UNITS: text})

    def closing(self, entries: Collection[Entry] | None, provenance: Provenance | None) -> Json | None:
        """The annotations to leave, or None if the record is to go. With None for `entries`, its list stays."""
        if entries is not None and not entries:
            return None
        return {**({_UNITS: _text(entries)} if entries else {}), **(provenance.annotations() if provenance else {})}

    def other_stacks(self, namespaces: Sequence[str]) -> OtherStacks:
        """An account that is confined looks in `namespaces`."""
        found = OtherStacks({}, [])
        for record in _records(self._cluster, [self.ref.namespace, *namespaces]):
            if (ref := ref_of(record)) != self.ref:
                title = f"{ref.namespace}/{record['metadata']['labels'][LABEL]}"
                try:
                    found.of_unit.update({entry.identity: title for entry in entries_of(record)})
                except KubeplanError as error:
                    found.damaged.append(error)
        return found


def _records(cluster: Cluster, namespaces: Sequence[str]) -> list[Json]:
    try:
        return list(cluster.list(CONFIG_MAPS, labels=LABEL))
    except ApiError as error:
        if not error.is_not_permitted:
            raise
    found: list[Json] = []
    for namespace in dict.fromkeys(namespaces):
        try:
            found += cluster.list(CONFIG_MAPS, namespace, labels=LABEL)
        except ApiError as error:
            if not error.is_not_permitted:
                raise
    return found
