"""Writes each task's result, as every other callback gets it, to the file that TEST_RECORD names."""

from __future__ import annotations

import json
import os
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"

    def v2_runner_on_ok(self, result: Any) -> None:
        self._write(result, failed=False)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._write(result, failed=True)

    def _write(self, event: Any, failed: bool) -> None:
        # ansible-core 2.19 made these public, and deprecates the private names.
        task, host, result = (getattr(event, n if hasattr(event, n) else f"_{n}") for n in ("task", "host", "result"))
        with open(os.environ["TEST_RECORD"], "a", encoding="utf-8") as file:
            print(json.dumps([task.name, host.name, {**result, "failed": failed}], default=str), file=file)
