"""What the roles' templates make of good and bad variables."""

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._manifests.reader import read_values
from support.checkout import CHECKOUT
from support.playbooks import ansible_playbook
from support.roles import Batch, Text
from support.roles import role as include

BATCH = Batch()
ISSUER, CERTIFICATE, TENANT, ACCOUNT = (
    "cert_manager_issuer",
    "cert_manager_certificate",
    "tenant_namespace",
    "automation_account",
)
GOOD = {
    "cert_manager": {},
    ISSUER: {"name": "x", "email": "a@example.com"},
    CERTIFICATE: {"name": "x", "namespace": "x", "issuer": "x", "dns_names": ["example.com"]},
    TENANT: {"name": "x"},
    ACCOUNT: {"name": "x", "namespace": "x"},
}
AZURE = {"subscription_id": "s", "resource_group_name": "g"}
VAULT = {"server": "https://vault.example.com", "path": "p"}


COMPLAINTS = [
    ("cert_manager", {"version": 1.2}, "version is '1.2'. Give a whole release number"),
    ("cert_manager", {"from_chart": True, "chart_release": "", "state": "absent"}, "chart_release is required"),
    (ISSUER, {"name": "Lets Encrypt"}, "name is not a valid name"),
    (ISSUER, {"email": ["a@example.com"]}, "email must be text"),
    (ISSUER, {"ca_bundle": "files/ca.pem"}, "ca_bundle must hold PEM"),
    (
        ISSUER,
        {"route53": {"secret_access_key": "hunter2"}},
        "route53 needs access_key_id and secret_access_key",
    ),
    (ISSUER, {"solver": "cloudflare"}, "cloudflare needs api_token or api_key"),
    (ISSUER, {"cloudflare": "hunter2"}, "cloudflare must be a dict"),
    (ISSUER, {"cloudflare": {"api_token": ""}}, "cloudflare.api_token is empty"),
    (ISSUER, {"cloudflare": {"api_token": ["hunter2"]}}, "cloudflare.api_token must be text"),
    (ISSUER, {"cloudflare": {"api_key": "hunter2"}}, "cloudflare needs email beside api_key"),
    (ISSUER, {"cloudflare": {"token": "hunter2", "api_token": "hunter2"}}, "cloudflare gives api_token twice"),
    (ISSUER, {"cloudflare": {"api_token_ref": {"name": "s"}}}, "cloudflare.api_token_ref.key is required"),
    (ISSUER, {"solvers": [{}, {"clouddns": {}}]}, "solvers[1].clouddns.project is required"),
    (ISSUER, {"azuredns": {**AZURE, "client_secret": "hunter2"}}, "azuredns needs client_id, client_secret and"),
    (ISSUER, {"azuredns": {**AZURE, "tenant_id": "t", "managed_identity": {"client_id": "c"}}}, "azuredns needs cl"),
    (
        ISSUER,
        {"azuredns": {**AZURE, "managed_identity": {"tenant_id": "t"}}},
        "azuredns.managed_identity needs client_id beside tenant_id",
    ),
    (
        ISSUER,
        {"azuredns": {**AZURE, "managed_identity": {"client_id": "c", "resource_id": "r"}}},
        "azuredns.managed_identity has resource_id and client_id, which exclude",
    ),
    (ISSUER, {"http01": {"gateway": "edge", "ingress_class": "x"}}, "http01 has gateway and ingress_class"),
    (ISSUER, {"external_account": {"key_id": "k"}}, "external_account needs key_id and hmac_key"),
    (ISSUER, {"ca": {"private_key": "hunter2"}}, "ca.private_key must be PEM"),
    (ISSUER, {"vault": {**VAULT, "app_role": {"role_id": "r"}}}, "vault.app_role needs secret_id"),
    (ISSUER, {"vault": {**VAULT, "token": "hunter2", "kubernetes": {"role": "r"}}}, "vault has token and kubernetes"),
    (ISSUER, {"clouddns": "hunter2"}, "clouddns must be a dict"),
    (ISSUER, {"solvers": [{"solver": "clouddns"}]}, "clouddns.project is required. The id of the project"),
    (CERTIFICATE, {"dns_names": ["a.*.example.com"]}, "dns_names holds 'a.*.example.com'"),
    (CERTIFICATE, {"ip_addresses": ["10.0.0.0/8"]}, "ip_addresses holds"),
    (CERTIFICATE, {"duration": "3 months"}, "duration is '3 months'"),
    (TENANT, {"name": "", "state": "absent"}, "name is required"),
    (TENANT, {"quota": {"requests": {"memory": "8GB"}}}, "quota.requests.memory is '8GB'"),
    (TENANT, {"limits": {"defaults": {}}}, "limits has no key defaults. Did you mean default?"),
    (TENANT, {"admin_groups": [""]}, "admin_groups must be a list of texts"),
    (TENANT, {"wait_timeout": -1}, "wait_timeout must be a whole number"),
    (ACCOUNT, {"namespace": "a.b"}, "namespace holds 'a.b'"),
]


def problems(role, **variables):
    return BATCH.problems(role, **GOOD[role] | variables)


def objects(made):
    return {obj["kind"]: obj for obj in read_values("rendered", made.text) if obj}


@pytest.mark.parametrize(
    ("found", "complaint"),
    [pytest.param(problems(role, **bad), f"{role}_{text}", id=f"{role}_{text}") for role, bad, text in COMPLAINTS],
)
def test_a_complaint_names_the_variable_and_quotes_no_secret(found, complaint):
    assert complaint in found.text
    assert "hunter2" not in found.text


@pytest.mark.parametrize(
    "found",
    [
        *map(problems, GOOD),
        problems(ISSUER, solver="http01", clouddns={"project": ""}, vault={}, type="acme"),
        problems(CERTIFICATE, state="absent", issuer=None, dns_names=None, duration="soon"),
    ],
)
def test_good_variables_and_unused_ones_draw_no_complaint(found):
    assert not found.text.strip()


AMBIENT = BATCH.manifests(ISSUER, name="x", server="staging", namespace="x", solver="route53")


MISSPELT = problems("cert_manager", verison="1", owner="x", issuer_sever="x")


def test_only_near_misses_of_the_roles_own_variables_are_warned_of():
    assert not MISSPELT.text.strip()
    assert BATCH.warnings.count("is not a variable of the role") == 1
    warning = "cert_manager_verison is not a variable of the role, and is ignored. Did you mean cert_manager_version?"
    assert warning in BATCH.warnings


def test_an_issuer_in_a_namespace_is_warned_that_it_gets_no_ambient_credentials():
    assert "route53" in AMBIENT.text
    assert BATCH.warnings.count("cert_manager_issuer_route53 has no credentials.") == 1
    assert "--issuer-ambient-credentials" in BATCH.warnings.replace("- ", "-")


NEW_ROOT = BATCH.manifests(ISSUER, name="x", ca={"duration": "2d"})


def test_a_warning_in_a_branch_that_is_not_taken_stays_silent():
    assert objects(NEW_ROOT)["Certificate"]["spec"]["duration"] == "48h"
    assert "cert_manager_chart_values is ignored" not in BATCH.warnings
    assert "have no effect on an existing CA" not in BATCH.warnings


ODD = Text("{{ 6 * 7 }} {% x \"a'\n---\nkind: Secret # \U0001f600\u2028\x85\x7f\\n ")
ODD_TENANT = BATCH.manifests(TENANT, name="1e3", annotations={"on": ODD, "empty": ""}, admin_users=[ODD, "no"])
ODD_ISSUER = BATCH.manifests(
    ISSUER, name="no", email=ODD, cloudflare={"token": ODD}, spec={"acme": {"profile": ODD, "x": [1e-07]}}
)


def test_text_stays_text():
    tenant, issuer = objects(ODD_TENANT), objects(ODD_ISSUER)
    assert tenant["Namespace"]["metadata"] == {"name": "1e3", "annotations": {"on": ODD, "empty": ""}}
    assert [subject["name"] for subject in tenant["RoleBinding"]["subjects"]] == [ODD, "no"]
    assert issuer["Secret"]["stringData"] == {"api-token": ODD}
    acme = issuer["ClusterIssuer"]["spec"]["acme"]
    assert (acme["email"], acme["profile"], acme["x"]) == (ODD, ODD, [1e-07])


DEFAULT, NULL = BATCH.manifests(TENANT, name="x"), BATCH.manifests(TENANT, name="x", limits=None, network_policy=None)


def test_null_means_the_default():
    assert objects(NULL) == objects(DEFAULT)
    assert set(objects(NULL)) == {"Namespace", "ResourceQuota", "LimitRange", "NetworkPolicy"}


@pytest.mark.parametrize("role", GOOD)
def test_the_defaults_are_those_of_the_argument_spec(role):
    folder = CHECKOUT / "roles" / role
    options = yaml.safe_load((folder / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
    declared = {name: option["default"] for name, option in options.items() if "default" in option}
    assert yaml.safe_load((folder / "defaults/main.yml").read_text()) == declared


RULES = [
    ("cert_manager", {"from_chart": "yes", "src": "x.yaml"}, "src and cert_manager_set are for the manifest"),
    (ISSUER, {"email": None}, "email is required"),
    (ISSUER, {"server": "prod"}, "server must be staging, production or"),
    (ISSUER, {"route53": {}, "http01": {}}, "solver must choose between http01 and route53."),
    (ISSUER, {"ca": {"bootstrap": False}}, "ca.secret_name is required"),
    (ISSUER, {"solvers": ["hunter2"]}, "solvers must be a list of dicts"),
    (ISSUER, {"cloudflare": {"apiTokn": "hunter2"}}, "cloudflare has no key apiTokn"),
    (TENANT, {"name": "kube-system", "state": "absent"}, "name begins with kube-"),
    (ACCOUNT, {"target_namespaces": []}, "target_namespaces is empty"),
    (ACCOUNT, {"api_groups": ["*"]}, "api_groups holds *"),
    (ACCOUNT, {"return_token": True, "wait": False}, "wait must be true"),
]


def test_the_rules_between_variables_stop_a_role_before_it_needs_a_cluster(tmp_path):
    report = {"ansible.builtin.debug": {"msg": "refused: {{ ansible_failed_result.msg }}"}}
    tasks = [{"block": [include(role, **GOOD[role] | bad)], "rescue": [report]} for role, bad, _ in RULES]
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    output = ansible_playbook(tmp_path, {"KUBECONFIG": str(tmp_path / "none")}, "play.yml", "-vvv")
    assert [text for role, _, text in RULES if f"refused: {role}_{text}" not in output] == []
    assert "hunter2" not in output
    assert "duplicate" not in output
