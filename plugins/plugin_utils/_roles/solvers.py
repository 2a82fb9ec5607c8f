"""An ACME issuer's solvers. The rules are those of cert-manager's webhook, which a first preview cannot ask."""

from __future__ import annotations

from ...module_utils._core.values import Json
from .credentials import Credentials
from .manifests import filled
from .variables import Variables

_KEYS = {
    "http01": "ingress_class|ingress_class_name|class ingress gateway gateway_http_route service_type",
    "route53": (
        "region hosted_zone_id role|role_arn access_key_id access_key_id_ref|access_key_id_secret_ref "
        "secret_access_key secret_access_key_ref|secret_access_key_secret_ref"
    ),
    "cloudflare": "api_token|token api_token_ref|api_token_secret_ref api_key api_key_ref|api_key_secret_ref email",
    "clouddns": (
        "project|project_id hosted_zone_name service_account_key_ref|service_account_secret_ref "
        "service_account_key|service_account_json|service_account|key_json|credentials"
    ),
    "azuredns": (
        "subscription_id resource_group_name|resource_group hosted_zone_name|zone_name environment tenant_id "
        "client_id client_secret client_secret_ref|client_secret_secret_ref managed_identity"
    ),
}
_ENTRY_KEYS = f"solver|type selector cname_strategy dns01 {' '.join(_KEYS)}"
_AZURE_CLOUDS = ("AzurePublicCloud", "AzureChinaCloud", "AzureGermanCloud", "AzureUSGovernmentCloud")


def solvers(variables: Variables, credentials: Credentials) -> list[Json]:
    entries = [
        variables.nested(f"solvers[{index}]", entry, _ENTRY_KEYS)
        for index, entry in enumerate(variables.mappings("solvers"))
    ]
    return [_solver(entry, variables, credentials) for entry in entries or [variables]]


def _solver(entry: Variables, role: Variables, credentials: Credentials) -> Json:
    selector = entry.section("selector", "dns_zones dns_names match_labels")
    chooses = filled(
        dnsZones=selector.texts("dns_zones"),
        dnsNames=selector.texts("dns_names"),
        matchLabels=selector.labels("match_labels"),
    )
    provider = _provider(entry)
    strategy = filled(cnameStrategy=entry.text("cname_strategy", choices=("None", "Follow")))
    if provider == "dns01":
        return filled(selector=chooses, dns01={**entry.mapping("dns01"), **strategy})
    # An entry that only names its provider takes the settings of the role's variable for it.
    settings = (entry if provider in entry else role).section(provider, _KEYS[provider])
    if provider == "http01":
        return filled(selector=chooses, http01=_http01(settings, role.text("ingress_class")))
    field, build = _DNS01[provider]
    config = build(settings, credentials)
    if role.text("namespace") and not any(key.endswith("SecretRef") for key in config):
        settings.warn("", "has no credentials. An Issuer gets cert-manager's only under --issuer-ambient-credentials.")
    return filled(selector=chooses, dns01={field: config, **strategy})


def _provider(entry: Variables) -> str:
    if chosen := entry.text("solver", choices=list(_KEYS)):
        return chosen
    given = [provider for provider in (*_KEYS, "dns01") if provider in entry]
    if len(given) > 1:
        entry.complain("solver", f"must choose between {' and '.join(given)}. To use each, list them as solvers.")
    return given[0] if given else "http01"


def _http01(settings: Variables, default_class: str) -> Json:
    service = filled(serviceType=settings.text("service_type", choices=("ClusterIP", "NodePort")))
    if "gateway" not in settings and "gateway_http_route" not in settings:
        raw = settings.mapping("ingress")
        ingress_class = settings.name("ingress_class") or ("" if raw else default_class)
        return {"ingress": {**filled(ingressClassName=ingress_class), **service, **raw}}
    if "ingress" in settings or "ingress_class" in settings:
        settings.complain("", "names both an Ingress and a Gateway. Remove one, or list two solvers.")
    route = {**service, **settings.mapping("gateway_http_route")}
    if "gateway" in settings:
        route["parentRefs"] = [_parent(settings)]
    if not route.get("parentRefs"):
        settings.complain("gateway", "is required. Give the Gateway's name and namespace.")
    return {"gatewayHTTPRoute": route}


def _parent(settings: Variables) -> Json:
    given = settings.values["gateway"]
    fields = {"name": given} if isinstance(given, str) else settings.mapping("gateway")
    gateway = settings.nested("gateway", fields, "name namespace section_name port")
    return filled(
        kind="Gateway",
        name=gateway.name("name", "the Gateway's name"),
        namespace=gateway.namespace("namespace"),
        sectionName=gateway.text("section_name"),
        port=gateway.number("port"),
    )


def _route53(settings: Variables, credentials: Credentials) -> Json:
    key_id = settings.text("access_key_id")
    if key_id and "access_key_id_ref" in settings:
        settings.complain("access_key_id", "and access_key_id_ref exclude each other. Remove one.")
    key_id_ref = None if "access_key_id" in settings else credentials.reference(settings, "access_key_id")
    secret = credentials.reference(settings, "secret_access_key")
    if bool(key_id or key_id_ref) != bool(secret):
        settings.complain("", "needs both access_key_id and secret_access_key, or neither for ambient credentials.")
    return filled(
        region=settings.text("region"),
        hostedZoneID=settings.text("hosted_zone_id"),
        role=settings.text("role"),
        accessKeyID=key_id,
        accessKeyIDSecretRef=key_id_ref,
        secretAccessKeySecretRef=secret,
    )


def _cloudflare(settings: Variables, credentials: Credentials) -> Json:
    token, key = (credentials.reference(settings, name) for name in ("api_token", "api_key"))
    if bool(token) == bool(key):
        settings.complain("", "needs either api_token, or api_key with email.")
    email = settings.text("email", "the address that api_key belongs to" if key else "")
    return filled(email=email, apiTokenSecretRef=token, apiKeySecretRef=key)


def _clouddns(settings: Variables, credentials: Credentials) -> Json:
    return filled(
        project=settings.text("project", "the id of the Google Cloud project that holds the zone"),
        hostedZoneName=settings.text("hosted_zone_name"),
        serviceAccountSecretRef=credentials.reference(settings, "service_account_key"),
    )


def _azuredns(settings: Variables, credentials: Credentials) -> Json:
    principal = filled(
        clientID=settings.text("client_id"),
        tenantID=settings.text("tenant_id"),
        clientSecretSecretRef=credentials.reference(settings, "client_secret"),
    )
    identity = settings.section("managed_identity", "client_id resource_id tenant_id")
    if principal and (len(principal) < 3 or identity.values):
        settings.complain("", "needs all of client_id, client_secret and tenant_id, or managed_identity instead.")
    if "resource_id" in identity and len(identity.values) > 1:
        identity.complain("resource_id", "excludes client_id and tenant_id. Remove it or them.")
    return filled(
        subscriptionID=settings.text("subscription_id", "the id of the Azure subscription"),
        resourceGroupName=settings.text("resource_group_name", "the resource group that holds the zone"),
        hostedZoneName=settings.text("hosted_zone_name"),
        environment=settings.text("environment", choices=_AZURE_CLOUDS),
        managedIdentity=filled(
            clientID=identity.text("client_id"),
            resourceID=identity.text("resource_id"),
            tenantID=identity.text("tenant_id"),
        ),
        **principal,
    )


_DNS01 = {
    "route53": ("route53", _route53),
    "cloudflare": ("cloudflare", _cloudflare),
    "clouddns": ("cloudDNS", _clouddns),
    "azuredns": ("azureDNS", _azuredns),
}
