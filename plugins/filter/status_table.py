"""The filter behind the playbook `status`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._fleet.table import status_table
from ..plugin_utils._ansible.plain import plain


def _status_table(results: Any, details: bool = False) -> list[str]:
    if not (isinstance(results, Mapping) and all(isinstance(result, Mapping) for result in results.values())):
        raise AnsibleFilterError("status_table takes a dict of cluster names, each with a result of deployed_info.")
    return status_table(plain(results), details)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"status_table": _status_table}
