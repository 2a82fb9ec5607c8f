"""A step after which someone may do what they could not before."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..._core.errors import listed
from ..._core.values import Json, canonical, dig, maps_at
from ..._model.step import Step
from ..findings import Finding, map_at, sides, text_at, texts_at


class _Grant(NamedTuple):
    # None for a URL that is no resource.
    group: str | None
    resource: str
    # None for every name: a "*" in resourceNames is no wildcard.
    name: str | None
    verb: str


def check(step: Step) -> Iterator[Finding]:
    if step.ref.group != "rbac.authorization.k8s.io":
        return
    before, after = sides(step)
    if step.ref.kind.endswith("Binding"):
        yield from _of_binding(before, after, step.ref.namespace)
        return
    yield from _of_aggregation(before, after)
    # A controller fills in the rules of an aggregating role.
    if not after.get("aggregationRule"):
        yield from _of_rules(before, after)


def _of_binding(before: Json, after: Json, namespace: str) -> Iterator[Finding]:
    old_role, role = (f"{text_at(s, 'roleRef', 'kind')} {text_at(s, 'roleRef', 'name')}" for s in (before, after))
    bound = set(_subjects(before, namespace) if role == old_role else ())
    if added := [subject for subject in _subjects(after, namespace) if subject not in bound]:
        yield Finding(("subjects",), "binds a role", f"{role} to {listed(added)}")


def _subjects(binding: Json, namespace: str) -> Iterator[str]:
    for subject in maps_at(binding, "subjects"):
        prefix = f"{subject.get('namespace') or namespace}/" if subject.get("kind") == "ServiceAccount" else ""
        yield f"{subject.get('kind')} {prefix}{subject.get('name')}"


def _of_aggregation(before: Json, after: Json) -> Iterator[Finding]:
    old, new = (
        set(map(canonical, maps_at(side, "aggregationRule", "clusterRoleSelectors"))) for side in (before, after)
    )
    if new - old:
        yield Finding(("aggregationRule",), "takes in the rules of more roles")
    for label, value in map_at(after, "metadata", "labels").items() if after.get("kind") == "ClusterRole" else ():
        if "aggregate-to-" in label and value == "true" and dig(before, "metadata", "labels", label) != value:
            yield Finding(("metadata", "labels", label), f"adds its rules to {label.rpartition('aggregate-to-')[2]}")


def _of_rules(before: Json, after: Json) -> Iterator[Finding]:
    held = set(_grants(before))
    verbs: dict[str, list[str]] = defaultdict(list)
    for grant in dict.fromkeys(_grants(after)):
        if held.isdisjoint(_covering(grant)):
            resource = f"{grant.resource}.{grant.group}" if grant.group else grant.resource
            verbs[f"{resource} named {grant.name}" if grant.name else resource].append(grant.verb)
    resources: dict[str, list[str]] = defaultdict(list)
    for resource, allowed in verbs.items():
        resources[", ".join(allowed)].append(resource)
    # Wildcards and Secrets lead, since a long list is cut.
    phrases = (f"{allowed} on {listed(sorted(names, key=_is_plain), 3)}" for allowed, names in resources.items())
    if resources:
        yield Finding(("rules",), "grants more", listed(sorted(phrases, key=_is_plain), 3, "; "))


def _is_plain(text: str) -> bool:
    return not any(word in text for word in ("*", "secrets", "escalate", "impersonate", "bind", "exec"))


def _grants(role: Json) -> Iterator[_Grant]:
    for rule in maps_at(role, "rules"):
        verbs = texts_at(rule, "verbs")
        names: list[str | None] = [*texts_at(rule, "resourceNames")] or [None]
        for parts in product(texts_at(rule, "apiGroups"), texts_at(rule, "resources"), names, verbs):
            yield _Grant(*parts)
        for url, verb in product(texts_at(rule, "nonResourceURLs"), verbs):
            yield _Grant(None, url, None, verb)


def _covering(grant: _Grant) -> Iterator[tuple[str | None, ...]]:
    """Every grant that includes this one."""
    group, resource, name, verb = grant
    if group is None:
        urls = [resource, *(f"{resource[:end]}*" for end in range(len(resource) + 1))]
        return product([None], urls, [None], (verb, "*"))
    return product((group, "*"), (resource, "*", f"*/{resource.partition('/')[2]}"), (name, None), (verb, "*"))
