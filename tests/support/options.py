"""The engine's options, from the names of their fields alone."""

from __future__ import annotations

from dataclasses import fields, is_dataclass, replace
from typing import Any

from ansible_collections.kubeplan.core.plugins.module_utils._model.options import DesiredState, Options


def options_of(state: str = "present", check_mode: bool = False, **given: Any) -> Options:
    subjects = {}
    for name, subject in vars(Options()).items():
        if is_dataclass(subject):
            subjects[name] = replace(subject, **{f.name: given.pop(f.name) for f in fields(subject) if f.name in given})
    assert not given, f"no such options: {given}"
    return Options(DesiredState(state), check_mode, **subjects)
