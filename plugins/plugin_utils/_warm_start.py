"""As `_before_fork`, and starts the keeper. That pays where many tasks each make a few requests."""

from __future__ import annotations

import atexit
import os

from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE

from ._before_fork import WILL_FORK

# isort: split
from ..module_utils._wire.kept import KEEPER

if WILL_FORK and os.environ.get("KUBEPLAN_KEEP_CONNECTIONS", "").lower() not in BOOLEANS_FALSE:
    KEEPER.start()
    atexit.register(KEEPER.stop)
