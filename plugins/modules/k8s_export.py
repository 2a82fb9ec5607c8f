#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_export
short_description: Write a live cluster's objects as manifests, with a playbook that manages them
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Reads every kind that the cluster serves and writes one clean manifest for each object under O(dest),
    without status, server defaults, assigned addresses or the fields of controllers.
  - Also writes C(site.yml), which plans no change on this cluster and rebuilds the objects on an empty one.
  - Objects that a controller made or that every cluster has are skipped. It never writes to the cluster.
  - Running it again brings the files up to date, and removes its own files of objects that are gone.
extends_documentation_fragment:
  - kubeplan.core._connection
attributes:
  check_mode:
    description: Reads the cluster and says which files would change.
    support: full
  diff_mode:
    description: Lists the files that are new, updated or removed. It never shows their content.
    support: full
options:
  dest:
    description:
      - The folder to write to, on the host that runs the task. It is created if need be.
      - On a local task, a relative path starts at the playbook's folder.
    type: path
    required: true
  namespaces:
    description:
      - Export only these Namespaces and what is in them. Without it, the whole cluster is exported.
      - Other cluster-wide objects are then left out, except the CRDs of exported custom resources
        and the kinds that O(kinds) names.
    type: list
    elements: str
  exclude_namespaces:
    description: Namespaces to leave out, with all that is in them.
    type: list
    elements: str
  kinds:
    description:
      - Export only these kinds, and the CRDs of the custom ones.
      - Each is a kind, a plural or a short name, such as V(Deployment), V(cm), V(certificates.cert-manager.io)
        or V(apps/v1/Deployment).
    type: list
    elements: str
  exclude_kinds:
    description: Kinds to leave out, written as in O(kinds).
    type: list
    elements: str
  label_selectors:
    description: Selectors such as C(app=web). An object must match all of them; the CRD that it needs does not have to.
    type: list
    elements: str
  hand_managers:
    description:
      - More names of field managers that count as a person, or globs for them, such as that of an in-house portal.
        What an unknown manager added to someone else's object is otherwise left out. See RV(omitted_fields).
    type: list
    elements: str
  include_secrets:
    description:
      - Whether to export Secrets. Their files have mode 0600 and are B(not encrypted).
      - Without it, Secrets are not even read.
    type: bool
    default: false
  contexts:
    description:
      - Kubeconfig contexts to export in place of O(context), each into a folder of its own under O(dest).
      - The C(site.yml) in O(dest) then runs the playbooks of all of them.
    type: list
    elements: str
  force:
    description:
      - Also overwrite a file that the export did not write, a file that was edited, and one that was encrypted.
        By default these are left alone, with a warning.
    type: bool
    default: false
notes:
  - The file C(.kubeplan-export.json) in O(dest) lists what the export wrote. Keep it with the manifests.
  - A kind that the account may not list is a warning, not a failure. See RV(unreadable).
seealso:
  - module: kubeplan.core.k8s_managed
"""

EXAMPLES = r"""
- name: Export one application
  kubeplan.core.k8s_export:
    dest: shop
    namespaces: [shop]

- name: Export the RBAC of two clusters
  kubeplan.core.k8s_export:
    dest: clusters
    contexts: [staging, production]
    kinds: [Role, RoleBinding, ClusterRole, ClusterRoleBinding]
"""

RETURN = r"""
files:
  description: The absolute paths of this export's manifests and playbooks, changed or not.
  returned: success
  type: list
  elements: str
  sample: [/srv/shop/manifests/namespaces/shop/deployments/web.yaml, /srv/shop/site.yml]
removed:
  description: The files that were removed because their objects are gone.
  returned: success
  type: list
  elements: str
skipped_objects:
  description:
    - What was left out on purpose, by C(kind) and C(reason), with a C(count) and the first 100 C(names).
    - A kind that was not read at all has neither. With O(contexts), each entry has its C(context).
  returned: success
  type: list
  elements: dict
  sample: [{kind: ReplicaSet, reason: owned by a Deployment, count: 1, names: [shop/web-5d4f8]}]
unreadable:
  description: What could not be read, each with C(api_version), C(kind), C(namespace) and the server's C(reason).
  returned: success
  type: list
  elements: dict
omitted_fields:
  description: The owner references, and the fields of controllers outside Kubernetes itself, that were left out.
  returned: success
  type: list
  elements: dict
  sample: [{object: ServiceAccount shop/web, path: metadata.labels.audited, set_by: policy-agent}]
helm_releases:
  description:
    - The Helm releases that were seen, each with C(name), C(namespace) and the number of exported C(objects).
    - To keep one a release, manage it with M(kubeplan.core.helm_managed) and delete the files of its objects.
  returned: success
  type: list
  elements: dict
  sample: [{name: grafana, namespace: monitoring, objects: 9}]
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.export import EXPORT_SPEC, export


def main() -> None:
    run_as_module(QuietModule(argument_spec=EXPORT_SPEC, supports_check_mode=True), export)


if __name__ == "__main__":
    main()
