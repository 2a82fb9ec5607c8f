"""What a gateway in front of the API server may answer in its place."""

from contextlib import closing

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.transport import Transport
from ansible_collections.kubeplan.core.plugins.module_utils._connection.settings import load_settings
from support import proxy
from support.proxy import FaultProxy
from support.samples import config_map

PAGE = "<html>\n<head><title>Nothing here</title></head>\n<body>" + "<p>Sorry.</p>\n" * 500


def is_for_settings(request):
    return "/configmaps" in request.path


@pytest.fixture
def moved(gate):
    """The gateway redirects each request to the same one under /moved."""

    def without_prefix(exchange):
        exchange.path = exchange.path.removeprefix("/moved")
        exchange.forward()

    gate.on(lambda request: request.path.startswith("/moved/"), without_prefix, times=None)
    gate.on(lambda _request: True, lambda e: e.reply(301, [("Location", f"/moved{e.path}")], b""), times=None)


@pytest.mark.usefixtures("moved")
def test_a_redirect_to_the_same_request_is_followed(shop):
    assert shop.converge(definition=config_map(a="1"))["changed"]

    with closing(Transport(load_settings({}, shop.environ), 1, 30)) as transport:
        events = transport.events(f"/api/v1/namespaces/{shop.namespace}/configmaps", {}, 30)
        assert any(event["object"]["metadata"]["name"] == "settings" for event in events)


@pytest.mark.parametrize("place", ["{other}{target}", "{path}", "/sign-in?state=hunter2", "{target}", "http://[", ""])
def test_any_other_redirect_is_named_and_not_followed(shop, gate, place):
    """To another server, without the dryRun, to another page, in a circle, and to nowhere."""
    with FaultProxy(shop.plane) as other:

        def redirect(exchange):
            location = place.format(other=other.url, target=exchange.path, path=exchange.record.path)
            exchange.reply(307, [("Location", location)], b"")

        gate.on(lambda request: request.is_dry_run, redirect, times=None)
        message = shop.preview(definition=config_map(), fails=True)["msg"]

    assert "was redirected to" in message
    assert "hunter2" not in message
    assert not other.requests
    assert not any(request.is_write for request in gate.requests)


@pytest.mark.parametrize("page", [PAGE, "404 page not found\n", {"message": "no Route matched"}], ids=type)
@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_a_gateways_404_does_not_mean_that_the_object_is_gone(shop, gate, page, method):
    shop.create(config_map())
    gate.on(lambda request: request.method == method and is_for_settings(request), proxy.answer(404, page), times=None)

    message = shop.run(definition=config_map(), state="absent", fails=True)["msg"]

    assert "not the API server's own answer" in message
    assert "<" not in message
    assert len(message) < 400


def test_a_gateways_404_is_not_an_empty_list(shop, gate):
    gate.on(is_for_settings, proxy.answer(404, PAGE), times=None)

    assert "Nothing here (HTTP 404)" in shop.info(kind="ConfigMap", fails=True)["msg"]
    assert "Nothing here (HTTP 404)" in shop.info(kind="ConfigMap", name="settings", fails=True)["msg"]


def test_a_watch_that_is_not_chunked_yields_each_event_as_it_comes(shop, gate):
    def trickle(exchange):
        exchange.send_head(200, [("Connection", "close")])
        exchange.wfile.write(b'{"type": "ADDED"}\n')
        exchange.server.stopping.wait()

    gate.on(lambda request: request.is_watch, trickle)

    with closing(Transport(load_settings({}, shop.environ), 1, 30)) as transport:
        assert next(transport.events("/api/v1/configmaps", {}, 1)) == {"type": "ADDED"}


def test_a_token_over_plain_http_draws_one_warning(shop, gate):
    assert shop.run(definition=config_map()).warned.count("sent unencrypted") == 1
    assert not shop.run(definition=config_map(), kubeconfig=str(shop.plane.kubeconfig())).warned


@pytest.mark.usefixtures("_either_way")
def test_an_answer_with_hundreds_of_warnings_is_read(shop, gate):
    def warning(exchange):
        warnings = [("Warning", f'299 - "field é{number}"'.encode().decode("latin-1")) for number in range(300)]
        exchange.reply(200, warnings, exchange.ask_server().read())

    gate.on(is_for_settings, warning)

    assert "field é299" in shop.info(kind="ConfigMap").warned
