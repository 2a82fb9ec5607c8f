"""The cert_manager role with a small chart, and a small manifest, that stand in for the real ones."""

import json

from support.charts import Release, hook, kept
from support.playbooks import Playbooks
from support.roles import role
from support.samples import config_map, crd, job
from support.workshop import no_writes


def test_the_chart_is_previewed_installed_as_approved_and_uninstalled(shop, tmp_path):
    release, ansible = Release(shop, tmp_path), Playbooks(shop.plane, tmp_path)
    check = "{{ if .Values.startupapicheck.enabled }}\n" + json.dumps(hook(job(), "post-install")) + "\n{{ end }}"
    release.chart(
        config_map(crds="{{ .Values.crds.enabled }} {{ .Values.crds.keep }}", note="{{ .Values.note }}"),
        kept(config_map("kept")),
        files={"templates/check.yaml": check, "values.yaml": {"startupapicheck": {"enabled": True}}},
    )
    chart = {"from_chart": True, "chart_ref": "shop", "chart_release": "shop", "chart_namespace": shop.namespace}
    values = {"crds": {"keep": False}, "note": "{{ '{{ 6 * 7 }}' }}"}
    install = role("cert_manager", **chart, chart_values=values, wait=False)
    none_approved = role("cert_manager", **chart, chart_values=values, wait=False, expect_plan=[])
    with no_writes(shop.plane):
        unapproved = {"block": [none_approved], "rescue": [{"ansible.builtin.meta": "noop"}]}
        waiting = role("cert_manager", **chart, chart_values=values)
        played = ansible.play([unapproved, {"block": [waiting], "check_mode": True}], env=release.variables)
    refused, preview = (result for result in played.results if "plan" in result)
    assert "expect_plan does not list" in refused["msg"]
    assert preview.actions == {"ConfigMap settings": "create", "ConfigMap kept": "create"}

    read = {"kubeplan.core.k8s_info": {"kind": "ConfigMap", "namespace": shop.namespace, "name": "settings"}}
    tasks = [install, install, {"name": "read", **read}, role("cert_manager", **chart, state="absent")]
    played = ansible.play(
        [{"block": tasks[:3], "vars": {"kubeplan_plans": [refused["plan"]["id"]]}}, tasks[3]], env=release.variables
    )
    assert [result["changed"] for result in played.results if "plan" in result] == [True, False, True]
    assert played["read"]["resources"][0]["data"] == {"crds": "true false", "note": "{{ 6 * 7 }}"}
    assert not shop.get(config_map())
    assert shop.get(config_map("kept"))


def test_prune_data_deletes_only_the_kept_crds_that_the_role_made(shop, tmp_path):
    ansible = Playbooks(shop.plane, tmp_path)
    made, found = (kept(crd(f"{origin}.{shop.group}")) for origin in ("made", "found"))
    shop.create(found)
    install = role("cert_manager", src=ansible.write("release.yml", [made, found]), wait=False)
    ansible.play([install, role("cert_manager", state="absent", prune_data=True)])
    assert not shop.get(made)
    assert shop.get(found)
