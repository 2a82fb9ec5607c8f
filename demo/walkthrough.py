"""`make demo`: a stack is previewed, installed, repaired, upgraded and cut down, on a disposable control plane."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from support.controlplane import ControlPlane
from support.kubelet import kubelet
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

    def apply(self, *flags: str, shows: tuple[str, ...], writes: bool, stack: str = "demo/stack.yml") -> str:
        """Runs the playbook, holds it to what the narration says, and returns its output."""
        words = ("kubeplan.core.apply", "-e", f"stack={stack}", *flags)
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
        return output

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
        f"display_skipped_hosts = false\nlocalhost_warning = false\n"
        f"force_color = {sys.stdout.isatty() and not os.environ.get('NO_COLOR')}\n"
        "[inventory]\ninventory_unparsed_warning = false\n"
    )
    # Some releases of Ansible import parts of cryptography that warn at every start.
    os.environ.update(HOME=str(home), ANSIBLE_CONFIG=str(settings), PYTHONWARNINGS="ignore")


def walk_through(demo: Demo) -> None:
    say("1. Preview a stack of two folders of manifests and a Helm chart, on an empty cluster.")
    print("The Backup is checked although its CRD and its Namespace are only planned, and by another unit.")
    shown = ("Unit web: create (needs base)", "+ Backup shop/nightly", "7 to create")
    demo.apply("--check", "--diff", shows=shown, writes=False)

    say("2. Run. Each unit starts once the units that it needs are ready.")
    demo.apply(shows=("web: ready", "blog: started", "changed=1"), writes=True)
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

    say("7. Preview an upgrade of the chart: one field and one hook. Its generated password stays as it is.")
    shown = ("nginx:1.28", "post-upgrade", "1 to update")
    preview = demo.apply("-e", "tag=1.28", "--check", "--diff", shows=shown, writes=False)
    approved = re.findall(r'plan.id": "(\w+)"', preview)[0]

    say("8. Upgrade, held to that plan. The unit is an ordinary release, which helm can read and go on with.")
    demo.apply("-e", "tag=1.28", "-e", f"expect_plan={approved}", shows=("changed=1",), writes=True)
    require("Upgrade complete" in demo.helm("history", "blog"), "helm does not see the upgrade")

    say("9. Take the chart out of the stack. Its release is removed, and the plan names what goes with it.")
    demo.apply("--diff", stack="demo/stack-without-blog.yml", shows=("Unit blog: delete", "2 to delete"), writes=True)
    require("blog" not in demo.helm("list"), "the release is still there")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="kubeplan-demo-") as folder:
        plane = ControlPlane(Path(folder, "plane"))
        isolate(Path(folder))
        say("Starting etcd, kube-apiserver and the controller manager on loopback.")
        # There are no nodes, so a stand-in reports the Pods as ready.
        with plane, kubelet(SimpleNamespace(plane=plane, namespace="shop")):
            walk_through(Demo(plane))
    say("Done. The control plane is stopped and its data is removed.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
