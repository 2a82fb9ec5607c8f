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

from ansible_collections.kubeplan.core.plugins.filter.manifests import to_field

from .checkout import CHECKOUT
from .playbooks import MANAGED, ansible_playbook
from .workshop import Workshop

Json = dict[str, Any]

# In a role's variables, this stands for the test's own namespace, which is not known yet.
HERE = "the-tests-namespace"


def role(role_name: str, /, **variables: Any) -> Json:
    prefixed = {f"{role_name}_{name}": value for name, value in variables.items()}
    return {"ansible.builtin.include_role": {"name": f"kubeplan.core.{role_name}"}, "vars": prefixed}


@dataclass(frozen=True)
class Rendered:
    batch: Batch
    number: int

    @property
    def text(self) -> str:
        value = self.batch.outcome[0][self.number]
        return value if isinstance(value, str) else "".join(f"--- {to_field(made)}\n" for made in value)

    def options(self, shop: Workshop) -> Json:
        """For the engine. The bundle is the test's own, so a second call prunes what only the first made."""
        return {"definition": self.text.replace(HERE, shop.namespace), "bundle": "role", "prune": True}


class Batch:
    """Gathers cases while a test file is imported. One ansible-playbook renders them all when the first is needed."""

    def __init__(self) -> None:
        self._tasks: list[Json] = []

    def manifests(self, role_name: str, /, **variables: Any) -> Rendered:
        """What the role hands to k8s_managed."""
        files = (CHECKOUT / "roles" / role_name / "tasks").glob("*.yml")
        tasks = [task for path in files for task in yaml.safe_load(path.read_text())]
        definitions = (task.get(MANAGED, {}).get("definition") for task in tasks)
        (expression,) = (text for text in definitions if isinstance(text, str))
        return self.add(role_name, expression, variables)

    def problems(self, role_name: str, /, **variables: Any) -> Rendered:
        """What the role's argument spec refuses."""
        return self.add(role_name, f"{{{{ _{role_name}_problems }}}}", variables)

    def add(self, role_name: str, expression: str, variables: Json) -> Rendered:
        given = {**role(role_name, **variables)["vars"], "role_path": str(CHECKOUT / "roles" / role_name)}
        self._tasks.append({"ansible.builtin.debug": {"msg": expression}, "vars": given})
        return Rendered(self, len(self._tasks) - 1)

    @property
    def warnings(self) -> str:
        return " ".join(self.outcome[1].split())

    @cached_property
    def outcome(self) -> tuple[list[Any], str]:
        files = [str(path) for part in ("defaults", "vars") for path in CHECKOUT.glob(f"roles/*/{part}/main.yml")]
        play = {"hosts": "localhost", "gather_facts": False, "vars_files": files, "tasks": self._tasks}
        with tempfile.TemporaryDirectory() as name:
            folder, callbacks = Path(name), Path(__file__).parent / "callback_plugins"
            for template in CHECKOUT.glob("roles/*/templates/*"):
                (folder / template.name).symlink_to(template)
            (folder / "play.yml").write_text(yaml.dump([play], Dumper=_Literal))
            recording = {"ANSIBLE_CALLBACK_PLUGINS": str(callbacks), "TEST_RECORD": str(folder / "record")}
            output = ansible_playbook(folder, recording, "play.yml")
            results = [json.loads(line)[2]["msg"] for line in (folder / "record").read_text().splitlines()]
        return results, output


class Text(str):
    """Text that Ansible must not take for a template."""

    __slots__ = ()


class _Literal(yaml.SafeDumper):
    pass


_Literal.add_representer(Text, lambda dumper, text: dumper.represent_scalar("!unsafe", str(text), style='"'))
