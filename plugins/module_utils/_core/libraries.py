"""Third-party imports, guarded in one place so that a missing one is reported and not raised."""

from __future__ import annotations

import importlib.util

# These two are slow to import, and are loaded where they are needed.
MISSING = [name for name in ("kubernetes", "urllib3") if importlib.util.find_spec(name) is None]
try:
    import yaml
except ImportError:
    yaml = None  # type: ignore[assignment]
    MISSING.append("PyYAML")
try:
    import jsonpatch
except ImportError:
    # Only a JSON patch needs it, and many hosts that ran kubernetes.core lack it.
    jsonpatch = None  # type: ignore[assignment]

__all__ = ["MISSING", "jsonpatch", "yaml"]
