"""Every way to connect."""

import base64
import json
import re
import socket
import sys
import tempfile
from contextlib import closing

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.pacing import Pace
from ansible_collections.kubeplan.core.plugins.module_utils._connection import credentials, settings
from ansible_collections.kubeplan.core.plugins.module_utils._wire.messages import Endpoint, Request
from ansible_collections.kubeplan.core.plugins.module_utils._wire.pool import Pool
from support import proxy
from support.proxy import FaultProxy
from support.samples import config_map
from support.tunnels import Tunnel


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def kubeconfig(plane, user, **cluster):
    cluster = {"server": plane.url, "certificate-authority-data": encoded(plane.ca.read_text()), **cluster}
    return {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    }


@pytest.fixture
def who(shop, _either_way):
    """Says as whom the options connect. Nothing is configured but what a test gives."""
    del shop.environ["KUBECONFIG"]

    def connect(environ=None, **options):
        shop.environ.update({name: str(value) for name, value in (environ or {}).items()})
        review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "metadata": {"name": "me"}}
        result = shop.run(definition=review, fails=None, **options)
        return result["msg"] if result.get("failed") else result["result"]["status"]["userInfo"]["username"]

    return connect


def test_with_no_configuration_it_says_so(who, tmp_path):
    assert "No cluster is configured" in who()
    assert "No cluster is configured" in who(api_key="admin-token")
    assert f"no such file under {tmp_path}," in who({"KUBECONFIG": tmp_path / "none"})


def test_a_kubeconfig_as_a_path_a_list_a_dict_or_text(who, plane, tmp_path):
    viewer, editor = (str(plane.kubeconfig(user)) for user in ("viewer", "editor"))
    inline = kubeconfig(plane, {"token": "admin-token"})
    (tmp_path / "inline").write_text(json.dumps(inline), encoding="utf-16")
    several = [viewer, str(tmp_path / "missing"), str(tmp_path / "inline")]

    assert [who(kubeconfig=given) for given in (viewer, inline, json.dumps(inline), several)] == [
        "viewer",
        "admin",
        "admin",
        "viewer",
    ]
    assert who(kubeconfig=":".join(several), context="c") == "admin"
    assert "no context of that name. Did you mean test?" in who(kubeconfig=viewer, context="tset")
    assert who({"KUBECONFIG": viewer}) == "viewer"
    assert who({"K8S_AUTH_KUBECONFIG": editor}) == "editor"
    assert who(kubeconfig=viewer) == "viewer"


def test_the_home_kubeconfig_with_relative_paths_and_its_namespace(shop, who, plane, tmp_path):
    config = kubeconfig(
        plane, {"tokenFile": "token"}, **{"certificate-authority-data": "", "certificate-authority": "ca"}
    )
    config["contexts"][0]["context"]["namespace"] = shop.namespace
    (tmp_path / ".kube").mkdir()
    for name, text in {"config": json.dumps(config), "token": "admin-token\n", "ca": plane.ca.read_text()}.items():
        (tmp_path / ".kube" / name).write_text(text)

    assert who({"HOME": tmp_path}) == "admin"
    assert shop.run(definition=config_map(), namespace=None).only["namespace"] == shop.namespace


def test_a_token_and_tls_verification(shop, who, plane):
    credential = {"K8S_AUTH_HOST": plane.url, "K8S_AUTH_API_KEY": "admin-token"}

    assert "Give the cluster's CA" in who(credential)
    assert "certificate verify failed" in who(credential)
    assert who(ca_cert=plane.ca) == who(ca_cert=plane.ca.read_text()) == "admin"
    assert "did not accept the credentials" in who(ca_cert=plane.ca, api_key="wrong")
    assert not shop.run(definition=config_map(), validate_certs=False).warned
    assert who({"K8S_AUTH_VERIFY_SSL": "False"}) == "admin"
    assert "turns TLS verification off" in shop.run(definition=config_map()).warned


def test_a_client_certificate_leaves_no_key_behind(who, plane, tmp_path, monkeypatch):
    certificate, key = plane.client_certificate("carrier")
    for name, text in {"crt": certificate, "key": key}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    server = {"host": plane.url, "ca_cert": plane.ca}
    embedded = {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}

    assert who(**server, client_cert=tmp_path / "crt", client_key=tmp_path / "key") == "carrier"
    assert who(**server, client_cert=certificate, client_key=key) == "carrier"
    assert who(kubeconfig=kubeconfig(plane, embedded)) == "carrier"
    assert who(kubeconfig=kubeconfig(plane, embedded), api_key="viewer-token") == "viewer"
    assert "belong together" in who(**server, client_cert=certificate, client_key=plane.client_certificate("x")[1])
    assert list((tmp_path / "temp").iterdir()) == []


def plugin(script):
    return {
        "exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", script]}
    }


def test_an_exec_plugin_gets_the_tasks_environment_and_its_failure_is_not_hidden(who, plane):
    echo = plugin("import os; print('{\"status\": ' + os.environ['STATUS'] + '}')")
    certificate, key = plane.client_certificate("plugged")

    assert who({"STATUS": '{"token": "editor-token"}'}, kubeconfig=kubeconfig(plane, echo)) == "editor"
    pair = json.dumps({"clientCertificateData": certificate, "clientKeyData": key})
    assert who({"STATUS": pair}, kubeconfig=kubeconfig(plane, echo)) == "plugged"
    assert "printed no ExecCredential" in who({"STATUS": "{}"}, kubeconfig=kubeconfig(plane, echo))
    assert "exit code 1: log in first" in who(kubeconfig=kubeconfig(plane, plugin("exit('log in first')")))
    chatty = plugin("import sys; print('Sign-in expired for', 'eyJ' + 'a' * 60 + '.b.c', file=sys.stderr)")
    assert who(kubeconfig=kubeconfig(plane, chatty)).count("certificate: Sign-in expired for [hidden]") == 1
    assert "could not be run" in who(kubeconfig=kubeconfig(plane, {"exec": {"command": "no-such-plugin"}}))


def test_a_plugin_that_waits_for_a_person_is_quoted(who, plane, monkeypatch):
    monkeypatch.setattr(credentials, "EXEC_TIMEOUT_SECONDS", 0.5)
    waiting = {"exec": {"command": "sh", "args": ["-c", "echo Open the browser >&2; exec sleep 60"]}}

    assert "seconds: Open the browser" in who(kubeconfig=kubeconfig(plane, waiting))


@pytest.mark.parametrize("option", ["kubeconfig", "ca_cert", "client_cert", "client_key", "host", "proxy", "context"])
def test_content_in_the_wrong_place_is_not_echoed(shop, plane, option, monkeypatch):
    def resolve(host, *rest, real=socket.getaddrinfo):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(Pace, "retry_unanswered", lambda *_arguments: False)
    packed = encoded(plane.kubeconfig().read_text())
    variable = f"K8S_AUTH_{option.upper()}"
    values = ["hunter2", "/hunter2/a+b==", "sha256~hunter2", "a:hunter2@b:c", "token: hunter2", "a: [\nhunter2"]
    values += ["-----BEGIN KEY-----\nhunter2\n", "hunter2\0", packed, f"{packed[:76]}\n{packed[76:]}"]
    for value in values:
        from_option = shop.info(kind="ConfigMap", **{option: value}, fails=True)
        shop.environ[variable] = value
        from_variable = shop.info(kind="ConfigMap", fails=True)
        del shop.environ[variable]

        assert not re.search(f"(?i)hunter2|{re.escape(packed[:20])}", f"{from_option}{from_variable}")


def test_an_oidc_provider_sends_its_token(shop, plane):
    token = ".".join(encoded(part).rstrip("=") for part in ("{}", '{"exp":9999999999}', "sig"))
    provider = {"auth-provider": {"name": "oidc", "config": {"id-token": token}}}
    with FaultProxy(plane) as gate:
        shop.preview(definition=config_map(), kubeconfig=kubeconfig(plane, provider, server=gate.url), fails=True)

    assert gate.requests[0].headers["Authorization"] == f"Bearer {token}"


def test_inside_a_pod(who, plane, tmp_path, monkeypatch):
    for name, text in {"token": "editor-token", "ca.crt": plane.ca.read_text(), "namespace": "default"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(settings, "SERVICE_ACCOUNT_FOLDER", str(tmp_path))

    assert (
        who({"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": plane.url.rpartition(":")[2]})
        == "editor"
    )


def test_impersonation(shop, who, plane):
    admin = {"K8S_AUTH_KUBECONFIG": plane.kubeconfig()}

    assert who(admin, impersonate_user="guest") == "guest"
    assert who(kubeconfig=kubeconfig(plane, {"token": "admin-token", "as": "other"})) == "other"
    assert who(admin, impersonate_user="Zoë 佐藤") == "Zoë 佐藤"
    assert "line break" in who(admin, impersonate_user="guest\r\nImpersonate-Group: system:masters")
    assert shop.run(definition=config_map(), impersonate_user="guest", fails=True)["reason"] == "Forbidden"
    assert shop.run(definition=config_map(), impersonate_user="guest", impersonate_groups=["x", "system:masters"])[
        "changed"
    ]


@pytest.fixture
def tunnel(plane):
    with Tunnel(plane) as running:
        yield running


def test_an_http_proxy_and_no_proxy(who, plane, tunnel):
    options = {"kubeconfig": plane.kubeconfig(), "proxy": tunnel.url}

    assert who(**options, no_proxy="example.com,127.0.0.0/8") == "admin"
    assert tunnel.logins == []
    assert who(**options, proxy_headers={"proxy_basic_auth": "a:b"}) == "admin"
    assert set(tunnel.logins) == {f"Basic {encoded('a:b')}"}
    assert who(**options, impersonate_user="Zoë 佐藤", impersonate_groups=["a", "b"]) == "Zoë 佐藤"
    assert "Give the cluster's CA" in who(host=plane.url, api_key="admin-token", proxy=tunnel.url)
    assert "proxy must be a URL" in who(kubeconfig=plane.kubeconfig(), proxy="gopher://127.0.0.1")


def test_a_gateway_that_serves_the_cluster_under_a_path(gate, who):
    def without_prefix(exchange):
        exchange.path = exchange.path.removeprefix("/k8s/clusters/c%201")
        exchange.forward()

    gate.on(lambda request: request.path.startswith("/k8s/clusters/c%201/"), without_prefix, times=None)
    gate.on(lambda _request: True, proxy.answer(418), times=None)

    assert who(host=f"{gate.url}/k8s/clusters/c 1/", api_key="admin-token") == "admin"


@pytest.mark.usefixtures("_either_way")
def test_a_distant_servers_large_answer_comes_compressed(shop, gate):
    encodings = []

    def noting(exchange):
        response = exchange.ask_server()
        encodings.append(response.getheader("Content-Encoding"))
        exchange.reply(response.status, [("Content-Encoding", encodings[-1])], response.read())

    shop.create(config_map(text="long " * 100_000))
    gate.on(lambda request: request.path.endswith("/settings"), noting)
    # Another spelling of the loopback address, which the engine takes for a distant one.
    found = shop.info(kind="ConfigMap", name="settings", host=f"http://127.1:{gate.port}")

    assert (encodings, found["resources"][0]["data"]["text"]) == (["gzip"], "long " * 100_000)


def test_the_certificate_must_name_the_server(who, plane):
    user = {"token": "admin-token"}

    assert who(kubeconfig=kubeconfig(plane, user, **{"tls-server-name": "localhost"})) == "admin"
    assert "mismatch" in who(kubeconfig=kubeconfig(plane, user, **{"tls-server-name": "other.example.com"}))


@pytest.mark.usefixtures("_either_way")
def test_a_body_that_is_too_large_is_refused_with_the_servers_reason(shop):
    wanted = config_map(text="x" * 20_000_000)

    assert "HTTP 413" in shop.run(definition=wanted, fails=True)["msg"]


def test_a_hang_up_on_one_connection_does_not_break_another(plane):
    endpoint = Endpoint(plane.url, ca_pem=plane.ca.read_text())
    headers = (("Authorization", "Bearer admin-token"), ("Content-Type", "application/json"))
    read = Request("GET", "/api/v1/namespaces/default/configmaps", headers, None, 30)
    with closing(Pool(1)) as first, closing(Pool(1)) as second:
        assert first.send(endpoint, read).status == second.send(endpoint, read).status == 200

        assert first.send(endpoint, read._replace(method="POST", body=b"x" * 20_000_000)).status == 413
        assert second.send(endpoint, read).status == 200


def test_an_address_with_no_server_fails_with_a_remedy(who):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = who(host=f"https://127.0.0.1:{closed.getsockname()[1]}", api_key="x")

    assert "No answer from https://127.0.0.1" in message
    assert "object at" not in message


@pytest.mark.parametrize("options", [["ca_cert"], ["client_cert", "client_key"]], ids=" and ".join)
def test_an_empty_pem_file_does_not_give_way_to_the_kubeconfig(who, plane, tmp_path, options):
    (tmp_path / "empty").touch()
    files = dict.fromkeys(options, tmp_path / "empty")

    assert f"{options[0]}: the file is empty" in who(kubeconfig=plane.kubeconfig(), **files)
