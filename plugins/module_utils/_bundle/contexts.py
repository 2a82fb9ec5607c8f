"""Tells this run's members from another context's, among those that are recorded in `default`.

The first release kept every bundle without a `namespace` option there, whatever the context's namespace was.
"""

from __future__ import annotations

from collections.abc import Collection

from .._core.objects import NAMESPACE, Ref

DEFAULT = "default"


def of_other_contexts(
    members: set[Ref], declared: set[Ref], from_context: Collection[Ref], named: Collection[str], here: str
) -> set[Ref]:
    """The members that have left the input, and that a run from a context with another namespace may declare.

    `from_context` is what takes the context's namespace, `here`. `named` are the namespaces that earlier inputs named.
    """
    if here == DEFAULT and not from_context:
        return set()
    # A run that declares a Namespace has not taken it from its context. `default` is many a context's.
    own = {ref.namespace for ref in declared} | {ref.name for ref in members if ref.group_kind == NAMESPACE}
    own = (own - {DEFAULT} if from_context else own) | {"", *named}
    left = {ref for ref in members - declared if ref.namespace != here}
    twins = {ref._replace(namespace=here) for ref in left if ref.namespace} & set(from_context)
    # That run has then also declared what is in no namespace, or in one that the input names.
    return left if twins or any(ref.namespace not in own for ref in left) else set()
