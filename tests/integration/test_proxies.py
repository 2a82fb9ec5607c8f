"""Reaching the cluster through each kind of proxy."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.controlplane import Authority
from support.samples import config_map, volume_claim
from support.tunnels import Tunnel
from support.workshop import eventually


@pytest.fixture(params=["http", "https", "socks5", "socks5h"])
def tunnel(plane, request):
    with Tunnel(plane, request.param) as running:
        yield running


@pytest.fixture
def https_tunnel(plane):
    with Tunnel(plane, "https") as running:
        yield running


def through(tunnel):
    return {"proxy": tunnel.url, "ca_cert": tunnel.plane.ca.read_text() + tunnel.authority.pem}


@pytest.mark.usefixtures("_either_way")
def test_a_task_writes_and_watches_through_a_proxy(shop, tunnel):
    def is_watching():
        return any(e["verb"] == "watch" and shop.namespace in e["requestURI"] for e in shop.plane.audit())

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(shop.run, definition=volume_claim(), wait=True, wait_sleep=600, **through(tunnel))
        eventually(lambda: waiting.done() or is_watching())
        assert not waiting.done(), waiting.result()
        shop.set_status(volume_claim(), phase="Bound")

    assert waiting.result()["result"]["status"]["phase"] == "Bound"
    assert tunnel.logins


@pytest.mark.usefixtures("_either_way")
def test_the_server_is_verified_behind_any_proxy(shop, tunnel):
    result = shop.run(definition=config_map(), proxy=tunnel.url, ca_cert=tunnel.authority.pem, fails=True)

    assert "Give the cluster's CA" in result["msg"]


def test_the_certificate_must_name_the_server_behind_any_proxy(shop, tunnel):
    elsewhere = {"host": f"https://127.0.0.2:{shop.plane.port}", "api_key": "admin-token"}

    assert "mismatch" in shop.run(definition=config_map(), **elsewhere, **through(tunnel), fails=True)["msg"]


@pytest.mark.usefixtures("_either_way")
def test_an_https_proxy_with_an_unknown_ca_is_named_as_the_cause(shop, https_tunnel):
    result = shop.run(definition=config_map(), proxy=https_tunnel.url, fails=True)

    assert "Add the proxy's CA to ca_cert" in result["msg"]
    assert https_tunnel.logins == []
    assert shop.run(definition=config_map(), proxy=https_tunnel.url, validate_certs=False)["changed"]


def test_the_systems_cas_vouch_for_an_https_proxy_but_not_for_the_server(shop, https_tunnel, tmp_path, monkeypatch):
    system = tmp_path / "system.pem"
    system.write_text(https_tunnel.authority.pem + shop.plane.ca.read_text())
    monkeypatch.setenv("SSL_CERT_FILE", str(system))
    task = {"definition": config_map(), "proxy": https_tunnel.url}

    assert shop.run(**task)["changed"]
    assert "Give the cluster's CA" in shop.run(**task, ca_cert=Authority().pem, fails=True)["msg"]


def test_the_proxy_resolves_the_servers_name(shop, tunnel):
    host = f"https://localhost:{shop.plane.port}"

    assert shop.run(definition=config_map(), host=host, api_key="admin-token", **through(tunnel))["changed"]
    assert set(tunnel.names) == {"localhost"}


def test_the_environments_proxy_is_used_on_request(shop):
    # A spelling of the loopback address that is not exempt, and a port at which nothing listens.
    with Tunnel(shop.plane) as tunnel, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.1:{closed.getsockname()[1]}"
        shop.environ.update(HTTPS_PROXY=tunnel.url, NO_PROXY="127.1:1")
        task = {"definition": config_map(), "host": address, "api_key": "admin-token", "validate_certs": False}

        assert "HTTPS_PROXY is set and was not used" in shop.run(**task, fails=True)["msg"]
        assert shop.run(**task, proxy="environment")["changed"]
        shop.environ["NO_PROXY"] = address
        assert "refused" in shop.run(**task, proxy="environment", fails=True)["msg"]


def test_a_plain_server_is_reached_through_a_forwarding_proxy(shop, gate):
    def forward(exchange):
        exchange.path = exchange.path.removeprefix("http://127.0.0.1:1")
        exchange.forward()

    gate.on(lambda request: request.headers["Host"] == "127.0.0.1:1", forward, times=None)
    with_login = gate.url.replace("//", "//a:b%40@")

    assert shop.run(definition=config_map(), host="http://127.0.0.1:1", proxy=with_login)["changed"]
    assert {request.headers["Proxy-Authorization"] for request in gate.requests} == {"Basic YTpiQA=="}
