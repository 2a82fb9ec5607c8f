"""What the roles' templates make of good and bad variables."""

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._manifests.reader import read_values
from support.checkout import CHECKOUT
from support.roles import Batch, Text

BATCH = Batch(cert_manager_verison="1", cert_manager_owner="x")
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
    ("cert_manager", {"src": {"path": "x"}}, "src must be a file"),
    ("cert_manager", {"from_chart": "yes", "src": "x.yaml"}, "src is for the manifest"),
    ("cert_manager", {"from_chart": True, "chart_release": "", "state": "absent"}, "chart_release is required"),
    (ISSUER, {"name": "Lets Encrypt"}, "name is not a valid name"),
    (ISSUER, {"email": None}, "email is required"),
    (ISSUER, {"email": ["a@example.com"]}, "email must be text"),
    (ISSUER, {"server": "prod"}, "server must be staging, production or"),
    (ISSUER, {"ca_bundle": "files/ca.pem"}, "ca_bundle must hold PEM"),
    (ISSUER, {"spec": {"preferredChain": "x"}}, "spec has preferredChain at its top"),
    (ISSUER, {"route53": {"secret_access_key": "hunter2"}}, "route53 needs both"),
    (ISSUER, {"route53": {}, "http01": {}}, "solver must choose between http01 and route53"),
    (ISSUER, {"solver": "cloudflare"}, "cloudflare needs either api_token"),
    (ISSUER, {"cloudflare": "hunter2"}, "cloudflare must be a dict"),
    (ISSUER, {"cloudflare": {"api_token": ""}}, "cloudflare.api_token is empty"),
    (ISSUER, {"cloudflare": {"api_token": ["hunter2"]}}, "cloudflare.api_token must be text"),
    (ISSUER, {"cloudflare": {"api_key": "hunter2"}}, "cloudflare.email is required"),
    (ISSUER, {"cloudflare": {"token": "hunter2", "api_token": "hunter2"}}, "cloudflare gives api_token twice"),
    (ISSUER, {"cloudflare": {"api_token_ref": {"name": "s"}}}, "cloudflare.api_token_ref.key is required"),
    (ISSUER, {"solvers": [{}, {"clouddns": {}}]}, "solvers[1].clouddns.project is required"),
    (ISSUER, {"azuredns": {**AZURE, "client_secret": "hunter2"}}, "azuredns needs all of client_id"),
    (ISSUER, {"azuredns": {**AZURE, "tenant_id": "t", "managed_identity": {"client_id": "c"}}}, "azuredns needs all"),
    (
        ISSUER,
        {"azuredns": {**AZURE, "managed_identity": {"tenant_id": "t"}}},
        "azuredns.managed_identity.tenant_id needs client_id",
    ),
    (
        ISSUER,
        {"azuredns": {**AZURE, "managed_identity": {"tenant_id": "t", "resource_id": "r"}}},
        "azuredns.managed_identity.resource_id excludes",
    ),
    (ISSUER, {"http01": {"gateway": "edge", "ingress_class": "x"}}, "http01 names both"),
    (ISSUER, {"external_account": {"key_id": "k"}}, "external_account.hmac_key is required"),
    (ISSUER, {"ca": {"private_key": "hunter2"}}, "ca.certificate must be PEM"),
    (ISSUER, {"ca": {"bootstrap": False}}, "ca.secret_name is required"),
    (ISSUER, {"ca": {"secret_name": "s", "duration": "1h"}}, "ca.duration has no effect"),
    (ISSUER, {"vault": VAULT}, "vault needs exactly one of"),
    (ISSUER, {"vault": {**VAULT, "app_role": {"role_id": "r"}}}, "vault.app_role.secret_id is required"),
    (CERTIFICATE, {"dns_names": []}, "dns_names is empty"),
    (CERTIFICATE, {"dns_names": ["a.*.example.com"]}, "dns_names holds 'a.*.example.com'"),
    (CERTIFICATE, {"ip_addresses": ["10.0.0.0/8"]}, "ip_addresses holds"),
    (CERTIFICATE, {"common_name": "x" * 65}, "common_name is longer"),
    (CERTIFICATE, {"issuer": None}, "issuer is required"),
    (CERTIFICATE, {"issuer_kind": "clusterissuer"}, "issuer_kind must be one of"),
    (CERTIFICATE, {"duration": "3 months"}, "duration is '3 months'"),
    (CERTIFICATE, {"duration": "59m"}, "duration must be 1h or more"),
    (CERTIFICATE, {"renew_before": "90d"}, "renew_before must be"),
    (CERTIFICATE, {"private_key": {"size": 256}}, "private_key.size must be one of 2048"),
    (TENANT, {"name": "kube-system", "state": "absent"}, "name begins with kube-"),
    (TENANT, {"name": "", "state": "absent"}, "name is required"),
    (TENANT, {"quota": {"requests": {"memory": "8GB"}}}, "quota.requests.memory is '8GB'"),
    (TENANT, {"limits": {"defaults": {}}}, "limits has no key defaults. Did you mean default?"),
    (TENANT, {"admin_groups": [""]}, "admin_groups must be a list of texts"),
    (TENANT, {"wait_timeout": -1}, "wait_timeout must be a whole number"),
    (ACCOUNT, {"namespace": "a.b"}, "namespace holds 'a.b'"),
    (ACCOUNT, {"target_namespaces": []}, "target_namespaces is empty"),
    (ACCOUNT, {"api_groups": ["*"]}, "api_groups holds *"),
    (ACCOUNT, {"return_token": True, "wait": False}, "wait must be true"),
]


def problems(role, **variables):
    return BATCH.add(role, "problems.txt.j2", GOOD[role] | variables)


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


AMBIENT = problems(ISSUER, server="staging", namespace="x", solver="route53")


def test_only_near_misses_of_the_roles_own_variables_are_warned_of():
    assert BATCH.warnings.count("is not a variable of the role") == 1
    warning = "cert_manager_verison is not a variable of the role, and is ignored. Did you mean cert_manager_version?"
    assert warning in BATCH.warnings


def test_an_issuer_in_a_namespace_is_warned_that_it_gets_no_ambient_credentials():
    assert not AMBIENT.text.strip()
    assert BATCH.warnings.count("cert_manager_issuer_route53 has no credentials.") == 1
    assert "--issuer-ambient-credentials" in BATCH.warnings.replace("- ", "-")


def test_a_warning_in_a_branch_that_is_not_taken_stays_silent():
    assert "cert_manager_chart_values is ignored" not in BATCH.warnings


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
