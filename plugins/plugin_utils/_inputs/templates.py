"""Renders `template` on the controller, once."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from ansible.errors import AnsibleError
from jinja2 import TemplateError

from ...module_utils._core.errors import KubeplanError, did_you_mean
from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json, without
from ...module_utils._manifests.documents import SourceText
from ...module_utils._manifests.files import not_found
from ...module_utils._sources.texts import TracedText, is_blank, wholly_sensitive
from .._ansible.plain import plain
from .._ansible.private_api import render
from .files import is_vaulted, read_text, search_folders
from .task_secrets import TaskSecrets

_SETTINGS = (
    "newline_sequence",
    "trim_blocks",
    "lstrip_blocks",
    *(f"{part}_{end}_string" for part in ("block", "variable", "comment") for end in ("start", "end")),
)
_NEWLINES = {r"\n": "\n", r"\r": "\r", r"\r\n": "\r\n"}


def render_template(
    entry: Any,
    search_path: Sequence[str],
    loader: Any,
    templar: Any,
    variables: Mapping[str, Any],
    secrets: TaskSecrets | None = None,
) -> SourceText:
    """Without `secrets`, none is followed through it: the text must then not be shown."""
    settings = {"path": entry} if isinstance(entry, str) else entry
    if not (isinstance(settings, dict) and isinstance(settings.get("path"), str) and "\0" not in settings["path"]):
        raise KubeplanError("template must be a path, a dict with path, or a list of those.")
    folders = search_folders(search_path, "templates")
    candidates = (os.path.join(folder, os.path.expanduser(settings["path"])) for folder in folders)
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        raise not_found("template", settings["path"], folders)
    known = _file_variables(settings["path"], path)
    source, overrides = read_text(path, loader), _overrides(settings)

    def text_with(given: Mapping[str, Any]) -> str:
        scope = {"searchpath": [os.path.dirname(path), *folders], "available_variables": {**known, **given}}
        rendered = plain(render(templar, source, overrides, **scope))
        return rendered if isinstance(rendered, str) else "" if rendered is None else json.dumps(rendered)

    try:
        text = text_with(variables)
    except (AnsibleError, TemplateError) as error:
        raise KubeplanError(f"{printable(path)}: {error.message}") from None
    # A condition or a loop may leave nothing on purpose. Without one, it is an empty variable or a damaged file.
    on_purpose = is_blank(text) and re.search(r"\bend(if|for)\b", source)
    made = TracedText(f"{path} (rendered)", "# renders nothing" if on_purpose else text)
    if is_vaulted(path):
        return wholly_sensitive(made)
    made.traces = secrets.in_template(source, text, text_with) if secrets else []
    return made


def _file_variables(name: str, path: str) -> Json:
    """What Ansible's template module tells a template about itself."""
    facts = os.stat(path)
    return {
        "ansible_managed": "Ansible managed",
        "template_host": os.uname().nodename,
        "template_uid": facts.st_uid,
        "template_path": name,
        "template_fullpath": os.path.abspath(path),
        "template_mtime": datetime.fromtimestamp(facts.st_mtime).astimezone(),
        "template_run_date": datetime.now().astimezone(),
    }


def _overrides(settings: Json) -> Json:
    overrides = {name: value for name, value in without(settings, "path").items() if value is not None}
    for name, value in overrides.items():
        if name not in _SETTINGS:
            raise KubeplanError(printable(f"template: unknown setting {name}.{did_you_mean(name, _SETTINGS)}"))
        if name.endswith("_blocks"):
            overrides[name] = str(value).lower() in ("true", "yes", "on", "1")
        elif name == "newline_sequence":
            overrides[name] = _NEWLINES.get(value, value)
            if overrides[name] not in _NEWLINES.values():
                raise KubeplanError(r"template: newline_sequence must be \n, \r or \r\n.")
    return overrides
