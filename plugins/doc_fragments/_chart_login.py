# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The login to a private chart repository or registry."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  chart_repo_username:
    description: The user name for the chart's repository or OCI registry.
    type: str
    aliases: [repo_username]
  chart_repo_password:
    description: That user's password or token. It is put on no command line and in no file.
    type: str
    aliases: [repo_password]
"""
