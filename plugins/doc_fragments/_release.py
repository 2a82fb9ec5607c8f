# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that helm_managed and helm_info share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    aliases: [kubeconfig_path]
  context:
    aliases: [kube_context]
  release_name:
    description: The release's name.
    type: str
    required: true
    aliases: [name]
  release_namespace:
    description: The namespace that holds the release's records, and those of its objects that name no other.
    type: str
    required: true
    aliases: [namespace]
  sensitive_values:
    description:
      - Paths of more values to treat as secret, such as C(licence.code) or C(users[*].pin).
      - Without this, a value is secret if it came encrypted, ends up in a Secret, or has a name such as C(password).
    type: list
    elements: str
  reveal_secrets:
    description: Return secret values in RV(status), and in the chart's notes, in place of C((sensitive\)).
    type: bool
    default: false
"""
