"""`make demo`: a preview, a run, a hand edit and its repair, and a Helm chart, on a disposable control plane."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from support.controlplane import ControlPlane
from support.programs import helm_folder, path_with

ROOT = Path(__file__).resolve().parents[1]
# Whatever could lead Ansible, kubectl or helm to the user's own cluster, settings or proxy.
FOREIGN_VARIABLES = re.compile(r"(KUBE|K8S_|HELM_|ANSIBLE_|XDG_)|(HTTPS?|ALL)_PROXY$", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[\d;]*m")
DRIFT = (
    "~ spec.replicas: 5 -> 2  (set by kubectl)",
    "+ spec.keepDays: 14",
    "- spec.paused: true  (set by kubectl-patch)",
    "~ data.password: (sensitive)",
    "3 to update",
)


class Demo:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._environ = {**os.environ, "KUBECONFIG": str(plane.kubeconfig()), "PATH": path_with(helm_folder())}

    def apply(self, *flags: str, shows: tuple[str, ...], writes: bool) -> None:
        self.play("kubeplan.core.apply", "-e", "src=demo/manifests", *flags, shows=shows, writes=writes)

    def play(self, *words: str, shows: tuple[str, ...], writes: bool) -> None:
        """Runs a playbook, and holds it to what the narration says."""
        print("$ ansible-playbook", *words, flush=True)
        before = self._count_writes()
        done = subprocess.run(
            [Path(sys.executable).parent / "ansible-playbook", *words],
            cwd=ROOT,
            env=self._environ,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        print(done.stdout.rstrip())
        output = COLOUR.sub("", done.stdout)
        require(done.returncode == 0, "the playbook failed")
        for text in shows:
            require(text in output, f"the output lacks {text!r}")
        require("never-printed" not in output, "the Secret's value was printed")
        wrote = self._count_writes() > before
        require(wrote == writes, "the cluster was written to" if wrote else "nothing was written")

    def kubectl(self, *words: str) -> None:
        print("$ kubectl -n shop", *(f"'{word}'" if "{" in word else word for word in words))
        print(self._plane.kubectl("-n", "shop", *words), end="")

    def helm(self, *words: str) -> str:
        print("$ helm -n shop", *words)
        output = subprocess.check_output(["helm", "-n", "shop", *words], env=self._environ, encoding="utf-8")
        print(output, end="")
        return output

    def live(self, name: str) -> Any:
        return json.loads(self._plane.kubectl("-n", "shop", "get", name, "-o", "json"))

    def _count_writes(self) -> int:
        """By the server's audit log, not by what Ansible reports."""
        return sum(
            event["verb"] in ("create", "update", "patch", "delete") and "dryRun=All" not in event["requestURI"]
            for event in self._plane.audit()
        )


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"\nThe demo failed: {otherwise}.")


def say(text: str) -> None:
    print(f"\n\x1b[1m{text}\x1b[0m" if sys.stdout.isatty() else f"\n{text}", flush=True)


def isolate(home: Path) -> None:
    for name in list(filter(FOREIGN_VARIABLES.match, os.environ)):
        del os.environ[name]
    settings = home / "ansible.cfg"
    settings.write_text(
        f"[defaults]\ncollections_path = {ROOT / '.cache'}\ninventory = {os.devnull}\nnocows = true\n"
        f"localhost_warning = false\nforce_color = {sys.stdout.isatty() and not os.environ.get('NO_COLOR')}\n"
        "[inventory]\ninventory_unparsed_warning = false\n"
    )
    # Some releases of Ansible import parts of cryptography that warn at every start.
    os.environ.update(HOME=str(home), ANSIBLE_CONFIG=str(settings), PYTHONWARNINGS="ignore")


def walk_through(demo: Demo) -> None:
    say("1. Preview on an empty cluster. The Backup is checked although its CRD and Namespace are only planned.")
    demo.apply("--check", "--diff", shows=("+ Backup shop/nightly", "5 to create"), writes=False)

    say("2. Run. The five objects are created in dependency order.")
    demo.apply(shows=("changed=1",), writes=True)
    declared = demo.live("backup/nightly")["spec"]

    say("3. Someone edits three objects by hand.")
    demo.kubectl("scale", "deployment/web", "--replicas=5")
    demo.kubectl("patch", "backup/nightly", "--type=merge", "-p", '{"spec": {"paused": true, "keepDays": null}}')
    demo.kubectl("patch", "secret/database", "-p", '{"stringData": {"password": "guessed"}}')

    say("4. Preview again. Each field that drifted is named with who set it, and the Secret's value stays hidden.")
    demo.apply("--check", "--diff", shows=DRIFT, writes=False)

    say("5. Run, to repair the drift.")
    demo.apply(shows=("changed=1",), writes=True)
    require(demo.live("backup/nightly")["spec"] == declared, "the Backup still differs from its manifest")
    require(demo.live("deployment/web")["spec"]["replicas"] == 2, "the Deployment is still scaled up")

    say("6. Run once more. Nothing changes, and the server's audit log shows no write.")
    demo.apply("--diff", shows=("changed=0",), writes=False)

    say("7. Install a Helm chart. It goes through the same plan, and its generated password is never printed.")
    demo.play("demo/chart.yml", "--diff", shows=("+ Deployment shop/blog", "2 to create"), writes=True)

    say("8. Preview an upgrade: one field and one hook. The password stays as it is.")
    upgrade = ("demo/chart.yml", "-e", "tag=1.28")
    demo.play(*upgrade, "--check", "--diff", shows=("nginx:1.28", "post-upgrade", "1 to update"), writes=False)

    say("9. Upgrade. The result is a release that helm itself can read and go on with.")
    demo.play(*upgrade, shows=("changed=1",), writes=True)
    require("Upgrade complete" in demo.helm("history", "blog"), "helm does not see the upgrade")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="kubeplan-demo-") as folder:
        plane = ControlPlane(Path(folder, "plane"))
        isolate(Path(folder))
        say("Starting etcd, kube-apiserver and the controller manager on loopback.")
        with plane:
            walk_through(Demo(plane))
    say("Done. The control plane is stopped and its data is removed.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
