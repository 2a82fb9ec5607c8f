"""Two ways to use a role: as a task of a playbook, and, much faster, as what its templates render.

batch = Batch()
small = batch.manifests("tenant_namespace", name=HERE, quota={"pods": 1})
shop.converge(**small.options(shop))
"""

from __future__ import annotations

import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from .checkout import CHECKOUT
from .playbooks import ansible_playbook
from .workshop import Workshop

Json = dict[str, Any]

# In a role's variables, this stands for the test's own namespace, which is not known yet.
HERE = "the-tests-namespace"
_MANIFESTS = {
    "automation_account": "account.yml.j2",
    "cert_manager_certificate": "certificate.yml.j2",
    "cert_manager_issuer": "issuer.yml.j2",
    "tenant_namespace": "tenant.yml.j2",
}


def role(role_name: str, /, **variables: Any) -> Json:
    prefixed = {f"{role_name}_{name}": value for name, value in variables.items()}
    return {"ansible.builtin.include_role": {"name": f"kubeplan.core.{role_name}"}, "vars": prefixed}


@dataclass(frozen=True)
class Rendered:
    batch: Batch
    number: int

    @property
    def text(self) -> str:
        return self.batch.outcome[0][f"case{self.number}"]

    def options(self, shop: Workshop) -> Json:
        """For the engine. The bundle is the test's own, so a second call prunes what only the first made."""
        return {"definition": self.text.replace(HERE, shop.namespace), "bundle": "role", "prune": True}


class Batch:
    """Gathers cases while a test file is imported. One ansible-playbook renders them all when the first is needed."""

    def __init__(self, **play_variables: Any) -> None:
        self._variables = play_variables
        self._cases: list[Json] = []

    def manifests(self, role_name: str, /, **variables: Any) -> Rendered:
        return self.add(role_name, _MANIFESTS[role_name], variables)

    def add(self, role_name: str, template: str, variables: Json) -> Rendered:
        folder = CHECKOUT / "roles" / role_name
        given = {**role(role_name, **variables)["vars"], "role_path": str(folder)}
        self._cases.append({"path": str(folder / "templates" / template), "given": given})
        return Rendered(self, len(self._cases) - 1)

    @property
    def warnings(self) -> str:
        return " ".join(self.outcome[1].split())

    @cached_property
    def outcome(self) -> tuple[dict[str, str], str]:
        lookups = {
            f"case{number}": f"{{{{ lookup('template', cases[{number}].path, template_vars=cases[{number}].given) }}}}"
            for number in range(len(self._cases))
        }
        task = {"set_fact": lookups, "vars": {"cases": self._cases, **self._variables}}
        files = [str(path) for part in ("defaults", "vars") for path in CHECKOUT.glob(f"roles/*/{part}/main.yml")]
        play = {"hosts": "localhost", "gather_facts": False, "vars_files": files, "tasks": [task]}
        with tempfile.TemporaryDirectory() as name:
            folder, callbacks = Path(name), Path(__file__).parent / "callback_plugins"
            (folder / "play.yml").write_text(yaml.dump([play], Dumper=_Literal))
            recording = {"ANSIBLE_CALLBACK_PLUGINS": str(callbacks), "TEST_RECORD": str(folder / "record")}
            output = ansible_playbook(folder, recording, "play.yml")
            results = json.loads((folder / "record").read_text())[2]["ansible_facts"]
        return results, output


class Text(str):
    """Text that Ansible must not take for a template."""

    __slots__ = ()


class _Literal(yaml.SafeDumper):
    pass


_Literal.add_representer(Text, lambda dumper, text: dumper.represent_scalar("!unsafe", str(text), style='"'))
