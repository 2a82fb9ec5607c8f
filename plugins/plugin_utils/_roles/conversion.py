"""Converts a role's variable to its declared type. Unlike Ansible's validator, it never quotes what may be a secret."""

from __future__ import annotations

import base64
import ipaddress
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...module_utils._core.errors import did_you_mean
from ...module_utils._core.paths import printable, scalar_text
from ...module_utils._core.quantities import parse_quantity
from ...module_utils._core.values import Json

_TRUE, _FALSE = ("true", "yes", "on", "y", "t", "1"), ("false", "no", "off", "n", "f", "0")
_LABEL = "[a-z0-9]([a-z0-9-]*[a-z0-9])?"


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _is_quantity(text: str) -> bool:
    amount = parse_quantity(text)
    return amount is not None and amount >= 0


_FORMATS: dict[str, tuple[Callable[[str], object], str]] = {
    # 120 leaves room for the suffixes of the objects that are named after it.
    "name": (
        re.compile(rf"(?=.{{,120}}$){_LABEL}(\.{_LABEL})*").fullmatch,
        "is not a valid name. Use up to 120 lower-case letters, digits, - and dots.",
    ),
    "namespace": (
        re.compile(rf"(?=.{{,63}}$){_LABEL}").fullmatch,
        "holds {!r}, not a namespace. Use up to 63 lower-case letters, digits and -.",
    ),
    "quantity": (_is_quantity, "is {!r}. Give a quantity such as 10, 500m or 8Gi."),
    "address": (_is_address, "holds {!r}. Give IPv4 or IPv6 addresses, with no mask."),
    "duration": (re.compile(r"(\d+(\.\d+)?[hms])+").fullmatch, "is {!r}. Give a duration such as 2160h, 1h30m or 90d."),
    "host": (
        re.compile(r"(\*\.)?([\w-]{1,63}\.)*[\w-]{1,63}", re.ASCII).fullmatch,
        "holds {!r}. Give host names in ASCII, with no scheme or port, and * only as the whole first label.",
    ),
    "release": (
        re.compile(r"v?\d+\.\d+\.\d+(-[\w.]+)?", re.ASCII).fullmatch,
        "is {!r}. Give a whole release number, such as v1.21.1.",
    ),
    "pem": (re.compile("-----BEGIN ").search, "must be PEM text. Give the file's content, not its path."),
}


class Converter:
    """What is unset or wrong becomes its type's empty value, so a template can use every result."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    def convert(self, value: Any, option: Json, variable: str) -> Any:
        kind = option.get("type", "str")
        if kind == "raw" and not ("options" in option and isinstance(value, dict)):
            return value
        by_type = {"bool": self._flag, "int": self._number, "list": self._list, "dict": self._dict, "raw": self._dict}
        return by_type.get(kind, self._text)(value, option, variable)

    def _complain(self, variable: str, problem: str, empty: Any = "") -> Any:
        self.problems.append(printable(f"{variable} {problem}"))
        return empty

    def _text(self, value: Any, option: Json, variable: str) -> str:
        form, choices = option.get("format"), option.get("choices")
        if form == "secret" and isinstance(value, dict):
            # Up to 2.18, Ansible turns templated JSON text into a dict.
            return json.dumps(value, sort_keys=True)
        if isinstance(value, (dict, list)):
            return self._complain(variable, "must be text, not a list or a dict.")
        text = "" if value is None else scalar_text(value)
        if value is not None and not text.strip() and form in ("secret", "pem", "release"):
            self._complain(variable, "is empty. Give its value, or remove the key.")
        if not text:
            hint = f"Give {option['give']}." if "give" in option else option.get("description", "")
            return self._complain(variable, f"is required. {hint}".strip()) if option.get("required") else ""
        if choices and text not in choices:
            return self._complain(variable, f"must be one of {', '.join(choices)}.{did_you_mean(text, choices)}")
        if form == "ca_bundle":
            return self._ca_bundle(text, variable)
        if form == "duration" and re.fullmatch("[0-9]+d", text):
            # Go's notation has no days.
            return f"{int(text[:-1]) * 24}h"
        if form in _FORMATS and not _FORMATS[form][0](text):
            self._complain(variable, _FORMATS[form][1].format(text))
        return text

    def _ca_bundle(self, text: str, variable: str) -> str:
        """Base64, as Kubernetes wants it, from PEM text or from PEM that is base64 already."""
        try:
            pem = text.encode() if "-----" in text else base64.b64decode(text)
        except ValueError:
            pem = b""
        if b"BEGIN CERTIFICATE" not in pem or b"PRIVATE KEY" in pem:
            self._complain(variable, "must hold PEM certificates and no key. Give the file's content, not its path.")
        return base64.b64encode(pem).decode()

    def _flag(self, value: Any, _option: Json, variable: str) -> bool:
        word = scalar_text(value).lower()
        if value is not None and word not in _TRUE + _FALSE:
            self._complain(variable, "must be true or false.")
        return word in _TRUE

    def _number(self, value: Any, option: Json, variable: str) -> int:
        digits = self._text(value, option, variable) or "0"
        if not re.fullmatch("[0-9]+", digits):
            return self._complain(variable, "must be a whole number, not below 0.", 0)
        return int(digits)

    def _list(self, value: Any, option: Json, variable: str) -> list[Any]:
        if value is None:
            return []
        if option.get("elements") == "dict":
            if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
                return self._complain(variable, "must be a list of dicts.", [])
            return [self._dict(item, option, f"{variable}[{index}]") for index, item in enumerate(value)]
        if not isinstance(value, (dict, list)):
            value = [part.strip() for part in scalar_text(value).split(",") if part.strip()]
        if isinstance(value, dict) or any(isinstance(item, (dict, list)) or item in (None, "") for item in value):
            return self._complain(variable, "must be a list of texts, none of them empty.", [])
        return list(dict.fromkeys(self._text(item, option, variable) for item in value))

    def _dict(self, value: Any, option: Json, variable: str) -> Json:
        if isinstance(value, str) and "shorthand" in option:
            value = {option["shorthand"]: value}
        if not isinstance(value, dict):
            value = {} if value is None else self._complain(variable, "must be a dict.", {})
        if "options" in option:
            section = self._section(value, option["options"], variable)
            for problem in _broken_rules(section, option):
                self._complain(variable, problem)
            return section
        if option.get("format") == "quantities":
            return self._quantities(value, variable)
        if option.get("format") == "labels":
            return {key: self._text(item, {}, f"{variable}.{key}") for key, item in value.items() if item is not None}
        return value

    def _section(self, value: Json, options: Json, variable: str) -> Json:
        known = {_folded(key): name for name, option in options.items() for key in (name, *option.get("aliases", ()))}
        found: Json = {}
        for key, item in value.items():
            name = known.get(_folded(key))
            if name is None:
                self._complain(
                    variable, f"has no key {key}.{did_you_mean(key, options)} It takes {', '.join(options)}."
                )
            elif name in found:
                self._complain(variable, f"gives {name} twice, under two spellings. Remove one.")
            else:
                found[name] = item
        given = [name for name in options if found.get(name) is not None]
        section: Json = {"given": given, "variable": variable}
        for name, option in options.items():
            if name in given and f"{name}_ref" in given:
                self._complain(f"{variable}.{name}", f"and {name}_ref exclude each other. Remove one.")
            # A dict that is left out requires none of its keys.
            converter = self if name in given or "options" not in option else Converter()
            section[name] = converter.convert(found.get(name), option, f"{variable}.{name}")
        return section

    def _quantities(self, value: Json, variable: str) -> Json:
        """`requests: {cpu: 4}` stands for `requests.cpu: 4`."""
        found = {}
        for name, item in value.items():
            if isinstance(item, dict):
                inner = self._quantities(item, f"{variable}.{name}")
                found.update({f"{name}.{key}": amount for key, amount in inner.items()})
            elif item is not None:
                found[name] = self._text(item, {"format": "quantity", "required": True}, f"{variable}.{name}")
        return found


def _broken_rules(section: Json, option: Json) -> Iterator[str]:
    """The rules between a dict's keys, under the names that Ansible gives them. `x_ref` counts as `x`."""
    filled = {name: section[name] for name in section["given"]}
    has = {
        name.removesuffix("_ref")
        for name, value in filled.items()
        if (value["given"] if "options" in option["options"][name] and isinstance(value, dict) else value)
    }
    for names in option.get("mutually_exclusive", ()):
        if len(found := [name for name in names if name in has]) > 1:
            yield f"has {' and '.join(found)}, which exclude each other. Keep one."
    for names in option.get("required_one_of", ()):
        if not has.intersection(names):
            yield f"needs {' or '.join(names)}."
    for names in option.get("required_together", ()):
        if has.intersection(names) and not has.issuperset(names):
            yield f"needs {', '.join(names[:-1])} and {names[-1]} together, or none of them."
    for name, names in option.get("required_by", {}).items():
        if name in has and not has.issuperset(names):
            yield f"needs {' and '.join(names)} beside {name}."


def _folded(key: str) -> str:
    """Kubernetes' camelCase is understood too."""
    return key.replace("_", "").lower()
