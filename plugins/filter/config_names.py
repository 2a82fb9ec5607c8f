# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The filter k8s_config_resource_name, which is documented in the YAML file of its name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._core.values import dig
from ..module_utils._manifests.cleaning import name_hash
from ..plugin_utils._ansible.plain import plain


def k8s_config_resource_name(manifest: Any) -> str:
    body = plain(manifest)
    if dig(body, "kind") not in ("ConfigMap", "Secret") or not dig(body, "metadata", "name"):
        raise AnsibleFilterError("k8s_config_resource_name takes a ConfigMap or a Secret that has metadata.name.")
    return f"{body['metadata']['name']}-{name_hash(body)}"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"k8s_config_resource_name": k8s_config_resource_name}
