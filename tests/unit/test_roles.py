"""What the roles say about bad variables."""

import pytest

from ansible_collections.kubeplan.core.plugins.plugin_utils._roles.tasks import Role
from support.roles import built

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


@pytest.mark.parametrize(
    ("role", "variables", "complaint"),
    [
        ("cert_manager", {"version": 1.2}, "version is '1.2'. Give a whole release number"),
        ("cert_manager", {"src": {"path": "x"}}, "src must be a file"),
        (ISSUER, {"name": "Lets Encrypt"}, "name is not a valid name"),
        (ISSUER, {"email": None}, "email is required"),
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
    ],
)
def test_a_complaint_names_the_variable_and_quotes_no_secret(role, variables, complaint):
    problems = " ".join(built(role, **GOOD[role] | variables)["problems"])
    assert f"{role}_{complaint}" in problems
    assert "hunter2" not in problems


def test_only_near_misses_of_the_roles_own_variables_are_warned_of():
    names = ["cert_manager_verison", "cert_manager_version", "cert_manager_issuer_state", "cert_manager_owner"]
    (warning,) = Role("cert_manager").misspellings(names)
    assert warning.startswith("cert_manager_verison ")
    assert warning.endswith("Did you mean cert_manager_version?")


def test_an_issuer_in_a_namespace_is_warned_that_it_gets_no_ambient_credentials():
    (warning,) = built(ISSUER, **GOOD[ISSUER], server="staging", namespace="x", solver="route53")["warnings"]
    assert "--issuer-ambient-credentials" in warning


def test_a_version_needs_no_v():
    assert built("cert_manager", version="1.20.3")["objects"][0].endswith("/download/v1.20.3/cert-manager.yaml")


def test_an_empty_list_of_approved_plans_approves_nothing():
    assert built(TENANT, name="x", expect_plan=[])["expect_plan"] == []
    assert "expect_plan" not in built(TENANT, name="x")
