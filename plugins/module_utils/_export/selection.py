"""Which kinds and namespaces an export covers."""

from __future__ import annotations

from dataclasses import dataclass

from .._cluster.discovery import Discovery
from .._cluster.resources import Resource, is_path_segment
from .._core.errors import KubeplanError
from .._core.objects import NAMESPACE, SECRET, Ref
from .._core.paths import quote
from .._core.selectors import label_filter
from .skips import RUNTIME_KINDS

GroupKind = tuple[str, str]


@dataclass(frozen=True)
class Selection:
    """An empty `namespaces` or `kinds` means all."""

    namespaces: tuple[str, ...] = ()
    exclude_namespaces: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    exclude_kinds: tuple[str, ...] = ()
    label_selectors: tuple[str, ...] = ()
    hand_managers: tuple[str, ...] = ()
    include_secrets: bool = False

    def __post_init__(self) -> None:
        label_filter(self.label_selectors)
        for name in self.namespaces:
            if not is_path_segment(name):
                raise KubeplanError(f"namespaces: {quote(name)} is not a name of a Namespace.")

    def covers(self, ref: Ref) -> bool:
        """Whether the object's place is in the selection. Its kind and labels are judged elsewhere."""
        namespace = ref.name if ref.group_kind == NAMESPACE else ref.namespace
        if namespace in self.exclude_namespaces:
            return False
        return not namespace or not self.namespaces or namespace in self.namespaces


@dataclass
class Kinds:
    """`passed_over` gives the reason for each kind that the user may miss."""

    wanted: list[Resource]
    excluded: set[GroupKind]
    passed_over: dict[str, str]


def choose_kinds(discovery: Discovery, selection: Selection) -> Kinds:
    # What cannot be created (metrics, say) could not be applied again.
    served = [resource for resource in discovery.preferred() if {"list", "create"} <= set(resource.verbs)]
    excluded = {_named(discovery, "exclude_kinds", word).group_kind for word in selection.exclude_kinds}
    named = {resource.group_kind: resource for resource in (_named(discovery, "kinds", w) for w in selection.kinds)}
    kinds = Kinds([], excluded, {})
    for resource in named.values() or served:
        if not {"list", "create"} <= set(resource.verbs):
            raise KubeplanError(
                f"kinds: {resource.kind} objects cannot be both listed and created. Leave the kind out."
            )
        is_cluster_wide = not resource.namespaced and resource.group_kind != NAMESPACE
        if resource.group_kind in excluded or (selection.namespaces and is_cluster_wide and not named):
            continue
        if resource.group_kind == SECRET and not selection.include_secrets:
            kinds.passed_over[resource.kind] = "include_secrets is off"
        elif resource.group_kind in RUNTIME_KINDS and not named:
            kinds.passed_over[resource.kind] = "a record of what is running"
        else:
            kinds.wanted.append(resource)
    return kinds


def _named(discovery: Discovery, option: str, word: str) -> Resource:
    """A kind, plural or short name, with its group after a dot or its API version before a slash."""
    api_version, _slash, kind = word.rpartition("/")
    try:
        return discovery.resolve(kind, api_version or None)
    except KubeplanError as error:
        message = str(error).replace("Set api_version to", "Write API_VERSION/KIND, with")
        raise KubeplanError(
            f"{option}: {message.replace(', or add its CustomResourceDefinition to the input', '')}"
        ) from None
