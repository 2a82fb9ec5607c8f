"""From version 2.22, Ansible masks each secret that it has seen in all that it hands to a callback.

It does so wherever the text occurs, so a vaulted address, name or digit spoils the plan's server, names and ids, and
no run could be held to a report of that. Such a plan reaches the report by a file, with only its values masked.
"""

from __future__ import annotations

import json
import re
from typing import Any

from ...module_utils._core.sensitive import MASK
from ...module_utils._core.values import Json, without
from ...module_utils._report.hiding import with_messages_scrubbed

try:
    from ansible.module_utils.secrets import mask_secrets
except ImportError:
    mask_secrets = None

_PLACEHOLDER = "$REDACTED$"


def would_be_redacted(plan: Json) -> bool:
    return mask_secrets is not None and _masked(text := json.dumps(plan, ensure_ascii=False)) != text


def may_have_been(original: str, redacted: str) -> bool:
    return bool(re.fullmatch(".+".join(map(re.escape, redacted.split(_PLACEHOLDER))), original))


def with_values_redacted(plan: Json) -> Json:
    """Ansible also knows secrets that no task's input shows, such as those of a lookup in an earlier task."""
    if mask_secrets is None:
        return plan
    return with_messages_scrubbed({**plan, "objects": list(map(_entry, plan["objects"]))}, _masked)


def _entry(entry: Json) -> Json:
    changes = [{**each, "before": _value(each["before"]), "after": _value(each["after"])} for each in entry["changes"]]
    # That id covers the values that the plan shows.
    return entry if changes == entry["changes"] else {**without(entry, "live_id"), "changes": changes}


def _value(value: Any) -> Any:
    if isinstance(value, str):
        return _masked(value) if value != MASK else value
    return value if value is None or isinstance(value, bool) or _masked(text := json.dumps(value)) == text else MASK


def _masked(text: str) -> str:
    return str(mask_secrets(text, mask_placeholder=MASK))
