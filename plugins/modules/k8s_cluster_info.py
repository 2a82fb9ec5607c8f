#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cluster_info
short_description: Read a cluster's version and the kinds that it serves
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - In a preview, the kinds include those of the CustomResourceDefinitions that earlier tasks have planned.
extends_documentation_fragment:
  - kubeplan.core._connection
  - kubeplan.core._drop_in.reading
options:
  invalidate_cache:
    description: It has no effect, since the server is asked in any case.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Look at the cluster
  kubeplan.core.k8s_cluster_info:
  register: cluster

- name: Monitor the shop, if the Prometheus operator is there
  kubeplan.core.k8s:
    src: service-monitor.yaml
  when: "'monitoring.coreos.com/v1' in cluster.apis"
"""

RETURN = r"""
apis:
  description:
    - The kinds of each API version, such as C(apis["apps/v1"].Deployment).
    - Each has C(name), C(singular_name), C(short_names), C(categories), C(namespaced) and C(preferred).
  returned: success
  type: dict
version:
  description: The server's version in C(server.kubernetes), and that of the Python library in C(client).
  returned: success
  type: dict
connection:
  description:
    - How the server was reached, as C(host), C(verify_ssl), C(proxy), C(username), C(ssl_ca_cert) and C(cert_file).
      The last three are what the task's options say. C(password) is always null.
  returned: success
  type: dict
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.cluster_info import describe_cluster
from ..module_utils._tasks.drop_in_specs import CLUSTER_INFO_SPEC


def main() -> None:
    run_as_module(QuietModule(argument_spec=CLUSTER_INFO_SPEC, supports_check_mode=True), describe_cluster)


if __name__ == "__main__":
    main()
