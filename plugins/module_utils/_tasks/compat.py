"""For playbooks written for kubernetes.core: options in, result out."""

from __future__ import annotations

from .._core.values import Json
from .._report.peer_wording import with_peer_wording


def adapt_options(params: Json) -> Json:
    return params


def adapt_result(params: Json, result: Json) -> Json:
    # Only a playbook written for kubernetes.core sets these.
    if params["apply"] is not None or params["merge_type"] or params["diff_format"] == "objects":
        return with_peer_wording(result)
    return result
