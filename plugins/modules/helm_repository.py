#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_repository
short_description: Add or remove a chart repository
version_added: 0.2.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Gives a chart repository a name in helm's own list, with the options of C(kubernetes.core.helm_repository).
  - A chart can also be installed without this module, by C(chart_repo_url) in M(kubeplan.core.helm_managed).
requirements:
  - helm 3.15 or later, on the host where the task runs
attributes:
  check_mode:
    description: It writes nothing, and the later tasks of the preview can use the repository all the same.
    support: full
  diff_mode:
    description: Shows the repository's address before and after.
    support: full
options:
  repo_name:
    description: The name by which C(chart_ref) finds the repository, as in C(name/chart).
    type: str
    required: true
    aliases: [name]
  repo_url:
    description: The repository's address. It is required with O(repo_state=present).
    type: str
    aliases: [url]
  repo_state:
    description: Whether helm is to know the repository.
    type: str
    default: present
    choices: [present, absent]
    aliases: [state]
  repo_username:
    description: The user name for a private repository.
    type: str
    aliases: [username]
  repo_password:
    description: That user's password. It is put on no command line, but helm keeps it in its C(repositories.yaml).
    type: str
    aliases: [password]
  pass_credentials:
    description: Send the login also to other hosts, where the repository's index points to them.
    type: bool
    default: false
  insecure_skip_tls_verify:
    description: Do not verify the repository's certificate.
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
  force_update:
    description:
      - Replace a repository of that name and fetch its index anew, which always counts as a change.
      - Without this, a repository with the same address is left as it is, and one with another fails the task.
    type: bool
    default: false
    aliases: [force]
  binary_path:
    description: The helm program to use, in place of the one on C(PATH).
    type: str
  kubeconfig:
    description: &no_effect Has no effect. It is accepted so that C(module_defaults) can name it for a whole group.
    type: raw
    aliases: [kubeconfig_path]
  context:
    description: *no_effect
    type: str
    aliases: [kube_context]
  host:
    description: *no_effect
    type: str
  api_key:
    description: *no_effect
    type: str
  ca_cert:
    description: *no_effect
    type: str
    aliases: [ssl_ca_cert]
  validate_certs:
    description: *no_effect
    type: bool
    aliases: [verify_ssl]
  compat:
    description: *no_effect
    type: str
    choices: [kubernetes.core]
seealso:
  - module: kubeplan.core.helm_managed
"""

EXAMPLES = r"""
- name: Know the repository
  kubeplan.core.helm_repository:
    name: house
    repo_url: https://charts.example.com

- name: Install a chart of it
  kubeplan.core.helm_managed:
    name: shop
    namespace: shop
    chart_ref: house/shop
"""

RETURN = r"""
repo_name:
  description: The repository's name.
  returned: success
  type: str
repo_url:
  description: Its address, without a login. It is null with O(repo_state=absent).
  returned: success
  type: str
command:
  description: The helm command that adds or removes the repository.
  returned: success
  type: str
stdout:
  description: What that command printed, if it was run.
  returned: success
  type: str
stderr:
  description: What it warned of.
  returned: success
  type: str
"""

from ..module_utils._module import QuietModule, run_as_module
from ..module_utils._tasks.helm_repository import HELM_REPOSITORY_SPEC, manage_repository


def main() -> None:
    run_as_module(QuietModule(argument_spec=HELM_REPOSITORY_SPEC, supports_check_mode=True), manage_repository)


if __name__ == "__main__":
    main()
