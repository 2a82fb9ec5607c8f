"""Tells this run's members from another context's, among those that are recorded in `default`.

The first release kept every bundle without a `namespace` option there, whatever the context's namespace was.
"""

from __future__ import annotations

from collections.abc import Collection

from .._core.objects import NAMESPACE, Ref


def of_other_contexts(members: Collection[Ref], own_namespaces: set[str], context_namespace: str) -> set[Ref]:
    """The members that a run from a context with another namespace may have declared."""
    # A run that declares a Namespace has not taken it from its context.
    own = own_namespaces | {"", context_namespace} | {ref.name for ref in members if ref.group_kind == NAMESPACE}
    if all(ref.namespace in own for ref in members):
        return set()
    # That run has then also declared what is in no namespace, or in one that the input names.
    return {ref for ref in members if ref.namespace != context_namespace}
