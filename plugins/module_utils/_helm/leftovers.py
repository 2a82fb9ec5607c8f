"""The objects that are still a release's, though no revision in effect has them: what the gate spared, for one.

Helm forgets these. We list them in a Secret beside the records, so that a later run can still delete them.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable

from .._core.errors import KubeplanError
from .._core.objects import ref_of
from .._core.values import Json, canonical, dig
from .._manifests.documents import Document, Origin

OWNER = "kubeplan-leftovers"


def leftovers_name(release: str) -> str:
    return f"kubeplan.leftovers.{release}"


def as_leftovers(namespace: str, release: str, documents: Iterable[Document]) -> Json | None:
    """The Secret, or None if there is nothing to list. It holds names and nothing else."""
    rows = {canonical(_row(document)) for document in documents}
    if not rows:
        return None
    metadata = {"name": leftovers_name(release), "namespace": namespace, "labels": {"owner": OWNER, "name": release}}
    data = {"objects": base64.b64encode(f"[{','.join(sorted(rows))}]".encode()).decode()}
    return {"apiVersion": "v1", "kind": "Secret", "type": "kubeplan.core/leftovers", "metadata": metadata, "data": data}


def _row(document: Document) -> list[str]:
    body = document.body
    facts = [
        body.get("apiVersion"),
        body.get("kind"),
        dig(body, "metadata", "namespace"),
        dig(body, "metadata", "name"),
    ]
    return [*(str(fact or "") for fact in facts), document.origin.name]


def listed_in(secret: Json | None) -> list[Document]:
    if not secret:
        return []
    try:
        rows = [list(map(str, row)) for row in json.loads(base64.b64decode(dig(secret, "data", "objects")))]
        return [
            Document(
                {"apiVersion": api, "kind": kind, "metadata": {"namespace": space, "name": name}}, Origin(template)
            )
            for api, kind, space, name, template in rows
        ]
    except (ValueError, TypeError):
        raise KubeplanError(f"{ref_of(secret)} holds no list that can be read. Delete it.") from None
