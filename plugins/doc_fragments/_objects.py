# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that k8s_managed and k8s_info share, apart from the connection."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  api_version:
    description:
      - The API version, such as C(apps/v1). A manifest's own C(apiVersion) wins.
      - Without it, a built-in kind is preferred, and a custom kind that two groups serve is an error.
    type: str
    aliases: [api, version]
  hidden_fields:
    description:
      - Paths to leave out of the returned objects, such as C(metadata.managedFields).
      - A plan still names their changes, with the values masked.
        To keep a value out of errors too, use O(sensitive_fields).
    type: list
    elements: str
  sensitive_fields:
    description:
      - Paths whose values are masked like a Secret's data, such as C(spec.containers[*].env[name=TOKEN].value).
    type: list
    elements: str
  wait:
    description:
      - Whether to wait until the objects are ready, or until deleted ones are gone.
      - Readiness follows the kstatus conventions for any kind, and a Job is ready when it has completed.
        What cannot become ready by itself, such as a paused Deployment or a suspended Job, counts as ready.
      - A failed Job or Pod, an exceeded progress deadline or a C(Stalled) condition ends the wait at once.
    type: bool
    default: false
  wait_timeout:
    description: Seconds to wait, for all objects together.
    type: int
    default: 120
  wait_sleep:
    description: Seconds between reads where a watch cannot be used, as with an account that may only get.
    type: int
    default: 5
  wait_condition:
    description: With O(wait=true), a condition to wait for in place of readiness.
    type: dict
    suboptions:
      type:
        description: The condition's type. Without it, O(wait_condition) is ignored.
        type: str
      status:
        description: The status that it must have.
        type: str
        choices: ["True", "False", "Unknown"]
        default: "True"
      reason:
        description: The reason that it must have.
        type: str
"""
