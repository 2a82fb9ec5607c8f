"""Reads a role's variables and gathers what is wrong with them. A complaint names the variable, never a secret."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...module_utils._core.errors import did_you_mean
from ...module_utils._core.paths import printable, scalar_text
from ...module_utils._core.values import Json

_LABEL = "[a-z0-9]([a-z0-9-]*[a-z0-9])?"
# Leaves room for the suffixes of the objects that are named after it.
_LONGEST_NAME = 120
_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "y", "t", "1"), True),
    **dict.fromkeys(("false", "no", "off", "n", "f", "0"), False),
}


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Variables:
    """A role's variables without their prefix, or the keys of one of them. Null counts as unset."""

    def __init__(self, values: Json, prefix: str, findings: Findings) -> None:
        self.values = {key: value for key, value in values.items() if value is not None}
        self.prefix = prefix
        self.findings = findings

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def complain(self, key: str, problem: str) -> None:
        self.findings.problems.append(printable(f"{(self.prefix + key).rstrip('.')} {problem}"))

    def warn(self, key: str, warning: str) -> None:
        self.findings.warnings.append(printable(f"{(self.prefix + key).rstrip('.')} {warning}"))

    def text(self, key: str, needed: str = "", choices: Sequence[str] = ()) -> str:
        """`needed` makes it required, and says what to give."""
        value = self.values.get(key, "")
        if isinstance(value, (dict, list)):
            self.complain(key, "must be text, not a list or a dict.")
            return ""
        text = scalar_text(value)
        if needed and not text:
            self.complain(key, f"is required. Give {needed}.")
        elif text and choices and text not in choices:
            self.complain(key, f"must be one of {', '.join(choices)}.{did_you_mean(text, choices)}")
            return ""
        return text

    def name(self, key: str, needed: str = "") -> str:
        name = self.text(key, needed)
        if name and not (re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name) and len(name) <= _LONGEST_NAME):
            self.complain(
                key, f"is not a valid name. Use up to {_LONGEST_NAME} lower-case letters, digits, - and dots."
            )
        return name

    def namespace(self, key: str, needed: str = "") -> str:
        return self._checked_namespace(key, self.text(key, needed))

    def namespaces(self, key: str) -> list[str]:
        return [self._checked_namespace(key, name) for name in self.texts(key)]

    def flag(self, key: str) -> bool:
        word = scalar_text(self.values.get(key, False)).lower()
        if word not in _TRUTH:
            self.complain(key, "must be true or false.")
        return _TRUTH.get(word, False)

    def number(self, key: str) -> int | None:
        digits = self.text(key)
        if re.fullmatch(r"[0-9]+", digits):
            return int(digits)
        if digits:
            self.complain(key, "must be a whole number, not below 0.")
        return None

    def texts(self, key: str) -> list[str]:
        """A list without repeats. Text is split at commas, as Ansible does."""
        value = self.values.get(key, [])
        if not isinstance(value, (dict, list)):
            value = [part.strip() for part in scalar_text(value).split(",") if part.strip()]
        if isinstance(value, dict) or any(isinstance(item, (dict, list)) or item in (None, "") for item in value):
            self.complain(key, "must be a list of texts, none of them empty.")
            return []
        return list(dict.fromkeys(map(scalar_text, value)))

    def mapping(self, key: str) -> Json:
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.complain(key, "must be a dict.")
            return {}
        return value

    def mappings(self, key: str) -> list[Json]:
        value = self.values.get(key, [])
        if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
            self.complain(key, "must be a list of dicts.")
            return []
        return value

    def labels(self, key: str) -> dict[str, str]:
        """Labels and annotations hold only text, which YAML's numbers and booleans are not."""
        entries = Variables(self.mapping(key), f"{self.prefix}{key}.", self.findings)
        return {name: entries.text(name) for name in entries.values}

    def section(self, key: str, keys: str) -> Variables:
        return self.nested(key, self.mapping(key), keys)

    def nested(self, label: str, values: Json, keys: str) -> Variables:
        """`keys` lists what `values` may hold, with synonyms after a `|`. Kubernetes' camelCase is understood too."""
        spellings = [entry.split("|") for entry in keys.split()]
        known = {_folded(spelling): entry[0] for entry in spellings for spelling in entry}
        names = [entry[0] for entry in spellings]
        found: Json = {}
        for key, value in values.items():
            name = known.get(_folded(key))
            if name is None:
                self.complain(label, f"has no key {key}.{did_you_mean(key, names)} It takes {', '.join(names)}.")
            elif name in found:
                self.complain(label, f"gives {name} twice, under two spellings. Remove one.")
            else:
                found[name] = value
        return Variables(found, f"{self.prefix}{label}.", self.findings)

    def _checked_namespace(self, key: str, name: str) -> str:
        if name and not (re.fullmatch(_LABEL, name) and len(name) <= 63):
            self.complain(key, f"holds {name!r}, not a namespace. Use up to 63 lower-case letters, digits and -.")
        return name


def _folded(key: str) -> str:
    return key.replace("_", "").lower()
