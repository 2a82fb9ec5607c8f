"""The examples of the guide and of each role's README, as one playbook on an empty cluster."""

import json
import re

import yaml

from support.cert_manager import Releases, controllers, validate
from support.marks import needs_real_releases
from support.playbooks import CHECKOUT, Playbooks, doc_examples
from support.roles import role
from support.webhook import Webhook
from support.workshop import no_writes

SECRETS = {"aws_key_id": "AKIA1", "aws_secret_key": "aws-hunter2", "cloudflare_token": "cloudflare-hunter2"}


def examples():
    # cert_manager's README repeats the guide's first task.
    names = sorted(folder.name for folder in (CHECKOUT / "roles").iterdir() if folder.name != "cert_manager")
    pages = ["roles.md", *(f"../roles/{name}/README.md" for name in names)]
    return [task for page in pages for example in doc_examples(page, "yaml") for task in yaml.safe_load(example)]


def test_the_examples_preview_run_as_approved_and_then_hold_still(empty_plane, corpus, tmp_path):
    ansible = Playbooks(empty_plane, tmp_path)
    with Webhook(validate) as webhook, Releases(corpus, webhook.url) as releases:
        mirror = releases.url.replace("//", "//ci:mirror-hunter2@")
        settings = ["--diff", "-e", f"@{ansible.write('mirror.yml', {'cert_manager_releases_url': mirror})}"]
        with no_writes(empty_plane):
            preview = ansible.play(examples(), *settings, "--check", "-vvv", vars=SECRETS)
        assert "+ Certificate default/wildcard" in preview.text
        assert re.search(r"cert_manager_issuer_server is not set, so letsencrypt\s+uses", preview.text)

        approved = {"kubeplan_plans": [result["plan"]["id"] for result in preview.results if "plan" in result]}
        with controllers(empty_plane, webhook):
            run = ansible.play(examples(), *settings, "-vvv", vars=SECRETS | approved)
        assert run["Wait until the webhook answers"]["attempts"] > 1
        assert "hunter2" not in preview.text + run.text + json.dumps(preview.results + run.results)

        readme = yaml.safe_load(doc_examples("../roles/cert_manager/README.md", "yaml")[0])
        with no_writes(empty_plane):
            assert not ansible.play(readme + examples()[1:], *settings, vars=SECRETS).changed


@needs_real_releases
def test_an_upgrade_prunes_and_a_removal_keeps_the_crds_unless_told(empty_plane, corpus, tmp_path):
    old, new = (corpus / f"cert-manager/cert-manager-{version}.yaml" for version in ("v1.20.3", "v1.21.1"))
    image = "spec.template.spec.containers[name=cert-manager-controller].image"
    played = Playbooks(empty_plane, tmp_path).play(
        [
            role("cert_manager", src=old, wait=False),
            role("cert_manager", src=new, wait=False, set={image: "mirror.example.com/controller"}),
            role("cert_manager", state="absent"),
            role("cert_manager", state="absent", prune_data=True, wait=False),
        ]
    )
    _, upgrade, removal, *purge = (result for result in played.results if "plan" in result)
    assert upgrade.actions["Role cert-manager-tokenrequest"] == "delete"
    assert ("update", image) in upgrade.changes
    assert "mirror.example.com" in json.dumps(upgrade)
    assert removal.actions["Deployment cert-manager"] == "delete"
    assert {name.split()[0] for plan in purge for name in plan.actions} == {"CustomResourceDefinition", "Namespace"}
    assert not empty_plane.kubectl("get", "validatingwebhookconfigurations,deployments", "-A", "-o", "name")
