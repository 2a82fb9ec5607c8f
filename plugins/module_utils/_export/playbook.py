"""The playbooks that manage an export."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from .layout import MANIFESTS, PLAYBOOK, safe_name
from .yaml_text import to_yaml

_HEAD = """\
---
# Preview:  ansible-playbook site.yml --check --diff
# Apply:    ansible-playbook site.yml
- name: Manage the exported Kubernetes objects
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    # With true, the objects become ours, and what is added to them by hand is removed.
    kubeplan_adopt: false
"""
_TASK = f"""\
  tasks:
    - name: Apply the manifests
      kubeplan.core.k8s_managed:
        src: "{{{{ playbook_dir }}}}/{MANIFESTS}"
        adopt: "{{{{ kubeplan_adopt }}}}"
"""
_KEEP_OWNERS = """\
        # The manifests name no owners, since an owner has another uid on each cluster.
        ignore_fields: [metadata.ownerReferences]
"""


def site_playbook(context: str | None, has_manifests: bool, has_owners: bool) -> str:
    """A named context is pinned, so that the playbook cannot reach another cluster by accident."""
    if not has_manifests:
        return f"{_HEAD}  tasks: []\n"
    task = _TASK + _KEEP_OWNERS if has_owners else _TASK
    if context is None:
        return _HEAD + task
    tag = "!unsafe " if re.search(r"\{[{%#]", context) else ""
    variable = to_yaml({"kubeplan_context": context}).removeprefix("---\n").replace(": ", f": {tag}", 1)
    return f'{_HEAD}{textwrap.indent(variable, "    ")}{task}        context: "{{{{ kubeplan_context }}}}"\n'


def fleet_playbook(contexts: Sequence[str]) -> str:
    folders = [safe_name(context) for context in contexts]
    return "---\n" + "\n".join(
        f"- name: Manage {folder}\n  import_playbook: {folder}/{PLAYBOOK}\n" for folder in folders
    )
