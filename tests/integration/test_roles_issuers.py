"""Every issuer type and solver against cert-manager's real CRDs. The tests write the statuses."""

import base64
import json

import pytest

from support.cert_manager import read_release
from support.controlplane import Authority, ControlPlane
from support.playbooks import Playbooks
from support.roles import HERE, Batch, role
from support.samples import obj
from support.workshop import Workshop

BATCH = Batch()
API = "cert-manager.io/v1"
CERTIFICATE, KEY = Authority().issue("root")
BUNDLE = base64.b64encode(CERTIFICATE.encode()).decode()
AZURE = {"subscription_id": "s", "resource_group": "g"}
IN_AZURE = {"subscriptionID": "s", "resourceGroupName": "g"}
VAULT = {"server": "https://vault.example.com", "path": "pki/sign/web"}
GATEWAY = {"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": "edge", "namespace": "infra"}

# Where the CRD has a reference to a Secret, the expectation has the value that it must lead to.
SOLVERS = {
    "default": ({}, {"http01": {"ingress": {}}}),
    "ingress": ({"ingress_class": "nginx"}, {"http01": {"ingress": {"ingressClassName": "nginx"}}}),
    "gateway": (
        {"http01": {"gateway": {"name": "edge", "namespace": "infra"}}},
        {"http01": {"gatewayHTTPRoute": {"parentRefs": [GATEWAY]}}},
    ),
    "route53 keys": (
        {"route53": {"hostedZoneID": "Z1", "access_key_id": "AKIA1", "secret_access_key": "hunter2"}},
        {"dns01": {"route53": {"hostedZoneID": "Z1", "accessKeyID": "AKIA1", "secretAccessKeySecretRef": "hunter2"}}},
    ),
    "route53 ambient": (
        {"solver": "route53", "cname_strategy": "Follow"},
        {"dns01": {"route53": {}, "cnameStrategy": "Follow"}},
    ),
    "cloudflare key": (
        {"cloudflare": {"api_key": "hunter2", "email": "a@example.com"}},
        {"dns01": {"cloudflare": {"apiKeySecretRef": "hunter2", "email": "a@example.com"}}},
    ),
    "clouddns key": (
        {"clouddns": {"project": 123, "service_account_json": {"private_key": "hunter2"}}},
        {"dns01": {"cloudDNS": {"project": "123", "serviceAccountSecretRef": '{"private_key": "hunter2"}'}}},
    ),
    "clouddns identity": ({"clouddns": {"project": "p"}}, {"dns01": {"cloudDNS": {"project": "p"}}}),
    "azure principal": (
        {"azuredns": {**AZURE, "client_id": "c", "tenant_id": "t", "client_secret": "hunter2"}},
        {"dns01": {"azureDNS": {**IN_AZURE, "clientID": "c", "tenantID": "t", "clientSecretSecretRef": "hunter2"}}},
    ),
    "azure identity": (
        {"azuredns": {**AZURE, "managed_identity": {"client_id": "c"}}},
        {"dns01": {"azureDNS": {**IN_AZURE, "managedIdentity": {"clientID": "c"}}}},
    ),
    "azure identity of another tenant": (
        {"azuredns": {**AZURE, "managed_identity": {"client_id": "c", "tenant_id": "t"}}},
        {"dns01": {"azureDNS": {**IN_AZURE, "managedIdentity": {"clientID": "c", "tenantID": "t"}}}},
    ),
}
VAULT_LOGINS = {
    "token": ({"token": "hunter2"}, {"tokenSecretRef": "hunter2"}),
    "app role": (
        {"approle": {"role_id": "r", "secret_id": "hunter2"}},
        {"appRole": {"path": "approle", "roleId": "r", "secretRef": "hunter2"}},
    ),
    "kubernetes": (
        {"kubernetes": {"role": "r", "mount_path": "east", "service_account": "login"}},
        {"kubernetes": {"role": "r", "mountPath": "/v1/auth/east", "serviceAccountRef": {"name": "login"}}},
    ),
    "certificate": ({"client_certificate": {"secret_name": "s"}}, {"clientCertificate": {"secretName": "s"}}),
}


@pytest.fixture(scope="module")
def plane(corpus, tmp_path_factory):
    """Not the shared one, where other tests count on cert-manager's kinds being unknown."""
    homes = [o for o in read_release(corpus, "v1.21.1") if o["kind"] in ("CustomResourceDefinition", "Namespace")]
    with ControlPlane(tmp_path_factory.mktemp("crds"), controllers=False) as running:
        Workshop(running).run(definition=homes, wait=True)
        yield running


def secret_data(shop, name, namespace):
    found = shop.get(obj("v1", "Secret", name, {"namespace": namespace}))
    return found and {key: base64.b64decode(value).decode() for key, value in found["data"].items()}


def resolved(shop, value, namespace):
    if isinstance(value, list):
        return [resolved(shop, item, namespace) for item in value]
    if isinstance(value, dict) and set(value) == {"name", "key"}:
        return secret_data(shop, value["name"], namespace)[value["key"]]
    return {key: resolved(shop, item, namespace) for key, item in value.items()} if isinstance(value, dict) else value


def issuer(**variables):
    return BATCH.manifests("cert_manager_issuer", name=HERE, **variables)


def cluster_issuer(shop, made):
    preview = shop.converge(**made.options(shop))
    assert "hunter2" not in json.dumps(preview)
    return resolved(shop, shop.get(obj(API, "ClusterIssuer", shop.namespace))["spec"], "cert-manager")


@pytest.mark.parametrize(
    ("made", "expected"), [(issuer(email="a@example.com", **a), b) for a, b in SOLVERS.values()], ids=SOLVERS
)
def test_a_solver(shop, made, expected):
    acme = cluster_issuer(shop, made)["acme"]
    assert acme["solvers"] == [expected]
    assert "staging" in acme["server"]


@pytest.mark.parametrize(
    ("made", "expected"),
    [(issuer(vault={**VAULT, "ca_bundle": CERTIFICATE, **login}), auth) for login, auth in VAULT_LOGINS.values()],
    ids=VAULT_LOGINS,
)
def test_a_vault_login(shop, made, expected):
    spec = cluster_issuer(shop, made)
    assert spec == {"vault": {**VAULT, "caBundle": BUNDLE, "auth": expected}}


OWN_ACCOUNT = issuer(vault={**VAULT, "kubernetes": {"role": "r"}})


def test_cert_manager_may_request_the_token_of_the_vault_account_and_no_other(shop):
    cluster_issuer(shop, OWN_ACCOUNT)
    words = ["create", "token", "-n", "cert-manager", "--as=system:serviceaccount:cert-manager:cert-manager"]
    assert shop.plane.kubectl(*words, f"{shop.namespace}-vault")
    with pytest.raises(RuntimeError, match="forbidden"):
        shop.plane.kubectl(*words, "default")


HOOK = {"webhook": {"groupName": "g", "solverName": "s"}}
SEVERAL = issuer(
    email="",
    server="https://acme.example.com",
    ca_bundle=BUNDLE,
    external_account={"key_id": "k", "hmac_key": "hunter2"},
    cloudflare={"api_token": "hunter2-a"},
    solvers=[
        {"solver": "cloudflare", "selector": {"dns_zones": ["a.example"]}},
        {"cloudflare": {"api_token": "hunter2-b"}, "selector": {"match_labels": {"b": True}}},
        {"cloudflare": {"api_token_ref": {"name": HERE, "key": "t"}}},
        {"dns01": HOOK, "selector": {"dnsNames": ["c.example"]}},
    ],
    spec={"acme": {"preferredChain": "X1"}},
)


def test_several_solvers_keep_their_own_credentials_beside_raw_fields(shop):
    shop.create(obj("v1", "Secret", shop.namespace, {"namespace": "cert-manager"}, stringData={"t": "theirs"}))
    acme = cluster_issuer(shop, SEVERAL)["acme"]
    assert acme["solvers"] == [
        {"dns01": {"cloudflare": {"apiTokenSecretRef": "hunter2-a"}}, "selector": {"dnsZones": ["a.example"]}},
        {"dns01": {"cloudflare": {"apiTokenSecretRef": "hunter2-b"}}, "selector": {"matchLabels": {"b": "true"}}},
        {"dns01": {"cloudflare": {"apiTokenSecretRef": "theirs"}}},
        {"dns01": HOOK, "selector": {"dnsNames": ["c.example"]}},
    ]
    assert acme["externalAccountBinding"] == {"keyID": "k", "keySecretRef": "hunter2"}
    assert (acme["preferredChain"], acme["caBundle"], acme.get("email")) == ("X1", BUNDLE, None)


BOOTSTRAPPED, IMPORTED = issuer(type="ca"), issuer(ca={"certificate": CERTIFICATE, "private_key": KEY})
REFERRED_TO, SELF_SIGNED = issuer(ca={"secret_name": "theirs"}), issuer(type="selfsigned")


def test_a_ca_is_bootstrapped_imported_or_referred_to_and_leaves_nothing_behind(shop):
    secret = cluster_issuer(shop, BOOTSTRAPPED)["ca"]["secretName"]
    root = obj(API, "Certificate", f"{shop.namespace}-root", {"namespace": "cert-manager"})
    spec = shop.get(root)["spec"]
    signer = shop.get(obj(API, "Issuer", spec["issuerRef"]["name"], {"namespace": "cert-manager"}))
    assert (spec["isCA"], spec["secretName"], signer["spec"]) == (True, secret, {"selfSigned": {}})

    cluster_issuer(shop, IMPORTED)
    assert secret_data(shop, secret, "cert-manager") == {"tls.crt": CERTIFICATE, "tls.key": KEY}
    assert not shop.get(root)

    assert cluster_issuer(shop, REFERRED_TO) == {"ca": {"secretName": "theirs"}}
    assert cluster_issuer(shop, SELF_SIGNED) == {"selfSigned": {}}


EVERY_VARIABLE = BATCH.manifests(
    "cert_manager_certificate",
    name="web",
    namespace=HERE,
    issuer="ca",
    issuer_kind="Issuer",
    dns_names="*.example.com, example.com",
    common_name="example.com",
    ip_addresses=["::1"],
    uris=["spiffe://example.com/a"],
    email_addresses=["a@example.com"],
    duration="30d",
    renew_before="1h30m",
    usages=["client auth"],
    is_ca="yes",
    private_key={"algorithm": "ECDSA", "size": "384", "rotation_policy": "Never", "encoding": "PKCS8"},
    secret_template={"labels": {"tier": 1}},
    spec={"subject": {"countries": ["NO"]}, "uris": None},
)


def test_a_certificate_with_every_variable(shop):
    shop.converge(**EVERY_VARIABLE.options(shop))
    assert shop.get(obj(API, "Certificate", "web"))["spec"] == {
        "secretName": "web-tls",
        "issuerRef": {"group": "cert-manager.io", "kind": "Issuer", "name": "ca"},
        "dnsNames": ["*.example.com", "example.com"],
        "commonName": "example.com",
        "ipAddresses": ["::1"],
        "emailAddresses": ["a@example.com"],
        "duration": "720h",
        "renewBefore": "1h30m",
        "usages": ["client auth"],
        "isCA": True,
        "privateKey": {"algorithm": "ECDSA", "size": 384, "rotationPolicy": "Never", "encoding": "PKCS8"},
        "secretTemplate": {"labels": {"tier": "1"}},
        "subject": {"countries": ["NO"]},
    }


def refused(task):
    return {"block": [task], "rescue": [{"ansible.builtin.meta": "noop"}]}


def test_waiting_failures_and_removal_with_a_connection_from_module_defaults(shop, tmp_path):
    ansible, here = Playbooks(shop.plane, tmp_path), {"name": "x", "namespace": shop.namespace}
    ansible.write("vars.yml", "token: !unsafe 'hunter2 {{ 6 * 7 }}'\nnote: \"{{ '{{ 6 * 7 }}' }}\"")
    defaults = {"group/kubeplan.core.k8s": {"kubeconfig": str(shop.plane.kubeconfig())}}

    def play(*tasks):
        how = {"env": {"KUBECONFIG": str(tmp_path / "none")}, "vars_files": ["vars.yml"]}
        played = ansible.play(tasks, "-vvv", "--diff", module_defaults=defaults, **how)
        assert "hunter2" not in played.text
        return [result["msg"] for result in played.results if result["failed"]]

    acme = {"email": "a@example.com", "cloudflare": {"api_token": "{{ token }}"}, "server": "{{ omit }}"}
    silent = role("cert_manager_issuer", **here, **acme, annotations={"note": "{{ note }}"}, wait_timeout=0)
    certificate = role("cert_manager_certificate", **here, issuer="x", dns_names=["a.example"], wait_timeout=0)
    mistyped = role("cert_manager_issuer", **here, email="", cloudflare={"api_tokn": "{{ token }}"})
    silent_issuer, silent_certificate, typo = play(refused(silent), refused(certificate), refused(mistyped))
    assert "no Ready condition" in silent_issuer
    assert "no Ready condition" in silent_certificate
    assert "cert_manager_issuer_cloudflare has no key api_tokn. Did you mean api_token?" in typo
    assert secret_data(shop, "x-credentials", shop.namespace) == {"api-token": "hunter2 {{ 6 * 7 }}"}
    assert shop.get(obj(API, "Issuer", "x"))["metadata"]["annotations"]["note"] == "{{ 6 * 7 }}"

    shop.set_status(obj(API, "Issuer", "x"), conditions=[{"type": "Ready", "status": "False", "message": "no zone"}])
    shop.create(obj("v1", "Secret", "x-tls", stringData={"tls.crt": "issued"}))
    removals = [
        role("cert_manager_issuer", **here, state="absent"),
        role("cert_manager_certificate", **here, state="absent", delete_secret=True),
    ]
    unapproved = {**refused(removals[0]), "module_defaults": {"kubeplan.core.k8s_managed": {"expect_plan": ["0"]}}}
    unapproved_by_awx = {**refused(removals[1]), "vars": {"kubeplan_plans": ["0"]}}
    unready, *unlisted = play(refused(silent), unapproved, unapproved_by_awx, *removals)
    assert "no zone" in unready
    assert ["expect_plan does not list" in message for message in unlisted] == [True, True]
    assert not shop.plane.kubectl("get", "issuers,certificates,secrets,configmaps", "-n", shop.namespace, "-o", "name")
