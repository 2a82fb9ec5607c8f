"""Third-party imports, guarded in one place so that a missing one is reported and not raised."""

from __future__ import annotations

import importlib.util

MISSING: list[str] = []

# Importing `kubernetes` takes half a second, so it is loaded only for the credentials that need it.
if importlib.util.find_spec("kubernetes") is None:
    MISSING.append("kubernetes")
try:
    import yaml
except ImportError:
    yaml = None  # type: ignore[assignment]
    MISSING.append("PyYAML")
try:
    import jsonpatch
except ImportError:
    jsonpatch = None  # type: ignore[assignment]
    MISSING.append("jsonpatch")
try:
    import urllib3
except ImportError:
    urllib3 = None  # type: ignore[assignment]
    MISSING.append("urllib3")

__all__ = ["MISSING", "jsonpatch", "urllib3", "yaml"]
