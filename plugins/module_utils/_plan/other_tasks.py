"""Whether another task of the run declares an object."""

from __future__ import annotations

from .._cluster.resources import Resource
from .._core.objects import Ref
from .._core.values import dig
from .._ownership.marks import RELEASE_PATHS
from .context import Context

# Stands among what later tasks declare when the rest of the run could not be read.
ANYTHING = ("*", "*", "*")
# These stand in place of a kind, for a release or a bundle that a later task manages.
A_RELEASE, A_BUNDLE = "a release", "a bundle"


def is_declared_earlier(context: Context, ref: Ref) -> bool:
    """A release's own earlier revision does not count, and another release has put its name on what it took."""
    ownership = context.options.ownership
    declarations = context.earlier.declarations(ref, ownership.field_manager)
    return any(not (ownership.helm_release and dig(fields, *RELEASE_PATHS[0])) for fields in declarations)


def is_declared_later(context: Context, resource: Resource, ref: Ref) -> bool:
    """Later tasks' input is not resolved, so a kind may have any of its names, and the namespace may be left out."""
    later = context.declared_later()
    names = (resource.kind.lower(), resource.plural, f"{resource.plural}.{resource.group}", *resource.short_names)
    if not resource.namespaced:
        return any(name == ref.name and kind in names for kind, _namespace, name in later)
    namespaces = (ref.namespace, "") if ref.namespace == context.cluster.settings.namespace else (ref.namespace,)
    return any((kind, namespace, ref.name) in later for kind in names for namespace in namespaces)
