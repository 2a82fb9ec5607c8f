"""The filters behind the playbooks `status` and `rollout`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._core.errors import KubeplanError
from ..module_utils._fleet.stages import stages_of
from ..module_utils._fleet.table import status_table
from ..plugin_utils._ansible.plain import plain


def _status_table(results: Any, details: bool = False) -> list[str]:
    if not (isinstance(results, Mapping) and all(isinstance(result, Mapping) for result in results.values())):
        raise AnsibleFilterError("status_table takes a dict of cluster names, each with a result of deployed_info.")
    return status_table(plain(results), details)


def _in_stages(hosts: Any, stages: Any, groups: Any, batch: Any = None) -> list[list[str]]:
    names = plain(stages) if isinstance(stages, list) else plain(stages or "").split(",")
    size = None if batch is None else int(batch) if str(batch).isdecimal() else 0
    try:
        return stages_of(plain(hosts), [str(name or "").strip() for name in names], plain(groups), size)
    except KubeplanError as error:
        raise AnsibleFilterError(str(error)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"status_table": _status_table, "in_stages": _in_stages}
