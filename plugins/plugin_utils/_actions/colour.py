"""Colours a plan's text, which Ansible prints as it is."""

from __future__ import annotations

import re

from ansible import constants as C  # noqa: N812 - Ansible's convention
from ansible.utils.color import stringc

# An object, a field and a line of a text each have their own indent. A text's unchanged lines have two spaces more.
_SIGN = re.compile(r"(?: {4}){0,2}(-/\+|[-+~]|@@) ")


def coloured(text: str) -> str:
    colours = {
        "+": C.COLOR_DIFF_ADD,
        "-": C.COLOR_DIFF_REMOVE,
        "-/+": C.COLOR_DIFF_REMOVE,
        "~": C.COLOR_CHANGED,
        "@@": C.COLOR_DIFF_LINES,
    }
    signed = ((line, _SIGN.match(line)) for line in text.split("\n"))
    return "\n".join(stringc(line, colours[sign[1]]) if sign else line for line, sign in signed)
