import base64
import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._connection import settings
from ansible_collections.kubeplan.core.plugins.module_utils._connection.settings import load_settings
from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError

SERVER = "https://api.example.com:6443"
PEM = "-----BEGIN CERTIFICATE-----"
INSECURE = {"insecure-skip-tls-verify": True}


def config(user=(), **cluster):
    return {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": SERVER, **cluster}}],
        "users": [{"name": "u", "user": dict(user)}],
    }


@pytest.mark.parametrize(
    ("options", "environ", "cluster", "verifies", "warning"),
    [
        ({}, {}, {}, True, ""),
        ({}, {}, INSECURE, False, ""),
        ({"ca_cert": PEM}, {}, INSECURE, True, ""),
        ({}, {"K8S_AUTH_SSL_CA_CERT": PEM}, INSECURE, True, ""),
        ({}, {}, {**INSECURE, "certificate-authority-data": base64.b64encode(PEM.encode())}, True, ""),
        ({"validate_certs": True}, {}, INSECURE, True, ""),
        ({"ca_cert": PEM}, {"K8S_AUTH_VERIFY_SSL": "no"}, {}, True, ""),
        ({}, {"K8S_AUTH_VERIFY_SSL": "no", "K8S_AUTH_SSL_CA_CERT": PEM}, {}, False, "K8S_AUTH_VERIFY_SSL turns"),
        ({"ca_cert": PEM, "validate_certs": False}, {}, {}, False, "ca_cert is not checked"),
    ],
)
def test_a_named_ca_is_checked(options, environ, cluster, verifies, warning):
    found = load_settings({"kubeconfig": config(**cluster), **options}, environ)

    assert found.verify == verifies
    assert [said[: len(warning)] for said in found.warnings] == ([warning] if warning else [])


@pytest.mark.parametrize(
    ("options", "cluster", "proxy", "hinted"),
    [
        ({}, {}, None, True),
        ({"no_proxy": "example.com"}, {}, None, False),
        ({"proxy": "environment"}, {}, "http://ambient:1", False),
        ({"proxy": "environment", "no_proxy": "example.com:6443"}, {}, None, False),
        ({"proxy": "environment"}, {"proxy-url": "socks5://own:2"}, "socks5://own:2", False),
        ({"proxy": "named:3"}, {"proxy-url": "socks5://own:2"}, "http://named:3", False),
    ],
)
def test_which_proxy(options, cluster, proxy, hinted):
    found = load_settings({"kubeconfig": config(**cluster), **options}, {"HTTPS_PROXY": "ambient:1"})

    assert (found.proxy, "proxy: environment" in found.proxy_hint) == (proxy, hinted)


@pytest.mark.parametrize(("option", "empty"), [("kubeconfig", ""), ("kubeconfig", {}), ("context", ""), ("host", "")])
def test_an_empty_option_names_the_cluster_that_is_used(option, empty):
    found = load_settings({option: empty}, {"KUBECONFIG": json.dumps(config())})

    assert found.warnings == [f"{option} is empty, so it counts as not given, and the task goes to {SERVER}."]
    assert not load_settings({"kubeconfig": "", "host": SERVER, "api_key": "x"}, {}).warnings


@pytest.mark.parametrize(
    ("user", "problem"),
    [
        ({"as-groups": "admins"}, "as-groups must be a list"),
        ({"as-user-extra": ["a"]}, "as-user-extra must be a map"),
        ({"exec": "aws eks get-token"}, "exec must be a map"),
        ({"token": {"hunter2": None}}, "token must be a string"),
        ({"client-certificate": "hunter2"}, "client-certificate: no such file"),
        ({"tokenFile": "hunter2"}, "tokenFile: no such file"),
    ],
)
def test_a_kubeconfigs_wrong_field_is_named_and_not_quoted(user, problem):
    with pytest.raises(KubeplanError, match=problem) as raised:
        load_settings({"kubeconfig": config(user)}, {}).credentials.current()

    assert "hunter2" not in str(raised.value)


@pytest.fixture
def pod(tmp_path, monkeypatch):
    (tmp_path / ".kube").mkdir()
    for name in ("token", "ca.crt", "namespace"):
        (tmp_path / name).write_text("own")
    monkeypatch.setattr(settings, "SERVICE_ACCOUNT_FOLDER", str(tmp_path))
    return {"HOME": str(tmp_path), "KUBERNETES_SERVICE_HOST": "fd00::1", "KUBERNETES_SERVICE_PORT": "443"}


@pytest.mark.parametrize(
    ("home", "environ", "server", "warning"),
    [
        (None, {}, "https://[fd00::1]:443", ""),
        (None, {"POD_NAMESPACE": "other"}, "https://[fd00::1]:443", "POD_NAMESPACE"),
        (json.dumps(config()), {}, SERVER, ""),
        ("", {}, "https://[fd00::1]:443", "names no cluster"),
        ("kind: Config\nclusters: null\n", {}, "https://[fd00::1]:443", "names no cluster"),
    ],
)
def test_the_order_of_sources_in_a_pod(pod, tmp_path, home, environ, server, warning):
    if home is not None:
        (tmp_path / ".kube/config").write_text(home)

    found = load_settings({}, {**pod, **environ})

    assert (found.server, found.namespace) == (server, "default" if server == SERVER else "own")
    assert [warning in said for said in found.warnings] == ([True] if warning else [])


def test_an_unusable_kubeconfig_never_leads_to_the_pods_own_cluster(pod, tmp_path):
    with pytest.raises(KubeplanError, match="no such file"):
        load_settings({}, {**pod, "KUBECONFIG": str(tmp_path / "not-mounted")})
    (tmp_path / ".kube/config").write_text(json.dumps({**config(), "current-context": ""}))
    with pytest.raises(KubeplanError, match="no current-context"):
        load_settings({}, pod)
