"""examples/pull-request: the workflow's own commands, with the real conftest and a `gh` that keeps the comments."""

import json
import shutil
import subprocess

import pytest
import yaml

from support.checkout import CHECKOUT
from support.playbooks import Playbooks
from support.programs import folder_of
from support.samples import deployment

EXAMPLE = CHECKOUT / "examples/pull-request"
JOBS = yaml.safe_load((EXAMPLE / "workflow.yml").read_text())


class Runner:
    """Runs a job's steps as GitHub does: in a fresh checkout, and after a failure only those that ask for it."""

    def __init__(self, shop, folder):
        self.folder = folder
        self.branch = shutil.copytree(EXAMPLE, folder / "branch")
        self.ansible = Playbooks(shop.plane, folder)
        self.ansible.write("branch/host_vars/localhost.yml", {"shop_namespace": shop.namespace})
        self.ansible.write("bin/gh", f'#!/bin/sh\ncp "$5" "{folder}/comment.md"\n').chmod(0o755)
        self.values = {
            "${{ secrets.KUBECONFIG_TEXT }}": shop.plane.kubeconfig().read_text(),
            "${{ github.event.pull_request.number }}": "7",
        }

    def job(self, name):
        """The name of the step that failed, if any, and the job's last comment."""
        work, failed = self.folder / "work", None
        for step in JOBS["jobs"][name]["steps"]:
            action = step.get("uses", "")
            if failed and "if" not in step:
                continue
            if "checkout" in action:
                shutil.rmtree(work, ignore_errors=True)
                shutil.copytree(self.branch, work)
            elif "upload" in action:
                shutil.copy(work / step["with"]["path"], self.folder)
            elif "download" in action:
                shutil.copy(self.folder / "plan.json", work)
            elif not self._succeeds(step, work):
                failed = failed or step["name"]
        assert not (work / JOBS["env"]["KUBECONFIG"]).exists()
        return failed, (self.folder / "comment.md").read_text()

    def _succeeds(self, step, work):
        env = self.ansible.environment()
        env |= {name: self.values.get(value, value) for name, value in (JOBS["env"] | step.get("env", {})).items()}
        env["PATH"] = f"{self.folder}/bin:{folder_of('conftest')}:{env['PATH']}"
        env["GITHUB_OUTPUT"] = str(self.folder / "output")
        command = ["bash", "-e", "-c", step["run"]]
        return not subprocess.run(command, cwd=work, env=env, stdin=subprocess.DEVNULL, check=False).returncode


def test_preview_comment_approval_and_apply(shop, tmp_path):
    runner = Runner(shop, tmp_path)
    failed, comment = runner.job("preview")
    assert (failed, (tmp_path / "output").read_text()) == (None, "status=changes\n")
    assert f"+ Deployment {shop.namespace}/web" in comment
    assert shop.get(deployment()) is None

    manifest = runner.branch / "files/shop.yaml"
    approved = manifest.read_text()
    manifest.write_text(approved.replace("replicas: 2", "replicas: 9"))
    failed, comment = runner.job("apply")
    assert failed.startswith("Apply")
    assert "now:      + spec.replicas: 9" in comment
    assert shop.get(deployment()) is None

    manifest.write_text(approved)
    failed, comment = runner.job("apply")
    assert not failed
    assert "Kubernetes run: changes" in comment
    assert shop.get(deployment())["spec"]["replicas"] == 2

    manifest.write_text(approved.replace("registry.example.com", "elsewhere.example"))
    failed, comment = runner.job("preview")
    assert failed == "Check our own policies"
    assert "**image**" in comment


BINDING = {
    "rule": "rbac",
    "kind": "RoleBinding",
    "name": "a",
    "message": "binds a role: ClusterRole cluster-admin to x",
}


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ({"risks": [BINDING]}, "nobody gets cluster-admin"),
        ({"uncovered": [{"task": "a"}]}, "no plan shows"),
        ({"status": "error"}, "failed or did not finish"),
        ({"tasks": [{"name": "a", "changed": True, "hidden": "no_log"}]}, "does not show all"),
        ({"tasks": [{"name": "a", "shortened": True}]}, "does not show all"),
        ({"tasks": [{"name": "a", "summary": {"unknown": 1}}]}, "does not show all"),
    ],
)
def test_the_policy_refuses(report, words, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(report))
    command = [folder_of("conftest") / "conftest", "test", "--policy", EXAMPLE / "policy", tmp_path / "plan.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert words in done.stdout
