"""The role cert_manager_issuer: an issuer of each type, and the objects that it depends on."""

from __future__ import annotations

from ...module_utils._core.values import Json, dig
from ...module_utils._merge.merging import json_merge
from .certificate import duration
from .credentials import Credentials, ca_bundle
from .manifests import CERT_MANAGER, RECORDS, filled, grant, labelled, manifest
from .solvers import solvers
from .variables import Variables

_LETS_ENCRYPT = {
    "staging": "https://acme-staging-v02.api.letsencrypt.org/directory",
    "production": "https://acme-v02.api.letsencrypt.org/directory",
}
_FIELDS = {"acme": "acme", "selfsigned": "selfSigned", "ca": "ca", "vault": "vault"}
_CA_KEYS = "secret_name bootstrap common_name duration root_spec certificate|cert|tls_crt private_key|key|tls_key"
_VAULT_KEYS = (
    "server|url path namespace ca_bundle token token_ref|token_secret_ref app_role kubernetes client_certificate"
)


def issuer(variables: Variables, present: bool) -> Json:
    name, namespace = variables.name("name", "the issuer's name"), variables.namespace("namespace")
    kind = "Issuer" if namespace else "ClusterIssuer"
    main = manifest(CERT_MANAGER, kind, name, namespace)
    task = {"bundle": f"{kind.lower()}-{name}", "namespace": namespace or RECORDS}
    if not present:
        return {**task, "objects": [main]}
    builder = _Builder(variables, name, namespace or variables.namespace("cluster_resource_namespace"))
    main["spec"] = builder.spec()
    return {**task, "objects": [*builder.credentials.manifests(), *builder.companions, labelled(main, variables)]}


class _Builder:
    """`home` is the namespace in which cert-manager looks for the issuer's Secrets."""

    def __init__(self, variables: Variables, name: str, home: str) -> None:
        self._variables = variables
        self._name = name
        self._home = home
        self._additions = variables.mapping("spec")
        self.credentials = Credentials(f"{name}-credentials", home)
        self.companions: list[Json] = []

    def spec(self) -> Json:
        implied = (name for name in ("ca", "vault") if name in self._variables)
        chosen = self._variables.text("type", choices=list(_FIELDS)) or next(implied, "acme")
        field = _FIELDS[chosen]
        if others := sorted(set(self._additions) - {field}):
            self._variables.complain(
                "spec", f"has {others[0]} at its top. For the type {chosen}, put it under {field}."
            )
        build = {"acme": self._acme, "ca": self._ca, "vault": self._vault}.get(chosen)
        return json_merge({field: build() if build else {}}, self._additions)

    def _acme(self) -> Json:
        variables = self._variables
        if "email" not in variables and not dig(self._additions, "acme", "email"):
            variables.complain("email", "is required for an ACME issuer. Give a contact address, or '' for none.")
        return filled(
            server=self._acme_server(),
            email=variables.text("email"),
            privateKeySecretRef={"name": variables.name("account_key_secret") or f"{self._name}-account-key"},
            caBundle=ca_bundle(variables),
            externalAccountBinding=self._external_account(),
            solvers=solvers(variables, self.credentials),
        )

    def _acme_server(self) -> str:
        given = self._variables.text("server")
        if not given and not dig(self._additions, "acme", "server"):
            self._variables.warn(
                "server",
                f"is not set, so {self._name} uses Let's Encrypt's staging server, whose certificates browsers "
                "do not trust. Set it to production for trusted ones, or to staging to silence this.",
            )
        server = _LETS_ENCRYPT.get(given or "staging", given)
        if not server.startswith(("https://", "http://")):
            self._variables.complain("server", "must be staging, production or the URL of an ACME directory.")
        return server

    def _external_account(self) -> Json | None:
        account = self._variables.section("external_account", "key_id hmac_key|key hmac_key_ref|key_secret_ref")
        if not account.values:
            return None
        key = self.credentials.reference(account, "hmac_key")
        if not key:
            account.complain("hmac_key", "is required. Give the key as the CA shows it, in base64url.")
        return {"keyID": account.text("key_id", "the key id from the CA"), "keySecretRef": key}

    def _ca(self) -> Json:
        ca = self._variables.section("ca", _CA_KEYS)
        secret = ca.name("secret_name") or f"{self._name}-root"
        names_a_secret = "secret_name" in ca or dig(self._additions, "ca", "secretName")
        if "certificate" in ca or "private_key" in ca:
            self._import_root(ca, secret)
        elif ca.flag("bootstrap") or not ("bootstrap" in ca or names_a_secret):
            self._bootstrap_root(ca, secret)
        elif not names_a_secret:
            ca.complain("secret_name", "is required with bootstrap: false. Name the Secret that holds the CA.")
        elif unused := sorted({"common_name", "duration", "root_spec"} & set(ca.values)):
            ca.complain(
                unused[0], "has no effect on the existing CA in secret_name. Remove it, or set bootstrap: true."
            )
        return {"secretName": secret}

    def _import_root(self, ca: Variables, secret: str) -> None:
        if ca.flag("bootstrap"):
            ca.complain("bootstrap", "makes a new root, so it excludes certificate and private_key. Remove it or them.")
        for key, marker in (("certificate", "BEGIN CERTIFICATE"), ("private_key", "PRIVATE KEY")):
            if marker not in ca.text(key):
                ca.complain(key, "must be PEM text. Give the file's content, not its path.")
        pair = {"tls.crt": ca.text("certificate"), "tls.key": ca.text("private_key")}
        self.companions.append(manifest("v1", "Secret", secret, self._home, type="kubernetes.io/tls", stringData=pair))

    def _bootstrap_root(self, ca: Variables, secret: str) -> None:
        signer = f"{self._name}-bootstrap"
        root = {
            "isCA": True,
            "commonName": ca.text("common_name") or self._name[:64],
            "secretName": secret,
            "duration": duration(ca, "duration") or "87600h",
            # A new key at renewal would break the chain of every certificate issued so far.
            "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Never"},
            "issuerRef": {"group": "cert-manager.io", "kind": "Issuer", "name": signer},
        }
        root = json_merge(root, ca.mapping("root_spec"))
        self.companions += [
            manifest(CERT_MANAGER, "Issuer", signer, self._home, spec={"selfSigned": {}}),
            manifest(CERT_MANAGER, "Certificate", f"{self._name}-root", self._home, spec=root),
        ]

    def _vault(self) -> Json:
        vault = self._variables.section("vault", _VAULT_KEYS)
        auth = filled(tokenSecretRef=self.credentials.reference(vault, "token"))
        if "app_role" in vault:
            auth["appRole"] = self._vault_app_role(vault)
        if "kubernetes" in vault:
            auth["kubernetes"] = self._vault_kubernetes(vault)
        if "client_certificate" in vault:
            client = vault.section("client_certificate", "secret_name name mount_path")
            auth["clientCertificate"] = filled(
                secretName=client.name("secret_name", "the name of a TLS Secret"),
                name=client.text("name"),
                mountPath=_mount_path(client),
            )
        if len(auth) != 1 and not dig(self._additions, "vault", "auth"):
            vault.complain("", "needs exactly one of token, app_role, kubernetes and client_certificate.")
        server = "" if "server" in vault else self._variables.text("server")
        return filled(
            server=server or vault.text("server", "Vault's URL"),
            path=vault.text("path", "the signing path, such as pki/sign/web"),
            namespace=vault.text("namespace"),
            caBundle=ca_bundle(vault if "ca_bundle" in vault else self._variables),
            auth=auth,
        )

    def _vault_app_role(self, vault: Variables) -> Json:
        role = vault.section("app_role", "role_id secret_id secret_id_ref|secret_ref path")
        secret = self.credentials.reference(role, "secret_id")
        if not secret:
            role.complain("secret_id", "is required. Give it, or secret_id_ref.")
        path = role.text("path") or "approle"
        return {"path": path, "roleId": role.text("role_id", "the AppRole's id"), "secretRef": secret}

    def _vault_kubernetes(self, vault: Variables) -> Json:
        login = vault.section("kubernetes", "role mount_path|path service_account|service_account_name audiences")
        account = login.name("service_account")
        if not account:
            account = f"{self._name}-vault"
            self.companions.append(manifest("v1", "ServiceAccount", account, self._home))
        # cert-manager logs in with a token that it requests for this account.
        rule = {"apiGroups": [""], "resources": ["serviceaccounts/token"], "resourceNames": [account]}
        controller = self._variables.text("controller_account").split("/")
        if len(controller) != 2 or not all(controller):
            self._variables.complain("controller_account", "must be NAMESPACE/NAME.")
        rules = [{**rule, "verbs": ["create"]}]
        self.companions += grant(f"{self._name}-vault-token", self._home, rules, (controller[0], controller[-1]))
        return filled(
            role=login.text("role", "the Vault role to log in as"),
            mountPath=_mount_path(login),
            serviceAccountRef=filled(name=account, audiences=login.texts("audiences")),
        )


def _mount_path(method: Variables) -> str:
    """cert-manager wants the whole URL path, where Vault's own tools take the mount's name."""
    path = method.text("mount_path")
    return path if not path or path.startswith("/") else f"/v1/auth/{path}"
